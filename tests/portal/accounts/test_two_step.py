import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command

from editorial.models import AuditEntry, Site
from tests.conftest import PASSWORD
from tests.portal.accounts.signing import code_for, is_signed_in, sign_in

SET_UP = "/accounts/2fa/totp/activate/"


def set_up(client):
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    key = client.get(SET_UP).context["form"].secret
    client.post(SET_UP, {"code": code_for(key)})
    return key


def second_step(code):
    first = sign_in("admin")
    assert not is_signed_in(first.client)
    return first.client.post(first.url, {"code": code})


@pytest.fixture
def client(admin):
    return sign_in("admin").client


def test_each_code_opens_the_account_once(client):
    key = set_up(client)
    recovery = client.get("/accounts/2fa/recovery-codes/").context["unused_codes"][0]
    for code in (code_for(key), recovery):
        assert is_signed_in(second_step(code).client)
        assert not is_signed_in(second_step(code).client)


def test_guessing_codes_is_throttled(client):
    key = set_up(client)
    for _ in range(5):
        second_step("nonsense")
    assert "Too many failed attempts" in second_step(code_for(key)).text


def test_once_required_it_stands_before_every_staff_page_and_stays_on(client):
    Site.objects.update(require_mfa=True)
    assert client.get("/desk/").url == client.get("/admin/").url == SET_UP
    assert client.get("/desk/", headers={"HX-Request": "true"})["HX-Redirect"] == SET_UP
    set_up(client)
    assert client.get("/admin/").status_code == 200
    assert "requires two-step" in client.post("/accounts/2fa/totp/deactivate/").text
    assert Authenticator.objects.filter(type="totp").exists()


def test_secrets_are_sealed_under_the_portals_key(client, settings):
    key = set_up(client)
    assert key not in str(list(Authenticator.objects.values()))
    settings.SECRET_KEY = "another key"
    assert "key has changed" in second_step(code_for(key)).text


def test_the_operator_can_let_a_locked_out_admin_back_in(client):
    set_up(client)
    call_command("reset_two_step", "admin")
    assert is_signed_in(sign_in("admin").client)
    assert AuditEntry.objects.get(action="Two-step sign-in reset").actor == "The command line"
