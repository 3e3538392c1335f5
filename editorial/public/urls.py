from django.urls import path, re_path

from editorial.public import articles, lists
from editorial.public.stories import TOPIC_FOLDERS
from editorial.vocabulary import Kind

STORY, PAGE = {"kind": Kind.STORY}, {"kind": Kind.PAGE}

app_name = "public"
urlpatterns = [
    path("", lists.front, name="front"),
    path("articles/<slug:name>/", articles.article, STORY, name="article"),
    path("articles/<slug:name>/record/", articles.record, STORY, name="record"),
    path("pages/<slug:name>/", articles.article, PAGE, name="page"),
    path("pages/<slug:name>/record/", articles.record, PAGE, name="page-record"),
    re_path(
        r"^images/(?P<key>[0-9a-f]{20})/(?P<digest>[0-9a-f]{64})/(?P<width>[1-9][0-9]{0,4})\.webp\Z",
        articles.image,
        name="image",
    ),
    path("archive/", lists.archive, name="archive"),
    path("corrections/", lists.corrections, name="corrections"),
]
for kind, folder in TOPIC_FOLDERS.items():
    urlpatterns += [path(f"{folder}/<slug:slug>/", lists.topic, {"kind": kind}, name=kind)]
