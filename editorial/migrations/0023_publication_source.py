from django.db import migrations, models

COPY = """
    UPDATE editorial_publication SET source =
    (SELECT source FROM editorial_article WHERE id = editorial_publication.article_id)
"""


class Migration(migrations.Migration):
    dependencies = [("editorial", "0022_filed_pictures")]
    operations = [
        migrations.AddField("publication", "source", models.CharField(blank=True, max_length=100)),
        migrations.RunSQL(COPY, migrations.RunSQL.noop),
        migrations.AddIndex(
            "publication",
            models.Index(
                fields=["status", "kind", "source", "published_at", "article", "synthetic"],
                name="stories_by_source",
            ),
        ),
    ]
