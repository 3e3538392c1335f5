"""Encrypting the stored secrets again after the portal's secret key has changed."""

from contextlib import suppress

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction

from editorial.errors import Refused
from editorial.models import AuditEntry, Site
from editorial.roles import OPERATOR
from editorial.signedlog.models import Log
from ingest.kinds.webhook.models import PendingPurge
from ingest.models import Connection
from ingest.network.errors import UpstreamError
from ingest.setup.secrets import seal, unseal
from portal.audit_actions import MaintenanceAction
from portal.serving import secret_key


def rotate(*, previous: str | None) -> str:
    """`previous` is the key that the database is under, or None if that is lost."""
    with transaction.atomic():
        fingerprint = Site.current().key_check
        if secret_key.is_set() and fingerprint == secret_key.fingerprint():
            raise Refused("The database is under this key already. Set the new key first.")
        if previous is not None and fingerprint and fingerprint != secret_key.fingerprint(previous):
            raise Refused("That is not the key that the database is under. Nothing was changed.")
        secret_key.make()
        AuditEntry.write(OPERATOR, MaintenanceAction.KEY_CHANGED, "The portal")
        return reseal_secrets(previous=previous)


def reseal_secrets(*, previous: str | None) -> str:
    """Seal again what this key or the previous one can read, and say what was dropped."""
    if Site.current().key_check == secret_key.fingerprint():
        return ""
    keys = [settings.SECRET_KEY, *([previous] if previous else [])]
    paused, people, losses = [], set(), []
    for connection in Connection.objects.all():
        held = {"sealed_secret": connection.sealed_secret, "sealed_url": connection.sealed_url}
        resealed = {name: _resealed(text, keys) for name, text in held.items() if text}
        connection.update(**held | resealed)
        if not all(resealed.values()):
            lost = "secret" if held["sealed_secret"] else "address"
            connection.update(paused=f"Its {lost} was sealed under another key: enter it again.")
            paused.append(connection.name)
    for authenticator in Authenticator.objects.select_related("user"):
        sealed = authenticator.data.keys() & {"secret", "seed"}
        authenticator.data |= {name: _resealed(authenticator.data[name], keys) for name in sealed}
        if all(authenticator.data[name] for name in sealed):
            authenticator.save()
        else:
            authenticator.delete()
            people.add(str(authenticator.user))
    for log in Log.objects.exclude(sealed_key=""):
        log.sealed_key = _resealed(log.sealed_key, keys)
        log.save(update_fields=["sealed_key"])
        if not log.sealed_key:
            losses.append("The signed log's key is lost, so a new log starts and says so.")
    for pending in PendingPurge.objects.all():
        pending.sealed_paths = _resealed(pending.sealed_paths, keys)
        pending.save(update_fields=["sealed_paths"])
    PendingPurge.objects.filter(sealed_paths="").delete()
    Site.objects.update(key_check=secret_key.fingerprint())
    if names := ", ".join(paused):
        losses.append(f"Paused until you enter their secrets again with `connect`: {names}.")
    if names := ", ".join(sorted(people)):
        losses.append(f"Must set up two-step sign-in again: {names}.")
    return "\n".join(losses)


def _resealed(sealed: str, keys: list[str]) -> str:
    for key in keys:
        with suppress(UpstreamError):
            return seal(unseal(sealed, key))
    return ""
