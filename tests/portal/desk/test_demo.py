"""Editors at work on the running demo: real processes, the sandbox services and a browser."""

import pytest
from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.portal.desk.demo import GUIDE, edit, press, reload_until, sign_in
from tests.processes import Node


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    node = Node(tmp_path_factory.mktemp("demo"))
    try:
        yield node.demo()
    finally:
        node.close()


def test_a_token_item_is_published_edited_and_withdrawn(demo, new_page):
    page, reader = sign_in(new_page(), demo), new_page()
    press(page, GUIDE)
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(GUIDE)
    assert GUIDE not in demo.get("/").text
    assert_accessible(page)

    press(page, "Publish now")
    path = page.get_by_role("link", name="Open the public page").get_attribute("href")
    reader.goto(demo.url + path)
    expect(reader.locator("h1")).to_have_text(GUIDE)
    reload_until(page, page.get_by_text("Confirmed"))

    edit(page, "a foot long", "a yard long")
    expect(page.locator("#why")).to_contain_text("Readers have manuscript 1")
    expect(page.locator("#changes dd ins")).to_have_text("yard")
    assert "a foot long" in demo.get(path).text
    press(page, "Publish a correction")
    page.get_by_label("Correction note").fill("The distance was wrong.")
    press(page, "Publish a correction")
    reader.reload()
    expect(reader.locator("main")).to_contain_text("a yard long")
    expect(reader.locator("main")).to_contain_text("The distance was wrong.")

    press(page, "Withdraw")
    page.get_by_label("Explanation").fill("The advice could not be checked.")
    press(page, "Withdraw")
    assert reader.reload().status == 410
    expect(reader.locator("main")).to_contain_text("The advice could not be checked.")
    expect(reader.locator("main")).not_to_contain_text("restring")


def test_the_slower_of_two_editors_is_refused_and_shown_the_difference(demo, new_page):
    title = "A second serve that you can trust"
    slow, quick = sign_in(new_page(), demo), sign_in(new_page(), demo)
    press(slow, title)
    press(quick, title)
    edit(quick, "twenty times", "fifty times")

    press(slow, "Publish now")
    expect(slow.get_by_role("alert")).to_contain_text("The words have changed since you read them")
    expect(slow.locator("#changes dd del")).to_have_text("twenty")
    expect(slow.locator("#changes dd ins")).to_have_text("fifty")
    assert title not in demo.get("/").text
    assert_accessible(slow)

    press(slow, "Publish now")
    path = slow.get_by_role("link", name="Open the public page").get_attribute("href")
    assert "fifty times" in demo.get(path).text
