"""A real browser, on pytest-django's `live_server` or on a portal that runs as a process."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.equipment import CHROMIUM

PATIENCE = 30_000
EVERY_RULE = {"resultTypes": ["violations"]}
# By name, since axe's colour category would also turn on rules that are off by default.
COLOUR_RULES = EVERY_RULE | {"runOnly": ["color-contrast", "link-in-text-block"]}
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def new_page(browser):
    """Opens windows that share no cookies. A script error or a CSP violation fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_as(live_server, new_page):
    """Opens a window on the live server, signed in as this user, if any. Paths may be relative."""

    def open_page(user=None, **options):
        page = new_page(base_url=live_server.url, **options)
        if user:
            client = Client()
            client.force_login(user)
            session = client.cookies["sessionid"].value
            page.context.add_cookies(
                [{"name": "sessionid", "value": session, "url": live_server.url}]
            )
        return page

    return open_page


def assert_accessible(page):
    """axe finds nothing, in light or in dark, where only the colours differ."""
    for scheme, options in ("dark", COLOUR_RULES), ("light", EVERY_RULE):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page, options=options)
        assert not results.violations_count, f"{page.url} ({scheme})\n{results.generate_report()}"
