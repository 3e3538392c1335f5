from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


def doubt_the_unavailable(apps: Any, schema_editor: Any) -> None:
    """Nothing says which of them a snapshot omitted."""
    coverage = apps.get_model("contentfeed", "Coverage").objects
    coverage.filter(available=False).update(omitted_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("contentfeed", "0001_initial"),
        ("ingest", "0002_lengths_of_waits"),
    ]

    operations = [
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("upstream_id", models.CharField(max_length=200)),
                ("sound", models.BigIntegerField()),
                ("taken_down", models.BigIntegerField()),
                (
                    "connection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="ingest.connection",
                    ),
                ),
            ],
        ),
        migrations.DeleteModel(
            name="Quota",
        ),
        migrations.AddField(
            model_name="coverage",
            name="omitted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="position",
            name="in_doubt",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="position",
            name="lookahead",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="position",
            name="rechecked_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="copy",
            name="fingerprint",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(
                fields=("connection", "upstream_id"), name="one_sighting_per_article"
            ),
        ),
        migrations.RunPython(doubt_the_unavailable, migrations.RunPython.noop),
    ]
