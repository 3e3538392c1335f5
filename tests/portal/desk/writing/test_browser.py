import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from editorial.models import Article
from portal.desk.writing.models import Unsaved
from tests.browsing import assert_accessible
from tests.conftest import PASSWORD
from tests.equipment import eventually
from tests.pictures import photo


@pytest.fixture
def page(page_as, writer):
    page = page_as(writer)
    page.goto("/desk/write/")
    page.get_by_label("Title", exact=True).fill("Harbour reopens")
    return page


def text(page):
    return page.get_by_label("Text", exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, data):
    file = {"name": "quay.jpg", "mimeType": "image/jpeg", "buffer": data}
    page.get_by_label("Image", exact=True).set_input_files(file)


def test_the_toolbar_marks_unmarks_and_can_be_undone(page):
    text(page).fill("quay ")
    text(page).select_text()
    for button, marked in [
        ("Bold", "**quay** "),
        ("Italic", "***quay*** "),
        ("Bold", "*quay* "),
        ("Link", "*[quay](https://)* "),
        ("Heading", "## *[quay](https://)* "),
    ]:
        press(page, button)
        expect(text(page)).to_have_value(marked)
    page.keyboard.press("Control+z")
    expect(text(page)).to_have_value("*[quay](https://)* ")

    text(page).fill("one\ntwo")
    text(page).select_text()
    press(page, "List")
    expect(page.locator("#preview li")).to_have_text(["one", "two"])


def test_a_story_is_previewed_as_it_is_written_and_outlasts_its_sign_in(page):
    text(page).fill("The quay is *mended*.")
    choose(page, b"not an image")
    expect(page.get_by_role("alert").filter(has_text="not a JPEG")).to_be_visible()
    choose(page, photo())
    expect(page.locator("#preview img")).to_have_js_property("naturalWidth", 960)
    expect(page.locator("#preview em")).to_have_text("mended")
    assert_accessible(page)

    Session.objects.all().delete()
    page.get_by_label("Byline").fill("The desk")
    expect(page.locator("#keeping")).to_contain_text("sign-in has expired")
    press(page, "Save for review")
    page.get_by_label("Username or email").fill("writer")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    press(page, "Save for review")
    expect(page.locator(".error-summary")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Alt text").fill("A quay")
    press(page, "Save for review")
    page.wait_for_url("**/desk/articles/*/")
    saved = Article.objects.get().latest
    assert (saved.byline, saved.image.width) == ("The desk", 1000)


def test_a_closed_tab_loses_no_words(page, page_as, writer):
    text(page).fill("Half a thought")
    eventually(lambda: Unsaved.objects.filter(typed__markdown="Half a thought").exists())
    page.close()
    again = page_as(writer)
    again.goto("/desk/write/")
    again.get_by_role("link", name="Harbour reopens").click()
    expect(text(again)).to_have_value("Half a thought")


def test_two_people_saving_at_once(page, page_as, editor):
    press(page, "Save draft")
    page.wait_for_url("**/edit/")
    other = page_as(editor)
    other.goto(page.url)
    text(other).fill("Ferries")
    press(other, "Save draft")
    expect(other.get_by_text("The draft is saved.")).to_be_visible()

    text(page).fill("Boats")
    press(page, "Save draft")
    expect(page.locator(".changes ins")).to_have_text("Ferries")
    expect(page.get_by_label("Their text")).to_have_value("Ferries")
    expect(text(page)).to_have_value("Boats")
    assert_accessible(page)
