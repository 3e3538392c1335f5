from datetime import datetime, timedelta
from xml.etree import ElementTree

from django.utils import timezone

from editorial.decisions import verbs
from editorial.models import Publication
from editorial.public.routes import sitemaps
from tests.editorial.public.surfaces import ORIGIN, local, standing_page
from tests.newsroom import decide, published, write


def texts(response, name="loc"):
    return [
        node.text for node in ElementTree.fromstring(response.content).iterfind(f".//{{*}}{name}")
    ]


def test_the_index_leads_to_every_public_page_once_in_files_of_bounded_size(
    reader, editor, monkeypatch
):
    monkeypatch.setattr(sitemaps, "URLS_PER_FILE", 4)
    stories = [published(editor, f"Story {number}") for number in range(6)]
    for _ in range(9):
        write("Never approved")
    published(editor, "Story 6")
    standing_page(editor)
    decide(verbs.hold, stories[0], editor)

    files = [texts(reader.get(local(url))) for url in texts(reader.get("/sitemap.xml"))]
    assert all(1 <= len(urls) <= 4 for urls in files)
    assert [local(url) for urls in files for url in urls] == [
        *(f"/articles/story-{number}/" for number in range(1, 7)),
        *("/", "/archive/", "/corrections/", "/pages/about-us/"),
    ]


def test_a_story_is_dated_by_its_last_change(reader, editor):
    article = published(editor)
    decide(verbs.publish, article, editor, note="A name was wrong.")
    file = texts(reader.get("/sitemap.xml"))[0]
    [stamp] = texts(reader.get(local(file)), "lastmod")
    assert datetime.fromisoformat(stamp) == article.publication.updated_at.replace(microsecond=0)


def test_google_news_gets_two_days_of_real_news(client, editor, settings):
    settings.PORTAL_SHOW_SYNTHETIC = True
    now = timezone.now()
    for title, hours in (("Stale", 49), ("Fresh", 47)):
        article = published(editor, title, language="pt-BR")
        Publication.objects.filter(pk=article.pk).update(published_at=now - timedelta(hours=hours))
    published(editor, "Made up", synthetic=True)
    published(editor, "Paid for", sponsored=True)
    response = client.get("/sitemap-news.xml")
    assert (texts(response, "title"), texts(response, "language")) == (["Fresh"], ["pt"])
    assert response.expires_at == now + timedelta(hours=1)


def test_robots_are_shown_both_sitemaps(reader):
    lines = reader.get("/robots.txt").text.splitlines()
    assert {f"Sitemap: {ORIGIN}/sitemap.xml", f"Sitemap: {ORIGIN}/sitemap-news.xml"} <= set(lines)
    assert "Disallow: /desk/" in lines
