"""Index every manuscript afresh, as more is folded. PostgreSQL also keeps the text, for phrases."""

from typing import Any

from django.db import migrations

from editorial.search import fulltext


def forwards(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("TRUNCATE editorial_search")
        editor.execute("ALTER TABLE editorial_search ADD COLUMN text text NOT NULL")
    fulltext.rebuild(apps.get_model("editorial", "Manuscript").objects.all())


def backwards(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "UPDATE editorial_search SET words = to_tsvector('simple', left(text, 400000))"
        )
        editor.execute("ALTER TABLE editorial_search DROP COLUMN text")


class Migration(migrations.Migration):
    dependencies = [("editorial", "0007_past_topics")]
    operations = [migrations.RunPython(forwards, backwards)]
