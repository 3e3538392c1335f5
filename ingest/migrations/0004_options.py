from typing import Any

from django.db import migrations, models

OPTIONS = {
    "contentfeed": ("organization", "feed"),
    "tokens": ("batch", "rule"),
    "sources": ("feed_type", "feed", "auth_header"),
}


def to_json(apps: Any, schema_editor: Any) -> None:
    for connection in apps.get_model("ingest", "Connection").objects.all():
        names = OPTIONS.get(connection.kind, ())
        connection.options = {name: getattr(connection, name) for name in names}
        connection.save(update_fields=["options"])


def to_columns(apps: Any, schema_editor: Any) -> None:
    connections = apps.get_model("ingest", "Connection").objects
    for connection in connections.filter(kind__in=OPTIONS):
        connections.filter(pk=connection.pk).update(**connection.options)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0003_untested")]

    operations = [
        migrations.AddField("connection", "options", models.JSONField(blank=True, default=dict)),
        migrations.RunPython(to_json, to_columns),
        *(
            migrations.RemoveField("connection", name)
            for name in ("organization", "feed", "feed_type", "auth_header", "batch", "rule")
        ),
        migrations.AlterField("connection", "kind", models.CharField(max_length=50)),
        migrations.AlterField("connection", "url", models.CharField("URL", max_length=500)),
        migrations.AlterField("connection", "secret_issued_at", models.DateTimeField(blank=True)),
        migrations.AlterField("connection", "every", models.FloatField(blank=True)),
        migrations.RenameField("connection", "token_check", "secret_fingerprint"),
        migrations.RenameModel("Pace", "RateLimit"),
        migrations.RenameField("ratelimit", "moments", "request_times"),
    ]
