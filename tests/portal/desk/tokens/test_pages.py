from datetime import timedelta

import pytest
from django.utils import timezone

from editorial.decisions import verbs
from editorial.manuscripts import writing
from editorial.models import Article, AuditEntry
from ingest.kinds.tokens.kind import KIND
from ingest.kinds.tokens.models import Item
from tests.browsing import assert_accessible
from tests.ingest.kinds.tokens.fixtures import article_of, connect, received, sync, work
from tests.newsroom import decide


@pytest.fixture
def desk(client, editor):
    client.force_login(editor)
    return client


def text(client, path="/desk/"):
    response = client.get(path)
    assert response.status_code == 200
    return response.content.decode()


def test_the_desk_says_what_a_token_is_waiting_on(service, batch_token, desk, editor):
    assert "Nothing more is pulled" not in text(desk)
    items = [service.offer(title) for title in ("Grips", "Serves", "Trains", "Rain")]
    sync(batch_token)
    decide(verbs.hold, article_of(items[0]), editor)
    decide(verbs.publish, article_of(items[1]), editor, at=timezone.now() + timedelta(days=1))
    reason = "Waiting on a decision (2 items), a hold (1 item) and a schedule (1 item)."
    assert f"from guides for now.</strong> {reason}" in text(desk)


def test_the_desk_follows_an_answer_until_it_arrives(service, batch_token, desk, editor):
    _, article = received(service, batch_token)
    review = f"/desk/articles/{article.key}/"
    assert "Rule: Guides · Delivered once · Not answered yet" in text(desk)
    decide(verbs.publish, article, editor)
    assert "Confirmation not sent yet" in text(desk, review)
    service.fail(503)
    sync(batch_token)
    for page in (text(desk), text(desk, review)):
        assert "Confirmation failing" in page
        assert "503 Service Unavailable" in page
    sync(batch_token)
    assert ">Confirmed<" in text(desk, review)
    assert "failed answers" not in text(desk)


def test_a_refused_answer_can_be_sent_again(service, token, desk, editor):
    item, article = received(service, token)
    decide(verbs.reject, article, editor)
    item.status = "abandoned"
    work(token)
    assert "Rejection refused" in text(desk)
    item.status = "reserved"
    desk.post(f"/desk/tokens/{Item.objects.get().pk}/retry/")
    work(token)
    assert (item.status, KIND.desk_count()) == ("rejected", 0)


def test_a_writer_sees_trouble_and_gets_no_button(service, token, client, writer):
    service.offer("Grips").fields.pop("post")
    sync(token)
    client.force_login(writer)
    waiting = text(client, "/desk/?tab=waiting")
    assert "missing required field" in waiting
    assert "/desk/tokens/" not in waiting
    assert client.post(f"/desk/tokens/{Item.objects.get().pk}/reject/").status_code == 403


def test_queue_rows_cost_one_query_however_many(service, batch_token, django_assert_num_queries):
    for number in range(5):
        service.offer(f"Guide {number}")
    sync(batch_token)
    articles = list(Article.objects.values_list("pk", flat=True))
    with django_assert_num_queries(1):
        assert len(KIND.desk_notes(articles)) == 5


def test_readers_get_the_disclosures_and_offer_links_through_an_edit(
    service, token, editor, reader
):
    _, article = received(service, token)
    for edited in (False, True):
        if edited:
            copy = writing.Copy(title="Grips", markdown=f"{article.latest.markdown}\n# Added")
            writing.save(article=article, digest=article.latest.digest, writer=editor, copy=copy)
        decide(verbs.publish, article, editor)
        page = text(reader, "/articles/grips-for-wet-days/")
        assert ("Added" in page) is edited
        assert page.count("<h1") == 1
        assert page.count('n=1" rel="sponsored noopener"') == 1
        assert "This text is AI-assisted. This article holds sponsored links." in page


def test_an_editor_rejects_one_unreadable_item_and_dismisses_another(service, editor, page_as):
    token = connect(service, batch=True)
    spoilt, nameless = service.offer("<script>alert(1)</script>"), service.offer("Serves")
    del spoilt.fields["rendered"], nameless.fields["id"]
    sync(token)
    page = page_as(editor)
    page.goto("/desk/")
    assert_accessible(page)
    page.get_by_role("link", name="See it and reject it").click()
    assert "<script>alert(1)</script>" in page.locator("pre").inner_text()
    assert_accessible(page)
    page.get_by_role("button", name="Reject this item").click()
    page.get_by_role("link", name="See it and dismiss it").click()
    page.get_by_role("button", name="Dismiss this item").click()
    page.get_by_text("Dismissed.").wait_for()
    work(token)
    assert (spoilt.status, KIND.desk_count()) == ("rejected", 0)
    assert AuditEntry.objects.filter(actor="editor").count() == 2


def test_an_item_of_a_retired_token_is_promised_no_answer(service, token, desk):
    _, article = received(service, token)
    token.update(retired=True)
    page = text(desk, f"/desk/articles/{article.key}/")
    assert "the service gets no answer" in page and "keeps it for us" not in page
