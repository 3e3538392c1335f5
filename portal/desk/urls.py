from django.urls import include, path
from django.views.generic import TemplateView

from editorial.roles import Can
from portal.staff import needs

frame = needs(Can.DRAFT)(TemplateView.as_view(template_name="staff/base.html"))

app_name = "desk"
urlpatterns = [
    path("", include("portal.desk.writing.urls")),
    path("tokens/", include("portal.desk.tokens.urls")),
    path("", frame, name="queue"),
    path("articles/<slug:key>/", frame, name="article"),
]
