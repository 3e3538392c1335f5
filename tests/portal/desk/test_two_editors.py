"""A decision names the state that its editor saw, and the same form twice is one decision."""

import pytest
from playwright.sync_api import expect

from editorial.decisions import verbs
from editorial.models import Article, Decision
from tests.browsing import assert_accessible
from tests.feeds import stored, sync
from tests.newsroom import decide, published, write
from tests.portal.desk.demo import press
from tests.portal.desk.pages import Desk, address, live_titles, rows, text

TYPED = {
    "note": "Mine.",
    "day": "2097-07-01",
    "time": "09:00",
    "reason": "Order",
    "understood": "on",
}
# What leads up to each action's being offered.
LEAD_UP = {
    "publish": "",
    "schedule": "",
    "reject": "schedule edit",
    "cancel": "schedule",
    "correct": "publish edit",
    "hold": "publish",
    "lift": "publish hold",
    "withdraw": "publish",
    "reword": "publish withdraw",
    "reinstate": "publish withdraw edit",
    "republish": "publish withdraw edit",
    "erase": "publish",
}


def after(desk, steps, article=None):
    article = article or write()
    for step in steps.split():
        if step == "edit":
            write("Harbour closes", article=article)
        else:
            assert desk.decide(article, step, **TYPED | {"note": f"Why I {step}."}).redirect_chain
    return article


@pytest.mark.parametrize(
    ("before", "mine", "theirs", "news", "may_go_on"),
    [
        ("", "publish", "reject", "Rejected , manuscript 1 Why I reject. admin", True),
        ("publish edit", "publish", "schedule", "Why I schedule. admin", True),
        ("publish withdraw", "reword", "reinstate", "Reinstated", False),
        ("hold", "lift", "publish", "Manuscript 1 goes live at once", True),
        ("publish", "withdraw", "withdraw", "Why I withdraw. admin", False),
        ("publish", "hold", "hold lift", "Hold lifted", True),
        ("schedule", "cancel", "publish", "no schedule to cancel", False),
    ],
)
def test_an_older_page_is_refused_with_the_news(desk, admin, before, mine, theirs, news, may_go_on):
    article = after(desk, before)
    page = desk.ask(article, mine)
    after(Desk(admin), theirs, article)
    decisions = Decision.objects.count()
    refused = desk.confirm(page, **TYPED)
    assert (refused.status_code, Decision.objects.count()) == (409, decisions)
    assert news in text(refused)
    assert "Mine." in text(refused) or mine == "publish"
    assert ('name="seen"' in refused.text) == may_go_on
    if may_go_on:
        assert desk.confirm(refused, **TYPED).redirect_chain


def test_a_form_that_names_no_state_decides_nothing(desk):
    article = write()
    page = desk.post(address(article, "publish/"), {"digest": article.latest.digest})
    assert (page.status_code, live_titles()) == (409, [])


def test_the_publishers_decisions_overtake_a_page_too(desk, feed):
    story = feed.newsroom.release()
    sync()
    desk.decide(article := stored(story), "hold")
    page = desk.ask(article, "lift")
    assert "Readers will not see this article" in text(page)
    feed.newsroom.approve(story.id)
    sync()
    refused = desk.confirm(page)
    assert (refused.status_code, live_titles()) == (409, [])
    assert "Approved for publication" in text(refused)


@pytest.mark.parametrize("name", LEAD_UP)
def test_the_same_form_twice_is_one_decision_and_one_success(admin, name):
    desk = Desk(admin)
    article = after(desk, LEAD_UP[name])
    page = desk.ask(article, name)
    assert desk.confirm(page, follow=False, **TYPED).status_code == 302
    decisions = Decision.objects.count()
    second = desk.confirm(page, **TYPED)
    assert Decision.objects.count() == decisions
    assert [str(said) for said in second.context["messages"]] == [page.context["action"].done]


def test_restoring_twice_makes_one_manuscript(desk):
    article = after(desk, "edit")
    form = {"digest": article.latest.digest}
    for _ in range(2):
        assert desk.post(address(article, "manuscripts/1/restore/"), form).status_code == 302
    assert article.manuscripts.count() == 3


def test_bulk_spares_what_a_colleague_decided_and_may_be_sent_twice(desk, admin):
    first, _ = write("First"), write("Second")
    form = {"verb": "reject", "article": rows(desk.get("/desk/")), "confirmed": ""}
    after(Desk(admin), "schedule", first)
    for _ in range(2):
        page = desk.post("/desk/bulk/", form)
        assert "1 article was not rejected" in text(page)
        assert "Approved for publication (admin)" in text(page)
    states = Article.objects.order_by("pk").values_list("state", "decisions__verdict")
    assert list(states) == [("scheduled", "publish"), ("rejected", "reject")]


def test_bulk_hold_does_not_claim_to_hold_a_withdrawn_article(desk):
    after(desk, "publish withdraw")
    form = {"verb": "hold", "article": rows(desk.get("/desk/?tab=all"))}
    assert "It will be left as it is" in text(desk.post("/desk/bulk/", form))
    page = desk.post("/desk/bulk/", form | {"confirmed": ""})
    assert "does not apply to this article as it stands: withdrawn" in text(page)
    assert not Decision.objects.filter(verdict="hold").exists()


def test_bulk_rejects_approved_words_that_readers_never_had(desk):
    article = after(desk, "publish hold edit publish")
    form = {"verb": "reject", "article": rows(desk.get("/desk/?tab=all")), "confirmed": ""}
    assert desk.post("/desk/bulk/", form).status_code == 302
    after(desk, "lift", article)
    assert live_titles() == ["Harbour reopens"]


@pytest.mark.parametrize("width", [1280, 360])
def test_a_stale_tab_and_a_double_click_in_a_browser(page_as, editor, admin, width):
    article = published(editor)
    write("Harbour closes", article=article)
    page = page_as(editor, viewport={"width": width, "height": 800})
    page.goto(address(article))
    decide(verbs.reject, article, admin, note="No source.")
    press(page, "Publish now")
    expect(page.get_by_role("alert")).to_be_focused()
    expect(page.locator("#since")).to_contain_text("No source.")
    assert_accessible(page)
    assert live_titles() == ["Harbour reopens"]
    page.get_by_role("button", name="Publish now").dblclick(delay=30)
    expect(page.get_by_text("Approved.", exact=True)).to_have_count(1)
    assert (live_titles(), article.decisions.count()) == (["Harbour closes"], 3)
