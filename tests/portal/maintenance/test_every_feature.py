from editorial.decisions import verbs
from editorial.models import Publication, Rendition
from portal.maintenance import verify
from tests.every_feature import marked_articles, tables_with_the_mark
from tests.newsroom import decide
from tests.portal.maintenance.test_backups import tables
from tests.processes import KEY

NEWSROOM = """
from django.contrib.auth.models import User
from tests.every_feature import marked_articles
marked_articles(*map(User.objects.create_superuser, ["chief", "deputy"]))
"""


def test_an_erasure_leaves_no_word_or_pixel_in_any_table(transactional_db, admin, editor):
    articles = marked_articles(admin, editor)
    assert len(tables_with_the_mark()) >= 14
    for article in articles:
        decide(verbs.erase, article, admin)
    assert tables_with_the_mark() == []
    shared = Publication.objects.public().get().manuscript.image_id
    assert set(Rendition.objects.values_list("image", flat=True)) == {shared}
    assert list(verify.differences()) == []


def test_a_backup_restores_what_every_feature_stored(new_node, node, tmp_path):
    original = new_node(PORTAL_SECRET_KEY=KEY)
    original.python(NEWSROOM)
    original.run("backup", archive := tmp_path / "backup.zip")
    node.settings["PORTAL_SECRET_KEY"] = KEY
    node.run("restore", archive)
    node.run("backup", again := tmp_path / "again.zip")
    assert tables(again) == tables(archive)
    node.run("verify")
