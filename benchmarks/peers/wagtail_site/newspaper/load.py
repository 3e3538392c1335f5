"""`publish` or `pour` the reports on standard input. Prints the seconds that this took."""
# ruff: noqa: E402  # Models can be imported only once Django is set up.

import json
import sys
import time

import django

django.setup()

from django.core.management import call_command
from django.db import models, transaction
from django.utils.html import linebreaks
from taggit.models import Tag
from wagtail.models import Page, Site

from newspaper.models import FrontPage, Report, Topic

PER_TRANSACTION = 50  # As many as a page of the feed holds.


def publish(front, reports):
    """The documented way to import, which is what the table times."""
    for first in range(0, len(reports), PER_TRANSACTION):
        with transaction.atomic():
            for page, names in reports[first : first + PER_TRANSACTION]:
                page.tags.add(*names)
                front.add_child(instance=page).save_revision().publish()


@transaction.atomic
def pour(front, reports):
    """The same live pages and search index, without revisions, and far sooner."""
    models.signals.post_save.receivers.clear()
    models.signals.post_save.sender_receivers_cache.clear()
    tags = {name: Tag.objects.create(name=name) for name in {n for _, ns in reports for n in ns}}
    for number, (page, _) in enumerate(reports, 1):
        page.depth, page.locale, page.live = front.depth + 1, front.locale, True
        page.path = Page._get_path(front.path, page.depth, number)
        page.first_published_at = page.last_published_at = page.date
        page.draft_title, page.url_path = page.title, f"{front.url_path}{page.slug}/"
        models.Model.save(page)
    Topic.objects.bulk_create(
        Topic(content_object=page, tag=tags[name]) for page, names in reports for name in names
    )
    Page.objects.filter(pk=front.pk).update(numchild=len(reports))
    call_command("update_index", stdout=sys.stderr)


def read(report):
    *paragraphs, attribution = report["paragraphs"]
    page = Report(
        live=False,
        slug=report["slug"],
        title=report["title"],
        date=f"{report['date']}Z",
        summary=report["summary"],
        body=linebreaks("\n\n".join(paragraphs), autoescape=True),
        attribution=attribution,
    )
    return page, report["topics"]


def main():
    front = Page.get_first_root_node().add_child(instance=FrontPage(title="Front", slug="front"))
    Site.objects.update(root_page=front, hostname="127.0.0.1", site_name="Newspaper")
    reports = list(map(read, json.load(sys.stdin)))
    began = time.perf_counter()
    {"publish": publish, "pour": pour}[sys.argv[1]](front, reports)
    print(time.perf_counter() - began)


main()
