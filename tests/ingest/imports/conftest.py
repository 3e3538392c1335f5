import pytest

from editorial.models import Article
from tests.ingest.imports.exports import bring_in


@pytest.fixture
def one(editor):
    """Imports an export, and returns post 1's manuscript with what the report says of it."""

    def imported(export, **options):
        outcome = bring_in(editor, export, **options)
        return Article.objects.get(upstream_id="1").latest, outcome.notes.get("1", "")

    return imported
