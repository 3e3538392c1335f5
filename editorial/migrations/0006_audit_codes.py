"""Audit entries held their action's wording. One that no app declares stays as it is."""

from typing import Any

from django.db import migrations
from django.db.models import Case, Value, When

from editorial.audit import wordings


def to_codes(apps: Any, _: Any) -> None:
    _replace(apps, {wording: code for code, wording in wordings().items()})


def to_wordings(apps: Any, _: Any) -> None:
    _replace(apps, wordings())


def _replace(apps: Any, actions: dict[str, str]) -> None:
    entries = apps.get_model("editorial", "AuditEntry").objects.filter(action__in=list(actions))
    entries.update(
        action=Case(*(When(action=old, then=Value(new)) for old, new in actions.items()))
    )


class Migration(migrations.Migration):
    dependencies = [("editorial", "0005_past_topics")]
    operations = [migrations.RunPython(to_codes, to_wordings)]
