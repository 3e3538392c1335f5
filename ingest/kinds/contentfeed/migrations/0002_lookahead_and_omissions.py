import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("contentfeed", "0001_initial"),
        ("editorial", "0011_constraints_and_indexes"),
        ("ingest", "0004_drop_option_columns"),
    ]

    operations = [
        migrations.DeleteModel(
            name="Quota",
        ),
        migrations.RenameModel(
            old_name="Copy",
            new_name="VersionDetails",
        ),
        migrations.AlterField(
            model_name="versiondetails",
            name="fingerprint",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.RenameModel(
            old_name="Staged",
            new_name="StagedVersion",
        ),
        migrations.AlterField(
            model_name="stagedversion",
            name="article",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="editorial.article",
            ),
        ),
        migrations.AlterField(
            model_name="stagedversion",
            name="connection",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                to="ingest.connection",
            ),
        ),
        migrations.AlterField(
            model_name="stagedversion",
            name="decision",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="editorial.decision",
            ),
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
        migrations.CreateModel(
            name="SeenAhead",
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
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("connection", "upstream_id"), name="one_sighting_per_article"
                    )
                ],
            },
        ),
    ]
