from django.urls import include, path

from portal.dashboard import connecting, views

app_name = "dashboard"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("connect/", connecting.choose, name="choose"),
    path("connect/<slug:kind>/", connecting.connect, name="connect"),
    path("connections/<int:pk>/", views.history, name="history"),
    path("connections/<int:pk>/act/", views.act, name="act"),
    path("connections/<int:pk>/settings/", connecting.reconnect, name="reconnect"),
    path("sources/", include("portal.dashboard.sources.urls")),
    path("", include("portal.dashboard.imports.urls")),
]
