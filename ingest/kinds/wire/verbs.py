"""What staff do to an item in the Wires tab."""

from django.contrib.auth.models import User

from editorial.database.locks import publication_lock
from editorial.errors import Refused, StaleDigest
from editorial.models import Article
from editorial.roles import Can, require
from ingest.kinds.wire import articles
from ingest.kinds.wire.models import Item
from ingest.kinds.wire.versions import Status


def take(
    *, key: str, digest: str, by: User, draft: bool = False, to_erase: bool = False
) -> Article:
    """Make the item an article, which is kept for good. That approves nothing."""
    require(by, Can.ERASE if to_erase else Can.DRAFT)
    with publication_lock():
        item = Item.objects.filter(key=key, listed=True).first()
        if not item:
            raise Refused("This item has been dropped.")
        if item.article:
            return item.article
        if item.fault:
            raise Refused(f"This item is unreadable. {item.fault}")
        if item.status == Status.KILLED and not to_erase:
            raise Refused("Its agency has killed this item.")
        if digest != item.digest:
            raise StaleDigest("That digest is stale: the words have changed since they were read.")
        return articles.create(item, draft=draft)
