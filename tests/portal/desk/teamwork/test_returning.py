from datetime import timedelta

import pytest
from django.utils import timezone

from editorial.decisions import verbs
from editorial.errors import Refused
from tests.feeds import stored, sync
from tests.newsroom import decide, published, write
from tests.portal.desk.pages import address, live_titles, text, titles
from tests.portal.desk.teamwork.helpers import heard


def test_a_returned_story_leaves_the_queue_and_its_writer_gets_the_note(
    desk, writers_desk, story, writer
):
    desk.decide(story, "request-changes", note="Name the harbour master.")
    assert (story.state, story.attention, story.draft) == ("returned", "", True)
    assert heard(writer) == ["editor asked for changes to your story"]
    assert titles(writers_desk.get("/desk/")) == ["Harbour reopens"]
    for page in "", "edit/":
        assert "Name the harbour master." in text(writers_desk.get(address(story, page)))


@pytest.mark.parametrize("title", ["Harbour reopens", "Harbour reopens today"])
def test_handing_in_again_needs_a_new_decision_even_with_the_same_words(
    desk, story, writer, editor, title
):
    desk.decide(story, "request-changes", note="Check the date.")
    write(title, article=story, author=writer)
    assert (story.state, story.attention) == ("review", "review")
    assert heard(editor) == ["writer handed in a story"] * 2
    assert "request-changes" in desk.offers(story)


def test_returning_an_edit_leaves_readers_the_approved_words(desk, writer, editor, reader):
    story = write("Edited", article=published(editor, author=writer), author=writer)
    desk.decide(story, "request-changes", note="Zanzibar is wrong.")
    assert (story.state, story.attention, live_titles()) == ("public", "", ["Harbour reopens"])
    assert story.publication.events.count() == 1
    for path in "/articles/harbour-reopens/", "/articles/harbour-reopens/record/", "/corrections/":
        assert "Zanzibar" not in reader.get(path).text


def test_it_needs_a_note_and_a_double_click_returns_it_once(desk, story, writer):
    page = desk.ask(story, "request-changes")
    assert desk.confirm(page, note=" ").status_code == 400
    assert [desk.confirm(page, note="Shorter.").status_code for _ in range(2)] == [200, 200]
    assert (story.decisions.count(), len(heard(writer))) == (1, 1)


@pytest.mark.parametrize("meanwhile", ["edited", "published", "held"])
def test_a_stale_page_returns_nothing_and_keeps_the_note(desk, story, writer, admin, meanwhile):
    page = desk.ask(story, "request-changes")
    if meanwhile == "edited":
        write("Newer", article=story, author=writer)
    else:
        decide(verbs.publish if meanwhile == "published" else verbs.hold, story, admin)
    refused = desk.confirm(page, note="Shorter, please.")
    assert refused.status_code == 409
    assert "Shorter, please." in refused.text
    assert not story.decisions.filter(verdict="return").exists()


def test_only_words_that_wait_and_have_a_writer_go_back(feed, story, editor):
    report = feed.newsroom.publish()
    sync()
    decide(verbs.publish, story, editor, at=timezone.now() + timedelta(hours=1))
    for article, why in (
        (story, "approved"),
        (stored(report), "publisher"),
        (write(author=editor), "Nobody else"),
    ):
        with pytest.raises(Refused, match=why):
            decide(verbs.request_changes, article, editor, note="Shorter.")
