"""A button that is pressed after the sign-in has expired."""

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.newsroom import write
from tests.portal.accounts.signing import sign_in


def test_it_does_nothing_and_leads_back_to_its_page(page_as, admin):
    page = page_as(admin)
    page.goto("/admin/auth/user/?q=admin")
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("reset_two_step")
    Session.objects.all().delete()
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("so nothing was done")).to_be_visible()
    page.get_by_label("Username or email").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/admin/auth/user/?q=admin")
    page.get_by_role("link", name="Back to the desk").click()
    page.wait_for_url("**/desk/")


@pytest.fixture
def restore(editor):
    return reverse("desk:restore", args=[write().key, 1])


def test_restore_leads_back_to_the_page_that_it_was_on(client, restore):
    response = client.post(restore, headers={"Referer": "http://testserver/desk/?q=a"}, follow=True)
    assert "so nothing was done" in response.text
    assert sign_in("editor", next=response.context["redirect_field_value"]).url == "/desk/?q=a"


@pytest.mark.parametrize("referer", ["", "https://elsewhere.example/desk/", "http://["])
def test_with_no_page_to_go_back_to_it_ends_in_an_explanation(client, restore, referer):
    response = client.post(restore, headers={"Referer": referer}, follow=True)
    signed_in = sign_in("editor", next=response.context["redirect_field_value"])
    assert "Go to the desk" in signed_in.client.get(signed_in.url).text
