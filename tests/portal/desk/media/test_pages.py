"""The library, and pictures on the writing page, as a browser without script uses them."""

import re

from editorial.decisions import verbs
from editorial.manuscripts.words import FocalPoint
from editorial.models import Article, LibraryEntry, Rendition
from editorial.pictures.figures import markdown_for
from portal.desk.media.views import PER_PAGE
from tests.editorial.test_pictures import save, stored
from tests.newsroom import decide
from tests.portal.desk.writing.test_page import WORDS, latest, open_as, upload


def test_a_refused_file_does_not_stop_the_others(client, writer):
    client.force_login(writer)
    files = [upload(b"not an image"), upload(), upload()]
    page = client.post("/desk/media/upload/", {"pictures": files}, follow=True).text
    assert "IMG_1.JPG: That file is not a JPEG" in page
    [source] = re.findall(r'<img src="([^"]+)"', page)
    assert client.get(source).content.startswith(b"RIFF")
    assert LibraryEntry.objects.get().uploader == writer


def test_a_search_is_paged_and_misses_nothing(client, writer):
    client.force_login(writer)
    codes = [stored(number, caption="Quay").code for number in range(PER_PAGE + 1)]
    stored("other", caption="Ferry")
    first = client.get("/desk/media/?q=quay").text
    older = re.search(r'rel="next" href="([^"]+)"', first)[1].replace("&amp;", "&")
    pages = first + client.get(f"/desk/media/{older}").text
    assert re.findall(r"/(\w{16})/small", pages) == codes[::-1]


def test_a_pictures_page_says_where_it_is_used_and_only_an_unused_one_is_deleted(client, editor):
    client.force_login(editor)
    used, typed, spare = map(stored, ["used", "typed", "spare"])
    article = save(editor, markdown_for(used, "A quay"))
    open_as(editor).send("live", markdown=markdown_for(typed))
    assert f"/desk/articles/{article.key}/" in client.get(f"/desk/media/{used.code}/").text
    assert "editor has not saved yet" in client.get(f"/desk/media/{typed.code}/").text
    for image in used, typed, spare, spare:
        assert client.post(f"/desk/media/{image.code}/delete/").status_code == 302
    assert set(Rendition.objects.values_list("image", flat=True)) == {used.pk, typed.pk}


def test_a_description_is_saved_whole_or_refused(client, writer):
    client.force_login(writer)
    path = f"/desk/media/{stored('quay').code}/"
    assert "a" * 201 in client.post(path, {"caption": "Dawn", "credit": "a" * 201}).text
    assert LibraryEntry.objects.get().caption == ""
    assert "&quot;Dawn&quot;)" in client.post(path, {"caption": "Dawn"}, follow=True).text


def test_a_new_picture_needs_alt_text_to_be_handed_in_but_an_old_one_does_not(writer):
    old, new = markdown_for(stored("old")), markdown_for(stored("new"))
    article = save(writer, old)
    edit = f"/desk/articles/{article.key}/edit/"
    assert "Saved." in open_as(writer, edit).send(title="Harbour shuts").text
    refused = open_as(writer, edit).send(markdown=f"{old}\n{new}")
    assert "for picture 2." in refused.text
    assert "The draft is saved" in refused.send("draft").text


def test_a_chosen_lead_keeps_its_caption_and_its_focal_point_in_every_crop(editor, reader):
    lead = {"image_code": stored("quay").code, "image_alt": "A quay", "image_caption": "At dawn"}
    open_as(editor).send(**WORDS, **lead, image_focus="2", image_focus_down="9")
    article = Article.objects.get()
    open_as(editor, f"/desk/articles/{article.key}/edit/").send(byline="The desk")
    assert latest().words.image_focus == FocalPoint(2, 9)
    decide(verbs.publish, Article.objects.get(), editor)
    for path in "/", "/archive/":
        [crop] = re.findall(r'<img src="/images/[^>]*>', reader.get(path).text)
        assert "focus-x2 focus-y9" in crop
    assert "At dawn" in reader.get("/articles/harbour-reopens/").text


def test_staff_see_pictures_that_are_not_approved_yet(client, writer):
    client.force_login(writer)
    article = save(writer, markdown_for(stored("quay"), "A quay"))
    for page in "edit/", "manuscripts/1/preview/":
        shown = client.get(f"/desk/articles/{article.key}/{page}").text
        [source] = re.findall(r'<img src="([^"]+)"', shown)
        assert client.get(source).content == b"quay 960"
    assert '<li dir="auto">A quay</li>' in client.get(f"/desk/articles/{article.key}/").text
