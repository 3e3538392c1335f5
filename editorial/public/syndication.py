"""What goes into a feed, whatever its format."""

import re
from datetime import UTC, datetime
from html import escape

from msgspec import Struct, convert, structs

from editorial.manuscripts.words import Tag
from editorial.models import Publication, PublicationEvent
from editorial.pictures import figures
from editorial.pictures.picture import Picture
from editorial.public import queries
from editorial.public.language import _
from editorial.public.masthead import Masthead, absolute
from editorial.public.notices import Notice, Withdrawal, entry_id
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


class Feed(Struct, frozen=True):
    title: str
    home: str  # The page that it mirrors. Its own address is a file name beneath that.
    items: list[SyndicatedItem]

    @property
    def updated_at(self) -> datetime:
        never = datetime.fromtimestamp(0, UTC)
        return max((item.updated_at for item in self.items), default=never)


def gather(masthead: Masthead, kind: str = "", slug: str = "") -> Feed:
    """The newest stories of the site or of one topic, and the latest notices however old theirs."""
    columns = WHOLE if masthead.full_text else SUMMARY
    home = topic_path(kind, slug) if kind else "/"
    kind, slug = topics.meant(kind, slug) if kind else ("", "")
    listed = queries.about(kind, slug, columns) if kind else queries.stories(columns)
    stories = listed.newest(STORIES)
    if not kind:
        stories += queries.own(columns).newest(OWN_STORIES)
    notices = _notices(columns)
    title = masthead.name
    if kind:
        notices = _once_about(kind, slug, notices)
        if not (stories or notices):
            raise NotFound
        if topic := topic_pages.profile(kind, slug):
            title = f"{topic.name} – {title}"
    subjects = {subject.key: subject for subject in (*stories, *notices)}
    _date_returns([subject for subject in subjects.values() if isinstance(subject, Story)])
    items = [_story_item(s) if isinstance(s, Story) else _notice_item(s) for s in subjects.values()]
    items.sort(key=lambda item: item.updated_at, reverse=True)
    return Feed(title, absolute(home), items)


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


def _notices(columns: tuple[str, ...]) -> list[Story | Notice]:
    found = []
    for kind in EventKind.CORRECTED, EventKind.REINSTATED, EventKind.RETURNED:
        found += queries.after_events(kind, columns).newest(CORRECTIONS)
    for kind in EventKind.WITHDRAWN, EventKind.REMOVED:
        found += queries.after_events(kind, columns).newest(WITHDRAWALS)
    # However many older ones went with them, subscribers hold the newest.
    for status in Status.WITHDRAWN, Status.UNAVAILABLE, Status.ERASED:
        found += queries.off_the_site(status).newest(WITHDRAWALS)
    return found


def _date_returns(stories: list[Story]) -> None:
    """A feed reader overwrites a notice only with an entry that is later."""
    by_id = {story.id: story for story in stories}
    events = PublicationEvent.objects.filter(publication__in=by_id)
    for id, kind, at in events.values_list("publication", "kind", "at"):
        if kind == EventKind.RETURNED:
            by_id[id].updated_at = max(by_id[id].updated_at, at)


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
