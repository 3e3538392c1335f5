from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editorial.gate import Facts, Ruling, derive
from editorial.vocabulary import State, Verdict

START = datetime(2030, 1, 1, tzinfo=UTC)
STEPS = st.lists(
    st.tuples(
        st.sampled_from([v for v in Verdict if v not in (Verdict.PRIVATE, Verdict.ERASE)]),
        st.integers(1, 3),  # The manuscript.
        st.sampled_from([0, 0, 2.5]),  # How many hours ahead an approval is scheduled.
    ),
    max_size=12,
)


def history(steps, publisher=None):
    """One decision an hour, each followed by the gate."""
    decisions, record = [], ()
    for hour, (verdict, manuscript, ahead) in enumerate(steps):
        now = START + timedelta(hours=hour)
        at = now + timedelta(hours=ahead) if ahead and verdict == Verdict.PUBLISH else None
        decisions.append(Ruling(hour + 1, verdict, manuscript, f"d{manuscript}", now, at, note="N"))
        facts = Facts(latest=manuscript, publisher=publisher, editors=tuple(decisions))
        outcome = derive(facts, record, now)
        yield facts, now, record, outcome
        record = outcome.record


def last(decisions, *verdicts):
    return next((d.verdict for d in reversed(decisions) if d.verdict in verdicts), None)


@settings(max_examples=300)
@given(STEPS)
def test_only_words_that_a_decision_in_force_names_are_shown(steps):
    for facts, now, _, outcome in history(steps):
        assert (outcome.state == State.PUBLIC) == bool(outcome.manuscript)
        if outcome.manuscript:
            approvals = [d for d in facts.editors if d.verdict in ("publish", "reinstate")]
            assert outcome.manuscript in {d.manuscript for d in approvals if d.in_force(now)}
            assert last(facts.editors, "hold", "lift") != "hold"
            assert last(facts.editors, "withdraw", "reinstate") != "withdraw"
            assert outcome.record[-1].digest == f"d{outcome.manuscript}"


@settings(max_examples=300)
@given(STEPS, st.sampled_from([None, Ruling(0, Verdict.PUBLISH, 1, "d1", START, START, "ref")]))
def test_deriving_again_changes_nothing_and_the_record_runs_forward(steps, publisher):
    for facts, now, before, outcome in history(steps, publisher):
        assert derive(facts, outcome.record, now) == outcome
        dates = [entry.at for entry in outcome.record]
        assert dates == sorted(dates)
        assert dates[: len(before)] == [entry.at for entry in before]


@given(STEPS, st.sampled_from([Verdict.PRIVATE, Verdict.WITHDRAW]))
def test_no_editor_can_show_what_the_publisher_has_not_approved(steps, verdict):
    for *_, outcome in history(steps, Ruling(0, verdict, 1, "d1", START)):
        assert (outcome.manuscript, outcome.record) == (None, ())


@pytest.mark.parametrize(
    ("decided", "state", "shown"),
    [
        ("hold:1 publish:1 publish:2 reject:2 lift:2", State.REJECTED, None),
        ("hold:1 publish:1 reject:2", State.HELD, None),
        ("publish:1 withdraw:1 reinstate:2", State.PUBLIC, 2),
    ],
)
def test_histories_stored_by_the_first_release_keep_their_meaning(decided, state, shown):
    steps = [(step[:-2], int(step[-1]), 0) for step in decided.split()]
    *_, (_, _, _, outcome) = history(steps)
    assert (outcome.state, outcome.manuscript) == (state, shown)
