from django.urls import path

from editorial.vocabulary import Kind
from portal.desk.writing import pasting, views

app_name = "writing"
urlpatterns = [
    path("write/", views.new, {"kind": Kind.STORY}, name="new"),
    path("write/page/", views.new, {"kind": Kind.PAGE}, name="new_page"),
    path("write/paste/", pasting.paste, name="paste"),
    path("articles/<slug:key>/edit/", views.edit, name="edit"),
    path("unsaved/<slug:key>/image.webp", views.upload, name="upload"),
    path("unsaved/<slug:key>/discard/", views.discard, name="discard"),
]
