import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("contentfeed", "0004_sections_by_sport"),
        ("editorial", "0028_quicker_writes"),
        ("ingest", "0004_options"),
    ]

    operations = [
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
    ]
