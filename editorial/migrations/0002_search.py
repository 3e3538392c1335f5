from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

STATEMENTS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE editorial_search USING fts5(words, tokenize=ascii, columnsize=0)"
    ],
    "postgresql": [
        "CREATE TABLE editorial_search (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
        "CREATE INDEX editorial_search_words ON editorial_search USING gin (words)",
    ],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute("DROP TABLE editorial_search")


class Migration(migrations.Migration):
    dependencies = [("editorial", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
