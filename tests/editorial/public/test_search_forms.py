"""Stems, spellings, phrases, names and passages. Each case must hold on both databases."""

import re

import pytest

from editorial.decisions import verbs
from editorial.manuscripts.words import Tag
from editorial.models import Article, SearchWord, Site, Topic
from editorial.topics import renaming
from tests.editorial.public.test_search import found
from tests.newsroom import decide, published, write


def speak(language):
    site = Site.current()
    site.language = language
    site.save()


def passage(reader, query):
    shown = re.search(
        '<p class="summary"[^>]*>(.*?)</p>', reader.get("/search/", {"q": query}).text
    )
    return shown[1].replace("<mark>", "[").replace("</mark>", "]")


@pytest.mark.parametrize(
    ("language", "written", "typed"),
    [
        ("en", "cities", "city"),
        ("en-GB", "run", "running"),
        ("de", "Zuschauern", "Zuschauer"),
        ("de", "Häuser", "Haus"),
        ("de", "Straße", "strassen"),
        ("fr", "élections", "election"),
        ("es", "ganaron", "ganó"),
        ("pt-BR", "jogadores", "jogador"),
        ("it", "partite", "partita"),
        ("ar", "الْكتاب", "كتاب"),
        ("ru", "выборах", "выборы"),
        ("en", "Grünwald", "Gruenwald"),
        ("en", "Gruenwald", "Grünwald"),
        ("ja", "Grünwald", "grunwald"),
    ],
)
def test_a_word_finds_its_other_forms_and_is_marked(reader, editor, language, written, typed):
    speak(language)
    published(editor, "Other")
    published(editor, body=f"<p>1 {written} 2</p>")
    assert found(reader, typed) == ["Harbour reopens"]
    assert passage(reader, typed) == f"1 [{written}] 2"


def test_a_vowel_pair_is_no_umlaut_unless_some_text_has_it_so(reader, editor):
    published(editor, body="<p>A pot</p>")
    assert found(reader, "poet") == []


def test_stems_follow_a_change_of_language(reader, editor):
    published(editor, body="<p>Zuschauern, running</p>")
    assert (found(reader, "Zuschauer"), found(reader, "run")) == ([], ["Harbour reopens"])
    speak("de")
    assert (found(reader, "Zuschauer"), found(reader, "run")) == (["Harbour reopens"], [])


@pytest.mark.parametrize(
    ("typed", "is_found"),
    [
        ('"red boats"', True),
        ("„Red Boats“ sail", True),
        ('"anna gruenwald"', True),
        ('"boats red', True),
        ('"boats red"', False),
        ('"red boat"', False),
        ('"reopens anna"', False),
    ],
)
def test_quoted_words_must_stand_just_so(reader, editor, typed, is_found):
    published(editor, summary="Anna Grünwald", body="<p>Red <em>boats</em> sailed.</p>")
    assert bool(found(reader, typed)) == is_found


def test_bylines_authors_tags_and_sections_are_searched(reader, editor):
    tags = (Tag("section", "local", "Local"), Tag("tag", "ferries", "Ferries"))
    published(editor, byline="Our own correspondent", authors=("Ada Okoye",), tags=tags)
    for typed in "correspondent", "okoye", "local", "ferry harbour":
        assert found(reader, typed) == ["Harbour reopens"]
    assert "[Okoye]" in passage(reader, "okoye")
    assert found(reader, "section") == []


def test_a_topic_is_found_by_a_name_that_no_manuscript_holds(reader, admin):
    filed = write("Final", article=Article(default_section="Sports"))
    decide(verbs.publish, filed, admin)
    published(admin, tags=(Tag("tag", "ferries", "Ferries"),))
    renaming.rename(topic=Topic.objects.get(kind="tag"), name="Shipping", by=admin)
    assert (found(reader, "sport"), found(reader, "shipping")) == (["Final"], ["Harbour reopens"])
    decide(verbs.hold, filed, admin)
    assert found(reader, "sport") == []


def test_the_passage_is_where_the_words_meet_and_stays_text(reader, editor):
    filler = "word " * 100
    published(editor, body=f"<p>Nets {filler}. Old nets &lt;b&gt; catch herring {filler}</p>")
    shown = passage(reader, "net herring")
    assert shown.startswith("Old [nets] &lt;b&gt; catch [herring] word")
    assert shown.endswith(" word…") and len(shown) < 250
    assert passage(reader, "harbour") == "Boats are back."


def test_an_erasure_takes_the_words_that_only_it_held(reader, admin):
    published(admin, "Boats")
    decide(verbs.erase, published(admin, "Boats of Grünwald"), admin)
    assert not SearchWord.objects.filter(term="grunwald").exists()
    assert found(reader, "boat") == ["Boats"]
