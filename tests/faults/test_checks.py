"""The fault run's checks can fail."""

from types import SimpleNamespace

import pytest

from tests.faults.audit import Audit
from tests.faults.ledger import REDIS_DOWN, SITE_DOWN, Ledger, Outage, Visit


def visited(sent, received, status=200):
    """A ledger of one text, approved from 10 to 20, and one reply that held it."""
    ledger = Ledger()
    words = ledger.new_words(ledger.new_story())
    words.approved_at, words.ended_at = 10, 20
    ledger.visits.append(Visit(True, "/", sent, received, status, frozenset([words.mark])))
    return ledger


@pytest.mark.parametrize(
    ("sent", "received", "wrong"), [(8, 9, True), (9, 11, False), (19, 21, False), (21, 22, True)]
)
def test_words_are_wrong_only_wholly_outside_their_approval(sent, received, wrong):
    assert bool(list(visited(sent, received).wrong_words())) is wrong


@pytest.mark.parametrize(("down", "excused"), [(SITE_DOWN, True), (REDIS_DOWN, False)])
def test_only_the_sites_own_outage_excuses_a_failed_request(down, excused):
    ledger = visited(11, 12, status=503)
    ledger.outages.append(Outage(down, 10, 13))
    assert (not list(ledger.unexcused_failures())) is excused


def test_a_decision_that_is_not_stored_and_an_article_stored_twice_are_breaches():
    ledger = Ledger()
    ledger.new_story().id = "one"
    ledger.decisions += [("one", "publish", "abc"), ("one", "hold", "abc")]
    audit = Audit(SimpleNamespace(articles=lambda: [{"id": "one"}] * 2), None, ledger)
    audit._sql = lambda query: ledger.decisions[:1]
    assert list(audit.decisions()) == ["The decision to hold one is not stored."]
    assert list(audit.doubles()) == ["one is one article too many."]


@pytest.mark.parametrize(
    ("live", "state", "status", "breach"),
    [
        (True, "held", 404, None),
        (True, "public", 301, "was held, but is public"),
        (True, "held", 410, "answers 410"),
        (False, "private", 404, "not put to the test"),
    ],
)
def test_a_hold_counts_only_if_it_alone_keeps_a_story_off_the_site(live, state, status, breach):
    ledger = Ledger()
    story = ledger.new_story()
    story.id, story.held, story.live = "one", True, ledger.new_words(story) if live else None
    node = SimpleNamespace(articles=lambda: [{"id": "one", "state": state}])
    reader = SimpleNamespace(ask=lambda path: SimpleNamespace(status_code=status))
    found = list(Audit(node, reader, ledger).holds())
    assert [breach in line for line in found] == ([True] if breach else [])


@pytest.mark.parametrize(("sent", "wrong"), [(11, False), (13, True), (15.5, False), (17, False)])
def test_words_are_wrong_while_their_agency_keeps_them_back(sent, wrong):
    ledger = visited(sent, sent + 0.9)
    ledger.words["MARK1X"].gaps.append((12, 16))
    assert bool(list(ledger.wrong_words())) is wrong


def test_one_nodes_outage_excuses_no_failure_of_the_other():
    ledger = visited(11, 12, status=503)
    ledger.visits = [ledger.visits[0]._replace(port=port) for port in (1, 2)]
    ledger.outages.append(Outage(SITE_DOWN, 10, 13, port=1))
    assert len(list(ledger.unexcused_failures())) == 1


@pytest.mark.parametrize(("status", "breaches"), [(410, 0), (301, 2), (404, 2)])
def test_a_killed_story_and_a_withdrawn_ones_old_address_must_show_a_notice(status, breaches):
    ledger = Ledger()
    story = ledger.new_story()
    story.killed, story.old_path, story.stopped_at = True, "/old/", 0
    reader = SimpleNamespace(ask=lambda path: SimpleNamespace(status_code=status))
    audit = Audit(SimpleNamespace(articles=list), reader, ledger)
    assert len([*audit.kills(), *audit.old_addresses()]) == breaches
