from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0003_options_from_columns"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="connection",
            name="organization",
        ),
        migrations.RemoveField(
            model_name="connection",
            name="feed",
        ),
        migrations.RemoveField(
            model_name="connection",
            name="feed_type",
        ),
        migrations.RemoveField(
            model_name="connection",
            name="auth_header",
        ),
        migrations.RemoveField(
            model_name="connection",
            name="batch",
        ),
        migrations.RemoveField(
            model_name="connection",
            name="rule",
        ),
    ]
