from django.db import migrations, models

from editorial import origins


class Migration(migrations.Migration):
    dependencies = [("editorial", "0012_staged_publications")]
    operations = [
        migrations.AlterField(
            "article",
            "origin",
            models.CharField(choices=origins.choices, default="own", max_length=20),
        )
    ]
