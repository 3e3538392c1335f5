from django.contrib.syndication.views import Feed
from django.urls import path
from django.utils.feedgenerator import Atom1Feed
from peer.urls import urlpatterns as given
from wagtail.contrib.sitemaps.views import sitemap

from newspaper.models import Report


class Latest(Feed):
    feed_type = Atom1Feed
    title, link = "Newspaper", "/"

    def __call__(self, request):
        response = super().__call__(request)
        response.content = response.content  # In one piece, or it is sent an XML tag at a time.
        return response

    def items(self):
        return Report.objects.live().order_by("-date")[:20]

    def item_link(self, item):
        return item.url

    def item_description(self, item):
        return item.summary

    def item_pubdate(self, item):
        return item.date


urlpatterns = [path("atom.xml", Latest()), path("sitemap.xml", sitemap), *given]
