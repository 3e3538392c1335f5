"""What goes into a feed, whatever its format."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, lru_cache
from html import escape
from operator import attrgetter
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.lookups import In
from msgspec import Struct, convert, structs

from editorial.database.prepared import Placeholder, UnionAll, padded, prepared
from editorial.manuscripts.words import Tag
from editorial.models import Publication, PublicationEvent
from editorial.pictures import figures
from editorial.pictures.picture import Picture
from editorial.public import notices, queries
from editorial.public.language import _
from editorial.public.masthead import Masthead, absolute
from editorial.public.notices import Notice, Withdrawal, entry_id
from editorial.public.paging import SortedList
from editorial.public.problems import NotFound
from editorial.public.routes import topic_pages
from editorial.public.stories import SUMMARY, WHOLE, Story, topic_path
from editorial.publishing import topics
from editorial.vocabulary import EventKind, Status

STORIES = 50
OWN_STORIES = 25  # In the main feeds, however many a connection has brought since.
CORRECTIONS = 50
WITHDRAWALS = 100  # Counted apart, so that a run of corrections cannot push one out.
LOCAL_LINK = re.compile(r'(<a\s[^>]*?\bhref=")(/(?!/))')

Lists = tuple[tuple[SortedList, int], ...]  # Each with how many of its newest count.


class SyndicatedItem(Struct, frozen=True, kw_only=True):
    """A story, or the notice that takes its place under the same id."""

    id: str
    url: str
    title: str
    text: str  # The summary, with its labels, attribution and corrections.
    html: str  # The same, and the body too where full text is allowed.
    published_at: datetime
    updated_at: datetime
    categories: list[str]
    synthetic: bool
    authors: dict[str, str] = {}  # The address of each one's page, if they have one, by name.
    language: str = ""
    ai_assisted: bool = False
    picture: Picture | None = None  # The lead picture, at its full address.
    gone: bool = False  # Subscribers should drop what they hold under this id.
    withdrawn: bool = False
    xml: dict[object, bytes] = {}  # As each format has written it.


class Feed(Struct, frozen=True):
    title: str
    home: str  # The page that it mirrors. Its own address is a file name beneath that.
    items: list[SyndicatedItem]

    @property
    def updated_at(self) -> datetime:
        never = datetime.fromtimestamp(0, UTC)
        return max((item.updated_at for item in self.items), default=never)


class Known(Struct, frozen=True):
    """An article as it has been since this event."""

    id: int
    event_number: int | None
    subject: Story | Notice
    item: SyndicatedItem


def gather(masthead: Masthead, kind: str = "", slug: str = "") -> Feed:
    """The newest stories of the site or of one topic, and the latest notices however old theirs."""
    columns = WHOLE if masthead.full_text else SUMMARY
    if kind:
        return _about(masthead, kind, slug, columns)
    newest = (queries.stories(), STORIES), (queries.own(), OWN_STORIES)
    known = _read(masthead, (*newest, *_notice_lists()), columns)
    _last_read(masthead)[:] = known
    return _feed(masthead.name, "/", [each.item for each in known])


def portable(body: str) -> str:
    """A body whose links and pictures work from anywhere."""
    body = figures.readdressed(body, absolute)
    return LOCAL_LINK.sub(lambda link: link[1] + absolute(link[2]), body)


def _story_item(story: Story) -> SyndicatedItem:
    notes = [
        (_("Reinstated: %(note)s") if entry.event == "reinstated" else _("Correction: %(note)s"))
        % {"note": entry.note}
        for entry in story.corrections
    ]
    lines = [story.summary, *notes, " ".join(story.disclosures), story.attribution]
    lead = story.picture
    picture = lead and structs.replace(lead, folder=absolute(lead.folder))
    figure = f"<figure>{picture.tag()}{picture.figcaption}</figure>" if picture else ""
    return SyndicatedItem(
        id=entry_id(story),
        url=absolute(story.path),
        title=story.labelled_title,
        text="\n\n".join(filter(None, lines)),
        html=figure + _paragraphs(lines) + portable(story.body),
        published_at=story.published_at,
        updated_at=story.updated_at,
        categories=[*map(_, story.labels), *(topic.name for topic in story.topics)],
        synthetic=story.synthetic,
        authors={author.name: absolute(author.path) for author in story.author_links}
        or ({story.byline: ""} if story.byline else {}),
        language=story.language,
        ai_assisted=story.ai_assisted,
        picture=picture,
    )


def _notice_item(notice: Notice) -> SyndicatedItem:
    lines = [notice.wording, notice.note]
    return SyndicatedItem(
        id=entry_id(notice),
        url=absolute(notice.permalink),
        title="".join(f"[{_(label)}] " for label in notice.labels) + notice.title,
        text="\n\n".join(filter(None, lines)),
        html=_paragraphs(lines),
        published_at=notice.published_at,
        updated_at=notice.at,
        categories=[*map(_, notice.labels)],
        synthetic=notice.synthetic,
        gone=True,
        withdrawn=isinstance(notice, Withdrawal),
    )


def _about(masthead: Masthead, kind: str, slug: str, columns: tuple[str, ...]) -> Feed:
    home = topic_path(kind, slug)
    kind, slug = topics.meant(kind, slug)
    stories = queries.about(kind, slug, columns).newest(STORIES)
    noticed = [each.subject for each in _read(masthead, _notice_lists(), columns)]
    subjects = {subject.key: subject for subject in (*stories, *_once_about(kind, slug, noticed))}
    if not subjects:
        raise NotFound
    topic = topic_pages.profile(kind, slug)
    title = f"{topic.name} – {masthead.name}" if topic else masthead.name
    return _feed(title, home, _items(list(subjects.values())))


def _feed(title: str, home: str, items: list[SyndicatedItem]) -> Feed:
    items.sort(key=attrgetter("updated_at"), reverse=True)
    return Feed(title, absolute(home), items)


def _notice_lists() -> Lists:
    changed = EventKind.CORRECTED, EventKind.REINSTATED, EventKind.RETURNED
    taken_down = EventKind.WITHDRAWN, EventKind.REMOVED
    gone = Status.WITHDRAWN, Status.UNAVAILABLE, Status.ERASED
    return (
        *((queries.after_events(kind, ()), CORRECTIONS) for kind in changed),
        *((queries.after_events(kind, ()), WITHDRAWALS) for kind in taken_down),
        # However many older ones went with them, subscribers hold the newest.
        *((queries.off_the_site(status), WITHDRAWALS) for status in gone),
    )


@lru_cache(maxsize=2)
def _last_read(_masthead: Masthead) -> list[Known]:
    """The main feed's articles. Under one site version, only its own event changes an article."""
    return []


def _read(masthead: Masthead, lists: Lists, columns: tuple[str, ...]) -> list[Known]:
    """The articles in these lists. A commit changes few, so the others are not read again."""
    events = dict(_last_events(lists)())
    known = {
        each.id: each
        for each in _last_read(masthead)[:]
        if events.get(each.id, 0) == each.event_number
    }
    if changed := [id for id in events if id not in known]:
        subjects = {row[0]: notices.read(row) for row in _rows(columns)(*padded(changed))}
        for id, item in zip(subjects, _items(list(subjects.values())), strict=True):
            known[id] = Known(id, events[id], subjects[id], item)
    return [known[id] for id in events if id in known]


@cache
def _last_events(lists: Lists) -> Callable[[], list[Any]]:
    @prepared
    def fetch() -> QuerySet[Publication, Any]:
        listed = UnionAll(*(Subquery(each.articles()[:most]) for each, most in lists))
        events = PublicationEvent.objects.filter(publication=OuterRef("pk")).order_by("-number")
        found = Publication.objects.filter(In(F("pk"), listed)).order_by("-published_at", "-pk")
        return found.values_list("pk", Subquery(events.values("number")[:1]))

    return fetch


@cache
def _rows(columns: tuple[str, ...]) -> Callable[..., list[Any]]:
    @prepared
    def fetch(*ids: Placeholder) -> QuerySet[Publication, Any]:
        found = Publication.objects.visible().filter(In(F("pk"), ids))
        return found.values_list(*notices.columns(columns))

    return fetch


def _items(subjects: list[Story | Notice]) -> list[SyndicatedItem]:
    # A feed reader overwrites a notice only with an entry that is later.
    if stories := {each.id: each for each in subjects if isinstance(each, Story)}:
        for id, kind, at in _events_of(*padded(list(stories))):
            if kind == EventKind.RETURNED:
                stories[id].updated_at = max(stories[id].updated_at, at)
    return [_story_item(s) if isinstance(s, Story) else _notice_item(s) for s in subjects]


@prepared
def _events_of(*ids: Placeholder) -> QuerySet[PublicationEvent, Any]:
    events = PublicationEvent.objects.filter(In(F("publication"), ids))
    return events.values_list("publication", "kind", "at")


def _once_about(kind: str, slug: str, notices: list[Story | Notice]) -> list[Story | Notice]:
    """Those that a topic's subscribers may hold. Old tags only choose the feed: none is shown.

    Nothing says any more what an erased story was about, so its notice goes to every topic.
    """
    had = {(notice.key, entry.digest) for notice in notices for entry in notice.record}
    noticed = Publication.objects.visible().filter(key__in=[notice.key for notice in notices])
    versions = noticed.values_list(
        "key", "status", "article__manuscripts__digest", "article__manuscripts__tags"
    )
    keys = {key for key, status, *_ in versions if status == Status.ERASED}
    once = [(key, tags) for key, _, digest, tags in versions if (key, digest) in had]
    carried = topics.addressed([convert(tags, list[Tag]) for _, tags in once])
    for (key, _tags), tags in zip(once, carried, strict=True):
        if any((tag.kind, tag.slug) == (kind, slug) for tag in tags):
            keys.add(key)
    # Authors, and sections that were never among the words.
    carriers = topics.Carrying.objects.filter(topic__kind=kind, topic__slug=slug)
    keys.update(carriers.filter(publication__in=noticed).values_list("publication__key", flat=True))
    return [notice for notice in notices if notice.key in keys]


def _paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines if line)
