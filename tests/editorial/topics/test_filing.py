from importlib import import_module

import pytest
from django.apps import apps
from django.db import DatabaseError, transaction

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import AuditEntry, Filing, Manuscript, PublicationEvent, Rendition, Topic
from editorial.topics import filing
from portal.maintenance import verify
from tests.editorial.public.surfaces import headlines
from tests.editorial.topics.helpers import menu, picture, story, version
from tests.feeds import feed, stored, sync
from tests.newsroom import decide

__all__ = ["feed"]
pytestmark = pytest.mark.django_db(transaction=True)  # For `verify`.


@pytest.fixture
def report(feed):
    sent = feed.newsroom.publish(title="Report", sport="table_tennis")
    sync()
    return sent


def sections(reader):
    return {name: headlines(reader.get(path)) for name, path in menu(reader.get("/")).items()}


def test_a_report_goes_under_its_sport_in_each_version(reader, feed, report):
    assert sections(reader) == {"Table tennis": ["Report"]}
    before = version()
    feed.newsroom.publish(title="Next", sport="table tennis")
    feed.newsroom.publish(title="None", sport=7)
    sync()
    assert version() == before
    feed.newsroom.correct(report.id, title="Report", sport="padel")
    sync()
    assert sections(reader) == {"Table tennis": ["Next"], "Padel": ["Report"]}
    assert not [*verify.differences()]


def test_a_connection_files_old_and_new_articles_and_changes_no_words(reader, feed, report, admin):
    before = list(Manuscript.objects.values())
    assert list(sections(reader)) == ["Table tennis"]
    filing.file_source(source="wire", section="Sport", by=admin)
    assert list(Manuscript.objects.values()) == before
    feed.newsroom.publish(title="Next")
    sync()
    assert {name: set(titles) for name, titles in sections(reader).items()} == {
        "Sport": {"Next", "Report"}
    }
    filing.file_source(source="wire", section="", by=admin)
    assert sections(reader) == {"Table tennis": ["Report"], "Tennis": ["Next"]}
    assert not [*verify.differences()]


def test_reports_stored_before_there_were_sections_are_filed(reader, report):
    migration = import_module("ingest.kinds.contentfeed.migrations.0004_sections_by_sport")
    migration.clear(apps, None)
    Topic.objects.all().delete()
    assert "section" not in str(stored(report).publication.topics)
    migration.fill(apps, None)
    assert sections(reader) == {"Table tennis": ["Report"]}
    assert not [*verify.differences()]


def test_an_editors_filing_is_recorded_and_outlasts_other_changes(reader, feed, report, admin):
    article, image = stored(report), picture()
    digest, path = article.latest.digest, article.publication.path
    assert image.digest not in reader.get(path).text
    for _ in range(2):
        decide(filing.file_article, article, admin, section="Town", image=image, image_alt="A bat")
    assert 'alt="A bat"' in reader.get(path).text
    assert image.digest in reader.get("/sections/town/").text
    assert "An editor here chose" in reader.get(f"{path}record/").text
    events = PublicationEvent.objects.order_by("number").values_list("kind", "digest")
    assert list(events) == [("published", digest), ("updated", digest)]
    assert AuditEntry.objects.get(action="article.filed").actor == "admin"
    assert not [*verify.differences()]
    with pytest.raises(DatabaseError, match="is a record"), transaction.atomic():
        Filing.objects.update(section="Other")

    filing.file_source(source="wire", section="Sport", by=admin)
    feed.newsroom.correct(report.id, title="Corrected")
    sync()
    assert sections(reader) == {"Town": ["Corrected"]}
    assert image.digest in reader.get(path).text
    decide(filing.file_article, article, admin)
    assert sections(reader) == {"Sport": ["Corrected"]}
    assert reader.get(f"/images/{article.key}/{image.digest}/60.webp").status_code == 404


@pytest.mark.parametrize("ending", ["retract", "make_private", "hold"])
def test_a_picture_never_outlives_its_article(reader, feed, report, admin, ending):
    article, image = stored(report), picture()
    words = dict.fromkeys(("section", "image_alt", "image_credit"), "Zanzibar")
    decide(filing.file_article, article, admin, image=image, **words)
    address = f"/images/{article.key}/{image.digest}/60.webp"
    assert reader.get(address).status_code == 200
    if ending == "hold":
        decide(verbs.hold, article, admin)
    else:
        getattr(feed.newsroom, ending)(report.id)
        sync()
    assert reader.get(address).status_code == 404
    assert article.key in reader.get("/sections/zanzibar/atom.xml").text
    for path in "/", "/atom.xml", "/sections/", f"/articles/{article.key}/":
        assert "Zanzibar" not in reader.get(path).text
    decide(verbs.erase, article, admin)
    assert not Rendition.objects.exists()
    assert "anzibar" not in str([[*m.objects.values()] for m in (Filing, Topic, AuditEntry)])
    assert not [*verify.differences()]


def test_only_a_publishers_article_is_filed_and_its_picture_needs_words(report, editor):
    with pytest.raises(Refused, match="edit those"):
        decide(filing.file_article, story(editor), editor, section="Town")
    with pytest.raises(Refused, match="Describe"):
        decide(filing.file_article, stored(report), editor, image=picture())
