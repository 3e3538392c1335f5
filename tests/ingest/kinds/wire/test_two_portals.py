"""Another portal, in processes of its own, is this one's wire in each of its three feeds."""

from editorial.decisions import verbs
from editorial.models import Manuscript
from ingest.kinds.wire.kind import KIND
from tests.ingest.kinds.wire.conftest import Wire
from tests.newsroom import decide

START = """
from django.contrib.auth.models import User
from editorial.decisions import verbs
from editorial.models import Article
from tests.newsroom import decide, published
editor = User.objects.first() or User.objects.create_superuser("them")
story = Article.objects.first()
"""


def test_another_portals_holds_and_withdrawals_arrive(embedded_node, editor, client):
    def there(code):
        embedded_node.python(START + code)
        for wire in wires:
            wire.sync()

    def answers():
        return [client.get(url).status_code for url in urls]

    wires = []
    there("published(editor, 'Ferry returns', summary='It sails at nine.', ai_assisted=True)")
    server = embedded_node.serve("--only", "web")
    wires = [Wire(f"{server.url}/{name}", name) for name in ("atom.xml", "rss.xml", "feed.json")]
    urls = []
    for wire in wires:
        wire.sync()
        [line] = wire.lines().values()
        article = KIND.take(next(KIND.offered(line["key"])), line["digest"], editor)
        decide(verbs.publish, article, editor)
        urls.append(article.publication.path)
        page = client.get(urls[-1]).text
        assert (
            "It sails at nine." in page and f'href="{server.url}/articles/ferry-returns/"' in page
        )
        assert article.latest.ai_assisted

    there("decide(verbs.hold, story, editor)")
    assert answers() == [404] * 3
    there("decide(verbs.lift, story, editor)")
    assert answers() == [200] * 3
    there("decide(verbs.withdraw, story, editor, note='It was wrong.')")
    assert answers() == [410] * 3
    assert Manuscript.objects.count() == 3  # No notice was taken for a story.
