from django.core.paginator import Paginator
from django.db import models
from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey
from taggit.models import TaggedItemBase
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search import index


class Topic(TaggedItemBase):
    content_object = ParentalKey("Report", on_delete=models.CASCADE, related_name="topics")


class Report(Page):
    date = models.DateTimeField(db_index=True)
    summary = models.TextField()
    body = RichTextField()
    attribution = models.TextField()
    tags = ClusterTaggableManager(through=Topic)

    search_fields = [*Page.search_fields, index.SearchField("summary"), index.SearchField("body")]


class FrontPage(Page):
    def get_context(self, request):
        reports = Paginator(Report.objects.live().order_by("-date"), 20)
        return super().get_context(request) | {"reports": reports.get_page(request.GET.get("page"))}
