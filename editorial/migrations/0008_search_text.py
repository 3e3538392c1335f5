"""PostgreSQL keeps the text too, for phrases. A later migration fills the index."""

from typing import Any

from django.db import migrations


def forwards(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("TRUNCATE editorial_search")
        editor.execute("ALTER TABLE editorial_search ADD COLUMN text text NOT NULL")


def backwards(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "UPDATE editorial_search SET words = to_tsvector('simple', left(text, 400000))"
        )
        editor.execute("ALTER TABLE editorial_search DROP COLUMN text")


class Migration(migrations.Migration):
    dependencies = [("editorial", "0007_past_topics")]
    operations = [migrations.RunPython(forwards, backwards)]
