import pytest
from django.core.management import CommandError, call_command

from editorial.models import Article, Decision
from tests.newsroom import write


def item(title="Grips", token=1):
    article = Article(origin="token", scope=f"token:{token}", source=f"t{token}", upstream_id="one")
    return write(title, article=article)


def run(id, verb, digest, *options, editor="editor"):
    call_command("decide", id, verb, "--digest", digest, "--editor", editor, *options)


def states():
    return list(Article.objects.order_by("pk").values_list("state", flat=True))


def test_an_article_is_named_by_its_upstream_id_or_its_key(editor, capsys):
    article = item()
    run("one", "publish", article.latest.digest)
    run(article.key, "withdraw", article.latest.digest, "--note", "It was wrong.")
    assert capsys.readouterr().out == "one: public.\none: withdrawn.\n"
    assert article.decisions.filter(editor=editor).last().note == "It was wrong."


def test_the_digest_tells_two_items_with_one_id_apart(editor):
    _, second = item(), item("Serves", token=2)
    run("one", "reject", second.latest.digest)
    assert states() == ["review", "rejected"]


def test_twins_are_refused_with_their_keys(editor):
    first, second = item(), item(token=2)
    with pytest.raises(CommandError, match=f"{second.key} .from t2"):
        run("one", "publish", first.latest.digest)
    run(first.key, "publish", first.latest.digest)
    assert states() == ["public", "review"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"digest": "0" * 64}, "stale"),
        ({"id": "other"}, "No article has the id"),
        ({"id": ""}, "No article has the id"),
        ({"id": "\udcff"}, "control character"),
        ({"editor": "nobody"}, "no account"),
        ({"editor": "writer"}, "no role"),
        ({"verb": "withdraw"}, "never been public"),
    ],
)
def test_a_refusal_names_its_cause_and_records_nothing(editor, writer, change, message):
    write("A story of our own, which has no upstream id")
    with pytest.raises(CommandError, match=message):
        run(**{"id": "one", "verb": "publish", "digest": item().latest.digest} | change)
    assert not Decision.objects.exists()
