"""Index every manuscript afresh, with its byline and tags, and fill the vocabulary.

PostgreSQL keeps the text too, for phrases.
"""

from typing import Any

from django.db import migrations

from editorial.search import fulltext


def forwards(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("TRUNCATE editorial_search")
        editor.execute("ALTER TABLE editorial_search ADD COLUMN text text NOT NULL")
        # Compress only a row that does not fit its page.
        editor.execute("ALTER TABLE editorial_search SET (toast_tuple_target = 8160)")
    fulltext.rebuild(apps.get_model("editorial", "Manuscript").objects.all())


def backwards(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "UPDATE editorial_search SET words = to_tsvector('simple', left(text, 400000))"
        )
        editor.execute("ALTER TABLE editorial_search DROP COLUMN text")


class Migration(migrations.Migration):
    dependencies = [("editorial", "0009_publication_status_and_source")]
    operations = [migrations.RunPython(forwards, backwards)]
