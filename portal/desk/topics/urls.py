from django.urls import path

from portal.desk.topics import filing, lists, menu_and_footer, topic

app_name = "topics"
urlpatterns = [
    path("topics/", lists.sections, name="sections"),
    path("topics/authors/", lists.authors, name="authors"),
    path("topics/tags/", lists.tags, name="tags"),
    path("topics/connections/", filing.connections, name="connections"),
    path("topics/menu/", menu_and_footer.links, {"place": "menu"}, name="menu"),
    path("topics/footer/", menu_and_footer.links, {"place": "footer"}, name="footer"),
    path("topics/pages/", menu_and_footer.standing_pages, name="pages"),
    path("topics/<str:kind>/<str:slug>/", topic.describe, name="topic"),
    path("topics/<str:kind>/<str:slug>/rename/", topic.rename, name="rename"),
    path("topics/<str:kind>/<str:slug>/merge/", topic.merge, name="merge"),
    path("topics/<str:kind>/<str:slug>/separate/", topic.separate, name="separate"),
    path("articles/<slug:key>/filing/", filing.article, name="filing"),
]
