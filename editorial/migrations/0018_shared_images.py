from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("editorial", "0017_past_pictures")]

    operations = [
        migrations.RemoveField("image", "article"),
        migrations.AlterField("image", "digest", models.CharField(max_length=64, unique=True)),
    ]
