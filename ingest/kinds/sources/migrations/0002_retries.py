from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0001_initial"),
    ]

    operations = [
        migrations.RenameModel(
            old_name="Listing",
            new_name="SourceFeed",
        ),
        migrations.AddField(
            model_name="sourcefeed",
            name="changes_not_before",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="checked_again",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="importrow",
            name="fate",
            field=models.CharField(
                choices=[
                    ("waiting", "To add"),
                    ("added", "Added"),
                    ("already", "Already there"),
                    ("repeated", "Repeated"),
                    ("refused", "Refused"),
                    ("failed", "Failed"),
                ],
                default="waiting",
                max_length=8,
            ),
        ),
    ]
