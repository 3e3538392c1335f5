import re
from html import unescape

from editorial.decisions import verbs
from editorial.manuscripts import writing
from editorial.models import Article, SiteVersion
from editorial.pictures import library, reencoding
from tests.newsroom import decide
from tests.pictures import photo


def drafted(editor, title="Harbour reopens", article=None, **fields):
    copy = writing.Copy(title=title, markdown="Text.", **fields)
    digest = article.latest.digest if article and article.pk else ""
    return writing.save(
        article=article or Article(), digest=digest, writer=editor, copy=copy
    ).article


def story(editor, title="Harbour reopens", **fields):
    decide(verbs.publish, article := drafted(editor, title, **fields), editor)
    return article


def withdraw(article, editor):
    decide(verbs.withdraw, article, editor, note="Wrong.")


def picture(colour="teal"):
    return library.store(reencoding.prepare(photo(colour, (60, 40))))


def version():
    """While it stays the same, the page cache keeps the pages of articles that did not change."""
    return SiteVersion.objects.get().version


def links(response, label):
    """The labels and addresses in the page's `nav` of this name."""
    nav = re.search(rf'<nav[^>]* aria-label="{label}".*?</nav>', response.text, re.DOTALL)
    found = re.findall(r'<a href="([^"]*)"[^>]*>(.*?)</a>', nav[0]) if nav else []
    return {unescape(text): unescape(address) for address, text in found}


def menu(response):
    return links(response, "Menu")


def footer(response):
    return re.search(r'<footer class="colophon".*', response.text, re.DOTALL)[0]
