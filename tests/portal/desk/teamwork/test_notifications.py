from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.db import transaction
from django.utils import timezone

from editorial.decisions import imports, slug_and_date, verbs
from editorial.manuscripts.submissions import Submission
from editorial.manuscripts.words import Words
from editorial.models import Article
from editorial.publishing import publications
from editorial.teamwork import assignments
from editorial.teamwork.models import Notification
from tests.equipment import free_port
from tests.feeds import stored, sync
from tests.newsroom import decide, write
from tests.portal.desk.pages import text
from tests.portal.desk.teamwork.helpers import heard, tick

PAGE = "/desk/notifications/"


class Postbox:
    """A real mail server, which can refuse everything or some addresses."""

    def __init__(self):
        self.messages, self.refused, self.down = [], set(), False

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        envelope.mail_from = None if self.down else address
        return "421 Try later" if self.down else "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.messages.append((*envelope.rcpt_tos, envelope.content.decode()))
        return "250 OK"

    def to(self, person):
        return [message for address, message in self.messages if address == person.email]


@pytest.fixture
def postbox(settings):
    port = free_port()
    server = Controller(Postbox(), hostname="127.0.0.1", port=port, ready_timeout=60)
    server.start()
    settings.PORTAL_SENDS_MAIL = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    yield server.handler
    server.stop()


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(**span):
        then = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: then)

    return move_the_clock


def test_mail_waits_for_the_worker_and_has_a_link_but_no_words(postbox, writer, editor):
    story = write("Zanzibar", author=writer)
    decide(verbs.request_changes, story, editor, note="Zanzibar is wrong.")
    assert not postbox.messages
    tick()
    tick()
    for person in writer, editor:
        [message] = postbox.to(person)
        assert f"http://testserver/desk/articles/{story.key}/" in message
        assert "zanzibar" not in message.lower()


def test_nothing_is_told_of_what_did_not_commit(postbox, writer, editor):
    with transaction.atomic():
        write(author=writer)
        transaction.set_rollback(True)
    tick()
    assert (heard(editor), postbox.messages) == ([], [])


@pytest.mark.parametrize("minutes", [1, -600])
def test_mail_is_tried_again_after_a_wait_even_if_the_clock_goes_back(
    postbox, story, editor, desk, wait, minutes
):
    postbox.down = True
    tick()
    postbox.down = False
    tick()
    assert not postbox.messages
    assert "has not taken its mail yet" in text(desk.get(PAGE))
    wait(minutes=minutes)
    tick()
    assert len(postbox.to(editor)) == 1


def test_one_bad_address_holds_up_nobody_else(postbox, writer, editor, admin):
    postbox.refused = {admin.email}
    write(author=writer)
    tick()
    assert [address for address, _ in postbox.messages] == [editor.email]


def test_each_person_chooses_their_mail_and_keeps_their_list(postbox, desk, writer, editor, admin):
    desk.post(f"{PAGE}mail/", {"reason": ["mentioned"]})
    write(author=writer)
    tick()
    assert [address for address, _ in postbox.messages] == [admin.email]
    assert "New writer handed in a story: Harbour reopens" in text(desk.get(PAGE))


def test_someone_who_has_left_is_mailed_nothing(postbox, story, editor):
    editor.groups.clear()
    tick()
    assert not postbox.messages


def test_with_no_mail_set_up_none_is_queued(story, desk):
    assert Notification.objects.get().mail_at is None
    assert "This portal sends no mail" in text(desk.get(PAGE))


def test_opening_the_story_reads_it_and_marking_all_spares_what_came_since(desk, story, writer):
    assert "Notifications, 1 unread" in desk.get("/desk/").text
    assert "1 unread" not in desk.review(story).text
    write("Second", author=writer)
    last = desk.get(PAGE).context["rows"][0].pk
    write("Third", author=writer)
    assert "Notifications, 1 unread" in desk.post(f"{PAGE}read/", {"last": last}, follow=True).text


def test_nobody_opens_anothers_notification(writers_desk, story):
    assert writers_desk.get(f"{PAGE}{Notification.objects.get().pk}/").status_code == 404


def test_saving_again_while_it_waits_tells_the_editors_nothing_more(desk, story, writer, editor):
    desk.review(story)
    write("Better", article=story, author=writer)
    assert heard(editor) == ["writer handed in a story"]


def test_a_writer_hears_of_publication_when_it_happens(story, writer, editor, wait):
    decide(verbs.publish, story, editor, at=timezone.now() + timedelta(hours=1))
    tick()
    assert heard(writer) == []
    wait(hours=2)
    publications.carry_out_due()
    decide(verbs.publish, story, editor, note="The date was wrong.")
    decide(verbs.withdraw, story, editor, note="All wrong.")
    tick()
    wait(hours=1)
    decide(verbs.withdraw, story, editor, note="All of it was wrong.")
    tick()
    did = ["published", "published a correction to", "withdrew"]
    assert heard(writer) == [f"editor {each} your story" for each in did]


def test_a_new_slug_or_date_is_not_announced_as_new_words(story, writer, editor, admin):
    decide(verbs.publish, story, editor)
    slug_and_date.change_slug(article=story, editor=admin, slug="moved")
    slug_and_date.set_true_date(article=story, editor=admin, at=timezone.now() - timedelta(1))
    tick()
    assert heard(writer) == ["editor published your story"]
    decide(verbs.publish, write("Reworded", article=story), admin)
    tick()
    assert heard(writer)[1:] == ["admin published new words for your story"]


def test_a_publishers_withdrawal_reaches_the_editors_and_whoever_has_the_article(
    feed, writer, editor
):
    report = feed.newsroom.publish()
    sync()
    tick()
    assignments.assign(article=stored(report), person=writer, editor=editor)
    feed.newsroom.retract(report.id)
    sync()
    tick()
    assert heard(editor) == heard(writer)[1:] == ["An article was withdrawn by its publisher"]


def test_a_snapshot_sends_nothing_and_a_flood_of_withdrawals_one_message_at_a_time(
    postbox, feed, editor, wait
):
    reports = [feed.newsroom.publish() for _ in range(30)]
    sync()
    tick()
    assert (heard(editor), postbox.messages) == ([], [])
    for batch in reports[:20], reports[20:29], reports[29:]:
        for report in batch:
            feed.newsroom.retract(report.id)
        sync()
        tick()
    [message] = postbox.to(editor)
    assert "20 articles were withdrawn by their publishers" in message
    wait(minutes=16)
    tick()
    assert (len(heard(editor)), len(postbox.to(editor))) == (3, 2)


def test_a_site_import_tells_nobody_story_by_story(writer, editor, admin):
    words = [Submission(Words(title=f"Post {number}"), author=writer) for number in range(3)]
    arrivals = [imports.Arrival(Article(), each, approved=True) for each in words]
    imports.take_in(arrivals=arrivals, system="WordPress", editor=editor)
    tick()
    assert not Notification.objects.exists()
