from typing import Any

import django.db.models.deletion
from django.db import migrations, models

ON_POSTGRESQL = [
    # Django adds these for LIKE, which nothing asks of these columns. Every update wrote them.
    "DROP INDEX IF EXISTS editorial_article_key_fa47eea7_like",
    "DROP INDEX IF EXISTS editorial_publication_key_d266052e_like",
    "DROP INDEX IF EXISTS editorial_publication_slug_13939d61_like",
    # Compress only a row that does not fit its page.
    "ALTER TABLE editorial_search SET (toast_tuple_target = 8160)",
]


def lighten(_: Any, editor: Any) -> None:
    for statement in ON_POSTGRESQL if editor.connection.vendor == "postgresql" else []:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("editorial", "0027_embargoes_and_originals"),
    ]

    operations = [
        migrations.AlterField(
            model_name="listing",
            name="publication",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="listings",
                to="editorial.publication",
            ),
        ),
        migrations.AlterField(
            model_name="publicationevent",
            name="decision",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                help_text="The one in force.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="editorial.decision",
            ),
        ),
        migrations.AlterField(
            model_name="publicationevent",
            name="publication",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="editorial.publication",
            ),
        ),
        migrations.AlterField(
            model_name="topic",
            name="publications",
            field=models.ManyToManyField(
                db_constraint=False, related_name="+", to="editorial.publication"
            ),
        ),
        migrations.CreateModel(
            name="Relisting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(blank=True, max_length=100)),
                ("next_story", models.BigIntegerField(default=0)),
                (
                    "topic",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="editorial.topic",
                    ),
                ),
            ],
        ),
        migrations.RunPython(lighten, migrations.RunPython.noop),
    ]
