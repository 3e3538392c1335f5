"""In 0.1.0 each article had its own copy of an image."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.stored.test_stored import SETTINGS

RELEASE = Path(__file__).parent / "0.1.0"
COPY_TO_OTHER_ARTICLES = """
DROP TRIGGER editorial_manuscript_no_update;
INSERT INTO editorial_image (article_id, digest, width, height, widths)
  SELECT (SELECT min(id) FROM editorial_article WHERE state = wanted), digest, width, height, widths
  FROM editorial_image, (SELECT 'erased' AS wanted UNION SELECT 'withdrawn');
INSERT INTO editorial_rendition (image_id, width, data)
  SELECT i.id, r.width, data FROM editorial_rendition r, editorial_image i
  JOIN editorial_article a ON a.id = i.article_id WHERE state = 'withdrawn';
UPDATE editorial_manuscript SET image_id = (
  SELECT id FROM editorial_image WHERE article_id = editorial_manuscript.article_id
) WHERE erased;
"""
ADDRESS = """
SELECT '/images/' || key || '/' || digest || '/64.webp', data FROM editorial_rendition r
JOIN editorial_image i ON i.id = image_id JOIN editorial_article a ON a.id = article_id
"""
LIBRARY = """
from editorial.models import LibraryEntry, Rendition
entry = LibraryEntry.objects.get()
print(entry.alt, Rendition.objects.count(), sorted(u.article.state for u in entry.image.uses.all()))
"""


def test_the_copies_become_one_picture_which_keeps_its_address(embedded_node):
    embedded_node.settings |= SETTINGS
    embedded_node.data.mkdir()
    file = embedded_node.data / "portal.sqlite3"
    file.write_bytes(lzma.decompress((RELEASE / "portal.sqlite3.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        [(address, data)] = database.execute(ADDRESS)
        database.executescript(COPY_TO_OTHER_ARTICLES)
        assert database.execute("SELECT count(*) FROM editorial_image").fetchone() == (3,)
    assert embedded_node.serve("--only", "web").get(address).content == data
    assert embedded_node.python(LIBRARY) == "Blue 1 ['public', 'withdrawn']"
