import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editorial", "0002_search"),
    ]

    operations = [
        migrations.CreateModel(
            name="PublicationEvent",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("published", "Published"),
                            ("updated", "Updated"),
                            ("corrected", "Corrected"),
                            ("withdrawn", "Withdrawn"),
                            ("reinstated", "Reinstated"),
                            ("removed", "Removed"),
                            ("returned", "Returned"),
                        ],
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name="publication",
            name="notices_by_date",
        ),
        migrations.RemoveField(
            model_name="press",
            name="edition",
        ),
        # With a default, so that this can be undone.
        migrations.AlterField(
            "publication", "edition", models.BigIntegerField(db_index=True, default=0)
        ),
        migrations.RemoveField(
            model_name="publication",
            name="edition",
        ),
        migrations.AddField(
            model_name="publication",
            name="first_url",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="site",
            name="url",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                condition=models.Q(("noticed_at__isnull", False)),
                fields=["noticed_at", "article", "status"],
                name="notices_by_date",
            ),
        ),
        migrations.AddField(
            model_name="publicationevent",
            name="decision",
            field=models.ForeignKey(
                db_index=False,
                help_text="The one in force.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="editorial.decision",
            ),
        ),
        migrations.AddField(
            model_name="publicationevent",
            name="publication",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="editorial.publication",
            ),
        ),
        migrations.AddIndex(
            model_name="publicationevent",
            index=models.Index(
                fields=["publication", "number"], name="editorial_p_publica_14f558_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="publicationevent",
            index=models.Index(fields=["kind", "number"], name="editorial_p_kind_97098e_idx"),
        ),
    ]
