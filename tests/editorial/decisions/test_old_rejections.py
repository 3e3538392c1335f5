"""Release 0.1.0 recorded a rejection alone. The upgrade undoes what that left standing."""

from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from editorial.database.locks import publication_lock
from editorial.decisions import verbs
from editorial.models import AuditEntry, Decision, Publication
from editorial.publishing import publications
from portal.maintenance import verify
from tests.newsroom import decide, write

migration = import_module("editorial.migrations.0007_complete_rejections")
HOUR = timedelta(hours=1)


def play(steps, editor, clock):
    article = write("First")
    for step in steps.split():
        clock.shift(1)
        if step.istitle():
            write(step, article=article)
        elif step == "schedule":
            decide(verbs.publish, article, editor, at=timezone.now() + HOUR)
        elif step == "wait":  # With no worker running, as during an upgrade.
            clock.shift(2 * HOUR)
        elif step == "work":
            publications.carry_out_due()
        elif step == "reject":
            words = article.latest
            with publication_lock():
                article.decisions.create(
                    manuscript=words, digest=words.digest, verdict="reject", editor=editor
                )
                publications.derive_and_store([article.pk])
        else:
            decide(getattr(verbs, step), article, editor)
    return article


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("steps", "added", "state", "live_later"),
    [
        ("schedule Second reject", ["cancel"], "rejected", None),
        ("schedule Second reject wait", ["cancel"], "rejected", None),
        ("schedule Second reject Third", ["cancel"], "review", None),
        ("hold publish Second reject", ["revoke"], "rejected", None),
        ("hold publish Second schedule Third reject", ["cancel", "revoke"], "rejected", None),
        ("hold schedule Second reject wait work", ["cancel"], "rejected", None),
        ("publish Second schedule Third Second reject", ["cancel"], "public", "First"),
        ("publish Second schedule Third reject", [], "public", "Second"),
        ("schedule Second reject Third schedule wait", [], "scheduled", "Third"),
        ("schedule Second reject wait work", [], "public", "First"),
        ("reject", [], "rejected", None),
    ],
)
def test_the_upgrade_completes_each_rejection(editor, steps, added, state, live_later):
    with time_machine.travel(timezone.now(), tick=False) as clock:
        article = play(steps, editor, clock)
        before = list(Decision.objects.order_by("pk").values())
        for _ in range(2):  # A second run adds nothing.
            migration.complete_rejections(apps, None)
        after = list(Decision.objects.order_by("pk").values())
        assert after[: len(before)] == before
        assert [row["verdict"] for row in after[len(before) :]] == added
        assert AuditEntry.objects.filter(decision__note=migration.NOTE).count() == len(added)
        article.refresh_from_db()
        assert article.state == state
        assert not list(verify.differences())

        clock.shift(2 * HOUR)
        publications.carry_out_due()
        assert Publication.objects.values_list("manuscript__title", flat=True).first() == live_later
        assert not list(verify.differences())
