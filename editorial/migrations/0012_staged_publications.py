from django.db import migrations, models

STATUSES = ["staged", "public", "unavailable", "withdrawn", "erased"]
RENAME = "UPDATE editorial_publication SET status = '{}' WHERE status = '{}'"


class Migration(migrations.Migration):
    dependencies = [("editorial", "0011_declared_columns")]
    operations = [
        migrations.RemoveConstraint("publication", "words_only_while_public"),
        migrations.AlterField(
            "publication",
            "status",
            models.CharField(max_length=11, choices=[(each, each.title()) for each in STATUSES]),
        ),
        migrations.RunSQL(RENAME.format("staged", "proof"), RENAME.format("proof", "staged")),
        migrations.AddConstraint(
            "publication",
            models.CheckConstraint(
                condition=models.Q(status__in=["public", "staged"])
                | models.Q(manuscript__isnull=True),
                name="words_only_while_public",
            ),
        ),
    ]
