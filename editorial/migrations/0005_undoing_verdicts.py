from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("editorial", "0004_past_events")]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("publish", "Approved for publication"),
                    ("private", "Kept private"),
                    ("reject", "Rejected"),
                    ("hold", "Held"),
                    ("lift", "Hold lifted"),
                    ("cancel", "Schedule cancelled"),
                    ("revoke", "Approval taken back"),
                    ("withdraw", "Withdrawn"),
                    ("reinstate", "Reinstated"),
                    ("keep", "Kept the words first seen"),
                    ("erase", "Erased"),
                ],
                max_length=9,
            ),
        )
    ]
