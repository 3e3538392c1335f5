"""The desk as a person with no JavaScript uses it: links and forms, read from the page itself."""

import html
import re

from django.test import Client

from editorial.models import Publication


def text(response):
    markup = response.content.decode().partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def marks(response, tag):
    found = re.findall(rf"<{tag}>(.*?)</{tag}>", response.content.decode(), re.DOTALL)
    return [html.unescape(words).strip() for words in found if words not in ("cut", "added")]


def titles(response):
    return [row["title"] for row in response.context["rows"]]


def rows(page):
    return re.findall(r'name="article" value="([^"]+)"', page.text)


def live_titles():
    return list(Publication.objects.public().values_list("manuscript__title", flat=True))


def address(article, path=""):
    return f"/desk/articles/{article.key}/{path}"


class Desk(Client):
    def __init__(self, user):
        super().__init__()
        self.force_login(user)

    def review(self, article):
        return self.get(address(article))

    def offers(self, article):
        return [action.name for action in self.review(article).context["actions"]]

    def ask(self, article, name):
        """The confirmation page behind a button of the review page."""
        link = re.search(rf'href="([^"]*/{name}/\?digest=[^"]+)"', self.review(article).text)
        assert link, f"The review page offers no {name}."
        return self.get(html.unescape(link[1]))

    def confirm(self, page, follow=True, **typed):
        shown = dict(re.findall(r'name="(digest|seen)" value="([\w-]+)"', page.text))
        assert len(shown) == 2, "The page has no form."
        return self.post(page.request["PATH_INFO"], shown | typed, follow=follow)

    def decide(self, article, name, **typed):
        response = self.confirm(self.ask(article, name), **typed)
        article.refresh_from_db()
        return response
