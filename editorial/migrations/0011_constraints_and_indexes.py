"""What can only follow the conversions, or would slow them."""

from typing import Any

from django.db import migrations, models

# Django adds these for LIKE, which nothing asks of these columns. Every update would write them.
LIKE_INDEXES = [
    "editorial_article_key_fa47eea7_like",
    "editorial_publication_key_d266052e_like",
    "editorial_publication_slug_13939d61_like",
]


def drop_like_indexes(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(f"DROP INDEX IF EXISTS {', '.join(LIKE_INDEXES)}")


class Migration(migrations.Migration):
    dependencies = [
        ("editorial", "0010_search_again"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="image",
            name="article",
        ),
        migrations.AlterField(
            model_name="image",
            name="digest",
            field=models.CharField(max_length=64, unique=True),
        ),
        migrations.AddConstraint(
            model_name="publication",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status__in", ["public", "staged"]),
                    ("manuscript__isnull", True),
                    _connector="OR",
                ),
                name="words_only_while_public",
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                condition=models.Q(("noticed_at__isnull", False)),
                fields=["noticed_at", "article", "status"],
                name="notices_by_date",
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                fields=["status", "kind", "source", "published_at", "article", "synthetic"],
                name="stories_by_source",
            ),
        ),
        migrations.AddIndex(
            model_name="manuscript",
            index=models.Index(
                condition=models.Q(("author__isnull", False)),
                fields=["author", "article"],
                name="manuscripts_by_author",
            ),
        ),
        migrations.RunPython(drop_like_indexes, migrations.RunPython.noop),
    ]
