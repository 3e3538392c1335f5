"""SQLite drops these triggers if a later migration rebuilds the table. That one must add them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ADD = "INSERT INTO wire_search (rowid, terms) VALUES (new.id, new.terms);"
REMOVE = "INSERT INTO wire_search (wire_search, rowid, terms) VALUES ('delete', old.id, old.terms);"
TRIGGERS = {
    "wire_search_insert": f"AFTER INSERT ON wire_item BEGIN {ADD} END",
    "wire_search_delete": f"AFTER DELETE ON wire_item BEGIN {REMOVE} END",
    "wire_search_update": f"AFTER UPDATE OF terms ON wire_item BEGIN {REMOVE} {ADD} END",
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "CREATE INDEX wire_search ON wire_item USING gin (string_to_array(terms, ' '))"
        )
        return
    editor.execute(
        "CREATE VIRTUAL TABLE wire_search USING fts5"
        "(terms, content=wire_item, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)"
    )
    editor.execute("INSERT INTO wire_search (wire_search) VALUES ('rebuild')")
    for name, definition in TRIGGERS.items():
        editor.execute(f"CREATE TRIGGER {name} {definition}")


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP INDEX wire_search")
        return
    for name in TRIGGERS:
        editor.execute(f"DROP TRIGGER {name}")
    editor.execute("DROP TABLE wire_search")


class Migration(migrations.Migration):
    dependencies = [("wire", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
