import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editorial.models import Article
from ingest.kinds.contentfeed import step2_parse
from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.models import Alert
from tests.feeds import public_ids, stored, sync

SOURCE = {"provider": "api-tennis", "event_key": "12", "revision": 1}
FICTION = {"license_id": "synthetic-demo-only", "attribution_text": "Invented"}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"version": True}, "version"),
        ({"version": 1.5}, "version"),
        ({"version": 10**30}, "version"),
        ({"title": None}, "title"),
        ({"body_text": "x" * 1_000_001}, "body_text"),
        ({"status": "draft"}, '`status` must be "published" or "retracted".'),
        ({"language": "en US"}, "`language` must be a language tag, such as en or pt-BR."),
        ({"published_at": "yesterday"}, "`published_at` must be a time with its zone"),
        ({"rights": {"license_id": "x"}}, "`rights.attribution_text` is missing."),
        (
            {"entity_refs": {"competition": None, "athletes": [{"id": "", "name": "A"}]}},
            "`entity_refs.athletes[0].id` must be one line of 1 to 200 characters.",
        ),
        ({"updated_at": "2026-09-07T10:00:00"}, "updated_at"),
        ({"updated_at": "0001-01-01T00:00:00+10:00"}, "updated_at"),
        ({"publisher_delivery": None}, "publisher_delivery"),
        ({"source": None}, "source"),
        ({"source": SOURCE | {"capture_hash": "a"}}, "source"),
        ({"source": SOURCE | {"event_key": "١٢"}}, "event_key"),
        ({"source": SOURCE | {"revision": True}}, "revision"),
        ({"source": SOURCE | {"revision": 0}}, "revision"),
        ({"rights": FICTION}, "rights"),
        ({"synthetic": True}, "rights"),
        ({"synthetic": True, "rights": FICTION}, "source"),
    ],
)
def test_a_bad_article_holds_its_whole_page_and_is_named(feed, fields, named):
    stories = [feed.newsroom.publish() for _ in range(2)]
    feed.spoil(stories[1].id, **fields)
    assert not sync().caught_up
    cause = Alert.objects.open().get().cause
    assert stories[1].id in cause
    assert named in cause
    assert not Article.objects.exists()
    feed.mend()
    sync()
    assert public_ids() == {story.id for story in stories}


@pytest.mark.parametrize("field", ["organization_id", "feed_id"])
def test_an_article_meant_for_someone_else_is_refused(feed, field):
    story = feed.newsroom.publish()
    feed.spoil(
        story.id,
        publisher_delivery=msgspec.to_builtins(story.publisher_delivery)
        | {"feed_id": feed.feed, field: "other"},
    )
    assert field in sync().summary


@pytest.mark.parametrize("field", ["publication_decision_id", "public_at"])
def test_a_public_state_alone_is_no_approval(feed, field):
    story = feed.newsroom.publish()
    feed.spoil(
        story.id,
        publisher_delivery=msgspec.to_builtins(story.publisher_delivery)
        | {"feed_id": feed.feed, field: None},
    )
    assert sync().caught_up
    assert stored(story).state == "private"


def test_a_new_field_is_neither_a_fault_nor_a_conflict(feed):
    story = feed.newsroom.publish()
    sync()
    feed.spoil(story.id, weather={"wind": 4})
    feed.newsroom.replay(story)
    assert sync().caught_up
    assert public_ids() == {story.id}


@pytest.mark.parametrize(
    "fields",
    [
        {"athlete_countries": ["LT", None]},
        {"athlete_ids": None, "competition_id": 7, "event_country": ""},
        {"event_id": "\x00", "sport": {"name": "tennis"}, "type": 10**30},
    ],
)
def test_a_field_that_we_never_use_may_hold_anything(feed, fields):
    story = feed.newsroom.publish()
    feed.spoil(story.id, **fields)
    sync()
    feed.newsroom.replay(story)
    assert sync().caught_up
    assert public_ids() == {story.id}


def test_the_feed_s_text_stays_text(feed):
    story = feed.newsroom.publish(title="A\x00B\x1b", body_text="<script>&\r\n\r\nTwo\nlines")
    sync()
    manuscript = stored(story).latest
    assert manuscript.title == "AB"
    assert manuscript.body == "<p>&lt;script&gt;&amp;</p>\n<p>Two<br>\nlines</p>"
    assert manuscript.words.digest == manuscript.digest


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


SOUND = msgspec.json.encode({"action": "upsert", "article": FeedService().newsroom.publish()})
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@given(st.sampled_from(list(paths(json.loads(SOUND)))[1:]), JSON)
def test_a_mutated_item_is_read_or_refused_with_a_reason(path, value):
    item = inner = json.loads(SOUND)
    decision = item["article"]["publisher_delivery"]
    ours = decision["organization_id"], decision["feed_id"]
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    [read] = step2_parse.read([msgspec.Raw(json.dumps(item))], *ours)
    if isinstance(read, step2_parse.BadItem):
        assert read.cause.startswith(("Article ", "Item 1 "))
        assert not any(jargon in read.cause for jargon in ("regex", "^", "$", "Expected"))
    else:
        assert len(read.sent.digest) == 64
