"""The contract's own examples, byte for byte, through the real client."""

import json

from editorial.roles import OPERATOR
from ingest.kinds.sources import verbs
from ingest.kinds.sources.verbs import SourceChange


def test_the_examples_pass_through_the_client(examples, service, feed):
    added, removed, source = (
        (examples / "sources" / f"{name}.json").read_bytes()
        for name in ("add-site-ok", "remove-source-ok", "source-object")
    )
    site, new = json.loads(source), json.loads(added)["data"]

    service.fail(200, added)
    verbs.add(connection=feed, address=new["identity"]["domain"], by=OPERATOR)
    stored = feed.sources.get()
    assert (stored.key, stored.name, stored.enabled) == (new["id"], new["identity"]["domain"], True)
    assert stored.added_at.isoformat() == new["addedAt"].replace(".000Z", "+00:00")

    service.fail(200, b'{"success": true, "data": [%s]}' % source)
    verbs.list_sources(connection=feed, by=OPERATOR)
    assert feed.sources.get().name == site["identity"]["domain"] != stored.name

    service.fail(200, removed)
    outcome = verbs.change(
        connection=feed, change=SourceChange.REMOVE, keys=[site["id"]], by=OPERATOR
    )
    assert (outcome.changed, feed.sources.count()) == ([site["identity"]["domain"]], 0)
    assert len(service.requests) == 3
