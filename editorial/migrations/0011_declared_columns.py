from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("editorial", "0010_audit_codes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="manuscript",
            name="image_alt",
            field=models.TextField(blank=True, verbose_name="Image description"),
        ),
        migrations.AlterField(
            model_name="manuscript",
            name="title",
            field=models.TextField(blank=True),
        ),
    ]
