"""A decision that arrives after its sign-in has expired decides nothing and loses nothing."""

import pytest
from django.contrib.sessions.models import Session

from editorial.decisions import verbs
from editorial.decisions.rules import DecisionRules
from editorial.models import Decision
from portal.desk.writing.models import Unsaved
from tests.conftest import PASSWORD
from tests.newsroom import published, write
from tests.portal.desk.pages import address
from tests.portal.desk.writing.test_page import Form, open_as

NOTE = "The <harbour> figures\nare in doubt."


def sent_too_late(form, user, **typed):
    before = Decision.objects.count()
    Session.objects.all().delete()
    sign_in = form.send(**typed)
    assert "What you typed is kept" in sign_in.text
    back = sign_in.send(login=user.username, password=PASSWORD)
    assert Decision.objects.count() == before
    return back


def ask(user, article, name):
    return open_as(user, address(article, f"{name}/?digest={article.latest.digest}"))


def ask_in_bulk(user, articles):
    desk = open_as(user, "/desk/write/")
    picked = [
        f"{article.key}:{article.latest.digest}:{DecisionRules(article).seen}"
        for article in articles
    ]
    sent = {"csrfmiddlewaretoken": desk.fields["csrfmiddlewaretoken"], "article": picked}
    return Form(desk.response.client.post("/desk/bulk/", sent | {"verb": "hold"})), picked


@pytest.mark.parametrize("name", ["hold", "withdraw"])
def test_a_note_outlasts_an_expired_sign_in(editor, name):
    back = sent_too_late(ask(editor, published(editor), name), editor, note=NOTE)
    assert "Nothing has been decided yet" in back.text
    back.send()
    assert Decision.objects.latest("pk").note == NOTE
    assert not Unsaved.objects.exists()


def test_a_kept_note_still_names_the_words_that_were_read(editor):
    form = ask(editor, write(), "reject")
    back = sent_too_late(form, editor, note=NOTE, digest="0" * 64)
    assert "The words have changed since you read them" in back.text
    assert "are in doubt" in back.text


def test_consent_to_an_erasure_is_given_afresh(admin):
    back = sent_too_late(ask(admin, write(), "erase"), admin, reason="Order 7", understood="on")
    assert back.fields["reason"] == "Order 7"
    assert "understood" not in back.fields


def test_a_note_for_many_articles_outlasts_an_expired_sign_in(editor):
    form, picked = ask_in_bulk(editor, [write(), write()])
    back = sent_too_late(form, editor, note=NOTE, article=picked, confirmed="")
    assert all(pick in back.text for pick in picked)
    back.send(article=picked, confirmed="")
    assert [decision.note for decision in Decision.objects.all()] == [NOTE, NOTE]
    assert not Unsaved.objects.exists()


def test_an_erasure_takes_kept_notes_with_it(admin):
    article = write()
    sent_too_late(ask(admin, article, "hold"), admin, note=NOTE)
    sent_too_late(ask_in_bulk(admin, [article])[0], admin, note=NOTE, confirmed="")
    assert Unsaved.objects.count() == 2
    verbs.erase(article=article, digest=article.latest.digest, editor=admin, reason="Order 7")
    assert not Unsaved.objects.exists()
