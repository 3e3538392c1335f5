"""The status "proof" becomes "staged", and each publication gets a copy of its article's source."""

from django.db import migrations

RENAME = "UPDATE editorial_publication SET status = '{}' WHERE status = '{}'"
COPY = """
    UPDATE editorial_publication SET source =
    (SELECT source FROM editorial_article WHERE id = editorial_publication.article_id)
"""


class Migration(migrations.Migration):
    dependencies = [("editorial", "0008_past_pictures")]
    operations = [
        migrations.RunSQL(RENAME.format("staged", "proof"), RENAME.format("proof", "staged")),
        migrations.RunSQL(COPY, migrations.RunSQL.noop),
    ]
