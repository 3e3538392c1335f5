from typing import Any

from django.db import migrations
from django.utils import timezone


def doubt_the_unavailable(apps: Any, schema_editor: Any) -> None:
    """Nothing says which of them a snapshot omitted."""
    coverage = apps.get_model("contentfeed", "Coverage").objects
    coverage.filter(available=False).update(omitted_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("contentfeed", "0002_lookahead_and_omissions")]
    operations = [migrations.RunPython(doubt_the_unavailable, migrations.RunPython.noop)]
