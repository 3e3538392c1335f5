from django.urls import path, re_path

from portal.desk.media import views

app_name = "media"
urlpatterns = [
    path("", views.browse, name="library"),
    path("upload/", views.upload, name="upload"),
    path("<slug:code>/", views.picture, name="picture"),
    path("<slug:code>/delete/", views.delete, name="delete"),
    path("<slug:code>/small.webp", views.small, name="small"),
    re_path(
        r"^(?P<digest>[0-9a-f]{64})/(?P<width>[0-9]{1,5})\.webp\Z",
        views.rendition,
        name="rendition",
    ),
]
