"""The site in a real browser, with stories from the sandbox feed."""

import pytest

from editorial.decisions import verbs
from tests.browsing import assert_accessible
from tests.editorial.public.surfaces import TOWN, illustrate, standing_page
from tests.feeds import feed, stored, sync  # noqa: F401
from tests.newsroom import decide, write

BODY = (
    '<h2>Works</h2><p><a href="https://shop.example/" rel="sponsored noopener">Boots</a> help.</p>'
    f"<blockquote><p>At last.</p></blockquote><pre><code>{'tide ' * 40}</code></pre>"
    "<table><thead><tr><th>Berth</th></tr></thead><tbody><tr><td>One</td></tr></tbody></table>"
    f"<p>{'Unbroken' * 30}</p>"
)


@pytest.fixture
def paths(transactional_db, feed, editor, settings):  # noqa: F811
    """One page of each kind."""
    settings.PORTAL_SHOW_SYNTHETIC = True
    corrected, withdrawn, *_ = [feed.newsroom.publish(synthetic=True) for _ in range(25)]
    sync()
    feed.newsroom.correct(corrected.id)
    feed.newsroom.retract(withdrawn.id)
    sync()
    standing_page(editor)
    own = write()
    illustrate(own, body=BODY, sponsored=True, byline="The harbour desk", tags=[TOWN])
    decide(verbs.publish, own, editor)
    report = stored(corrected).publication.path
    return [
        *("/", "/archive/?page=2", "/sections/town/", "/corrections/", "/search/?q=final"),
        *(report, f"{report}record/", stored(withdrawn).publication.path),
        *(own.publication.path, "/no/such/page/"),
    ]


def test_every_kind_of_page_is_accessible_and_fits_a_phone(paths, page_as):
    page = page_as()
    for path in paths:
        page.set_viewport_size({"width": 1280, "height": 800})
        page.goto(path)
        assert_accessible(page)
        page.set_viewport_size({"width": 320, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


def test_a_reader_without_scripts_finds_a_story_and_its_record(paths, page_as):
    page = page_as(java_script_enabled=False)
    page.goto("/")
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("harbour berth")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Harbour reopens").click()
    page.get_by_role("link", name="Publication record").click()
    page.wait_for_url("**/articles/harbour-reopens/record/")
    assert page.context.cookies() == []
