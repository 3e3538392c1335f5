from django.contrib import admin
from django.urls import include, path

admin.autodiscover()

urlpatterns = [
    path("", include("editorial.public.urls")),  # First, since it is asked most.
    path("accounts/", include("portal.accounts.urls")),
    path("admin/", admin.site.urls),
    path("desk/", include("portal.desk.urls")),
    path("dashboard/analytics/", include("portal.dashboard.analytics.urls")),
    path("dashboard/", include("portal.dashboard.urls")),
    path("preview/", include("editorial.teamwork.preview_pages")),
]

handler404 = "editorial.public.views.not_found"
handler500 = "portal.failures.server_error"
