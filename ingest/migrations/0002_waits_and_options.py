import datetime

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.RenameField(
            model_name="pace",
            old_name="moments",
            new_name="request_times",
        ),
        migrations.RenameModel(
            old_name="Pace",
            new_name="RateLimit",
        ),
        migrations.RenameField(
            model_name="connection",
            old_name="token_check",
            new_name="secret_fingerprint",
        ),
        migrations.AlterField(
            model_name="connection",
            name="kind",
            field=models.CharField(max_length=50),
        ),
        migrations.AlterField(
            model_name="connection",
            name="url",
            field=models.CharField(max_length=500, verbose_name="URL"),
        ),
        migrations.AlterField(
            model_name="connection",
            name="secret_issued_at",
            field=models.DateTimeField(blank=True),
        ),
        migrations.AlterField(
            model_name="connection",
            name="every",
            field=models.FloatField(blank=True),
        ),
        migrations.AddField(
            model_name="connection",
            name="poll_delay",
            field=models.DurationField(default=datetime.timedelta(0), editable=False),
        ),
        migrations.AddField(
            model_name="connection",
            name="rate_limited",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="connection",
            name="wait_length",
            field=models.DurationField(default=datetime.timedelta(seconds=900), editable=False),
        ),
        migrations.AddField(
            model_name="connection",
            name="untested",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="connection",
            name="options",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="connection",
            name="sealed_url",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AlterField(
            model_name="alert",
            name="connection",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="alerts",
                to="ingest.connection",
            ),
        ),
    ]
