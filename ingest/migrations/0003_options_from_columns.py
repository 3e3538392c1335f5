"""What only some kinds of connection need moves from columns into `options`."""

from typing import Any

from django.db import migrations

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
    dependencies = [("ingest", "0002_waits_and_options")]
    operations = [migrations.RunPython(to_json, to_columns)]
