"""Index every manuscript afresh, with its byline and tags, and fill the vocabulary."""

from typing import Any

from django.db import migrations

from editorial.search import fulltext


def forwards(apps: Any, _: Any) -> None:
    fulltext.rebuild(apps.get_model("editorial", "Manuscript").objects.all())


class Migration(migrations.Migration):
    dependencies = [("editorial", "0025_search_vocabulary")]
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
