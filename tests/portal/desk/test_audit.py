from datetime import UTC, datetime

import pytest

from editorial.decisions import verbs
from editorial.models import Article, AuditEntry
from editorial.search import staff
from portal.desk.lists import audit_log
from tests.feeds import stored, sync
from tests.newsroom import decide, published
from tests.portal.desk.pages import text


def lines(desk, **filters):
    return desk.get("/desk/audit/", filters).context["rows"]


@pytest.mark.parametrize("few", [0, 2000], ids=["common words", "rare words"])
def test_the_log_finds_editors_publishers_and_changes(desk, editor, feed, monkeypatch, few):
    monkeypatch.setattr(staff, "FEW", few)
    story = feed.newsroom.publish(title="Okafor wins")
    sync()
    decide(verbs.hold, stored(story), editor, note="Libel risk")
    published(editor)

    def found(**filters):
        return [(line.who, line.what) for line in lines(desk, **filters)]

    hold, approval = ("editor", "Held"), ("The publisher (wire)", "Approved for publication")
    assert found(q="okafor") == found(q=story.id) == [hold, approval]
    assert found(q="libel") == found(q="EDITOR held") == [hold]
    assert found(kind="publishers") == found(q=stored(story).ruling.reference) == [approval]
    assert found(kind="editors") == [("editor", "Approved for publication"), hold]
    assert [line.subject for line in lines(desk, kind="changes", q="wire")] == ["wire"]
    assert found(to="2001-01-01") == []
    assert feed.key not in text(desk.get("/desk/audit/"))


def test_paging_gives_every_line_once_though_their_times_are_equal(desk, feed, monkeypatch):
    monkeypatch.setattr(audit_log, "PAGE_SIZE", 2)
    at = datetime(2025, 3, 1, tzinfo=UTC)
    for number in range(5):
        feed.newsroom.publish(at=at)
        AuditEntry.objects.create(at=at, actor="admin", action="Changed", subject=str(number))
    sync()
    seen, filters = [], {"to": "2025-03-01"}
    while True:
        context = desk.get("/desk/audit/", filters).context
        seen += [line.subject for line in context["rows"]]
        if not context["older"]:
            break
        filters["before"] = context["older"]
    assert len(seen) == len(set(seen)) == 10


def test_decisions_of_an_unfinished_snapshot_are_not_listed(desk, feed):
    feed.newsroom.publish()
    sync()
    Article.objects.update(state="staged")
    assert lines(desk, kind="publishers") == []
