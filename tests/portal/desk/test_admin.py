import pytest

from editorial.decisions import verbs
from editorial.models import Article, AuditEntry, Decision, Manuscript
from portal.desk.admin import ReadOnlyAdmin
from tests.newsroom import decide, published, write

MODELS = {"article": Article, "manuscript": Manuscript, "decision": Decision}
RECORD = MODELS | {"auditentry": AuditEntry}


@pytest.fixture
def listed(client, admin):
    client.force_login(admin)
    return lambda model, **query: list(
        client.get(f"/admin/editorial/{model}/", query).context["cl"].result_list
    )


@pytest.mark.parametrize("model", RECORD)
def test_the_record_can_be_read_and_not_changed(client, editor, django_user_model, model):
    published(editor, body="<p>A <em>mended</em> quay.</p>")
    client.force_login(django_user_model.objects.create_superuser("root"))
    base = f"/admin/editorial/{model}/"
    row = f"{base}{RECORD[model].objects.last().pk}/"
    page = client.get(f"{row}change/")
    assert (page.status_code, "<em>" in page.text, 'name="_save"' in page.text) == (
        200,
        False,
        False,
    )
    assert client.get(f"{row}history/").status_code == 200
    for path in (f"{row}change/", f"{row}delete/", f"{base}add/"):
        assert client.post(path, {"post": "yes"}).status_code == 403


@pytest.mark.parametrize("model", RECORD)
def test_search_finds_by_words_and_by_key(listed, editor, model):
    article = published(editor, "Café opens")
    published(editor)
    assert len(listed(model, q="cafe")) == 1
    assert listed(model, q="cafe") == listed(model, q=article.key)
    assert listed(model, q='"(*') == []


@pytest.mark.parametrize("model", MODELS)
def test_staged_articles_are_hidden(client, listed, editor, model):
    published(editor)
    [row] = listed(model)
    Article.objects.update(state="staged")
    assert listed(model) == listed(model, q="harbour") == []
    assert client.get(f"/admin/editorial/{model}/{row.pk}/change/").status_code == 302


def test_filters_narrow_the_lists(listed, editor):
    held = write()
    hold = decide(verbs.hold, held, editor)
    published(editor)
    assert listed("article", state__exact="held") == [held]
    assert listed("manuscript", article__state__exact="held") == [held.latest]
    assert listed("decision", verdict__exact="hold") == [hold]


@pytest.mark.parametrize("model", RECORD)
def test_odd_parameters_cause_no_server_error(client, listed, model):
    for name in ("p", "o", "q", "id", "editor__id__exact", "created_at__gte", "at__gte"):
        for value in ("9" * 30, "-1", "🎾", "0001-01-01 00:00+14:00"):
            response = client.get(f"/admin/editorial/{model}/", {name: value})
            assert response.status_code < 500


def test_pages_follow_each_other_newest_first(listed, monkeypatch):
    monkeypatch.setattr(ReadOnlyAdmin, "list_per_page", 2)
    articles = [write() for _ in range(3)]
    assert listed("article") + listed("article", p=2) == articles[::-1]


def test_a_search_counts_only_so_far_and_its_pages_lead_on(client, listed, editor, monkeypatch):
    monkeypatch.setattr("portal.desk.admin.MAX_COUNTED", 2)
    monkeypatch.setattr("portal.desk.admin.ArticleAdmin.list_per_page", 1)
    articles = [published(editor, f"Harbour {number}") for number in range(5)]
    assert [listed("article", q="harbour", p=n)[0] for n in range(1, 6)] == articles[::-1]
    first, last = (client.get(f"/admin/editorial/article/?q=harbour&p={n}").text for n in (1, 5))
    assert "More match" in first
    assert "3 results" not in first
    assert "More match" not in last
    assert "5 results" in last


def test_audit_entries_are_shown_in_words(client, listed, editor):
    published(editor)
    [entry] = listed("auditentry", q="approved")
    for path in ("?q=approved", f"{entry.pk}/change/"):
        assert (
            ">Approved for publication<" in client.get(f"/admin/editorial/auditentry/{path}").text
        )
