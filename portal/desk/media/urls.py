from django.urls import re_path

from portal.desk.media import views

app_name = "media"
urlpatterns = [
    re_path(
        r"^(?P<digest>[0-9a-f]{64})/(?P<width>[0-9]{1,5})\.webp\Z",
        views.rendition,
        name="rendition",
    ),
]
