"""Create and publish the reports on standard input. Prints the seconds that this took."""

import json
import sys
import time

import django
from django.db import transaction
from django.utils.html import linebreaks

PER_TRANSACTION = 50  # As many as a page of the feed holds.


def main():
    django.setup()
    from wagtail.models import Page, Site

    from newspaper.models import FrontPage, Report

    front = Page.get_first_root_node().add_child(instance=FrontPage(title="Front", slug="front"))
    Site.objects.update(root_page=front, hostname="127.0.0.1", site_name="Newspaper")
    reports = json.load(sys.stdin)
    began = time.perf_counter()
    for first in range(0, len(reports), PER_TRANSACTION):
        with transaction.atomic():
            for number, report in enumerate(reports[first : first + PER_TRANSACTION], first):
                page = Report(
                    live=False,
                    slug=f"report-{number}",
                    title=report["title"],
                    date=report["published_at"],
                    summary=report["summary"],
                    search_description=report["search_description"],
                    body=linebreaks(report["body_text"], autoescape=True),
                    attribution=report["rights"]["attribution_text"],
                )
                names = report["entity_refs"]
                page.tags.add(
                    *(each["name"] for each in [names["competition"], *names["athletes"]])
                )
                front.add_child(instance=page).save_revision().publish()
    print(time.perf_counter() - began)


if __name__ == "__main__":
    main()
