import pytest

from editorial.models import Article
from portal.desk.lists.paging import KeyPaginator


@pytest.mark.parametrize("total", [0, 1, 6, 7, 10])
def test_pages_hold_every_row_once_and_in_order_from_whichever_end_they_are_read(db, total):
    made = [Article.objects.create().pk for _ in range(total)]
    paginator = KeyPaginator(Article.objects.order_by("-pk"), 3, list, None)
    assert [key for page in paginator for key in page] == made[::-1]
