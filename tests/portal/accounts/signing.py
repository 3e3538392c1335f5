import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from tests.conftest import PASSWORD


def sign_in(name, password=PASSWORD, *, next="", client=None, **visitor):
    """The response, whose `client` is signed in if it worked."""
    form = {"login": name, "password": password, "next": next}
    return (client or Client(**visitor)).post("/accounts/login/", form)


def is_signed_in(client):
    return "_auth_user_id" in client.session


def code_for(key, periods_on=0):
    """What an authenticator app shows, by another implementation than allauth's."""
    moment = time.time() + 30 * periods_on
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(moment).decode()
