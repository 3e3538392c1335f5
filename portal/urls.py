from django.contrib import admin
from django.urls import include, path

admin.autodiscover()

urlpatterns = [
    path("accounts/", include("portal.accounts.urls")),
    path("admin/", admin.site.urls),
    path("desk/", include("portal.desk.urls")),
    path("dashboard/analytics/", include("portal.dashboard.analytics.urls")),
    path("dashboard/", include("portal.dashboard.urls")),
    path("preview/", include("editorial.teamwork.preview_pages")),
    path("", include("editorial.public.urls")),
]

handler404 = "editorial.public.views.not_found"
handler500 = "portal.failures.server_error"
