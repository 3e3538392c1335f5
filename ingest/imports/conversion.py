"""One post as the words of an article, within the limits that writers have."""

import re
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote

from django.utils import timezone
from django.utils.text import Truncator
from msgspec.structs import replace

from editorial.decisions.imports import Arrival
from editorial.errors import Refused
from editorial.manuscripts import html_to_markdown, markup, writing
from editorial.manuscripts.html_to_markdown import FoundImage
from editorial.manuscripts.submissions import Submission
from editorial.manuscripts.words import Words, one_line
from editorial.models import Article, Image
from editorial.pictures import figures
from editorial.search import fulltext
from ingest.imports.addresses import name_of
from ingest.imports.links import absolute
from ingest.imports.media import Media
from ingest.imports.posts import Post, Term
from ingest.imports.text import plain

NEVER_PUBLISHED = ("a draft", "pending review")  # So their dates are not true dates.
MOST_NOTES = 50
UNTITLED = "Untitled"
TITLE_FROM_TEXT = 70  # Characters.
DROPPED = {"script": "A script", "canvas": "A drawing", "iframe": "An embed with no address"}
DROPPED |= dict.fromkeys(["input", "select", "textarea"], "A form")


class Conversion:
    """It adds to the post's notes, and cuts the post's terms down to those that the words have."""

    arrival: Arrival  # Once it has run.

    def __init__(self, post: Post, article: Article, fingerprint: str, media: Media) -> None:
        self.post, self.article, self.fingerprint, self._media = post, article, fingerprint, media
        self.is_new = not article.pk
        self.pictures = 0
        self.missing: dict[str, list[str]] = {}  # The pictures' names, by why each is missing.

    @property
    def missing_pictures(self) -> int:
        return sum(map(len, self.missing.values()))

    def run(self) -> None:
        post = self.post
        post.private = post.private or post.locked
        copy = self._copy()
        try:
            text = html_to_markdown.convert(
                post.html, pictures=self._figures, dropped=self._note_dropped
            )
            copy = replace(copy, markdown=text)
            words = self._words(copy)
        except Refused as refusal:
            post.notes.append(f"{refusal} Only its plain words come in, as far as they fit.")
            post.private = post.private or "too long or too intricate to come in whole"
            copy = replace(copy, markdown=_plain_paragraphs(post.html))
            words = self._words(copy)
        for reason, names in self.missing.items():
            names = list(dict.fromkeys(names))
            shown = ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" * (len(names) > 5))
            post.notes.append(f"Pictures left out ({shown}): {reason}")
        if not (post.html.strip() or post.lead):
            post.notes.append("It has no text.")
        self._settle_date(timezone.now())
        post.notes = list(dict.fromkeys(map(one_line, post.notes)))[:MOST_NOTES]
        assert copy.image is None or isinstance(copy.image, Image)
        submission = Submission(
            words,
            copy.markdown,
            copy.image,
            slug_suggestion=unquote(post.slug),
            search_entry=fulltext.Entry.of(words),  # Here, so that the second process does it.
        )
        self.arrival = Arrival(self.article, submission, approved=not post.private, date=post.date)

    def _settle_date(self, now: datetime) -> None:
        post = self.post
        is_overdue = post.scheduled and not (post.date and post.date > now)
        # It may have been called off since the export. One that was scheduled here was not.
        if is_overdue and not post.private and (self.is_new or self.article.draft):
            post.private = "scheduled for a time that has passed"
        if post.private:
            post.notes.insert(0, f"Not published: it was {post.private}. It is a draft here.")
            if post.private in NEVER_PUBLISHED:
                post.date = None
        elif not post.date:
            post.notes.append("It has no date, so it is dated today.")

    def _words(self, copy: writing.Copy) -> Words:
        words, omissions = writing.compose(self.article, copy)
        self.post.notes += omissions
        if not words.title:
            title = Truncator(markup.opening(words.body)).chars(TITLE_FROM_TEXT) or UNTITLED
            self.post.notes.append(f"It has no title, so it is called “{title}”.")
            words = replace(words, title=title)
        # Lists need a summary. The story's page leaves out one that only repeats its opening.
        return words if words.summary else replace(words, summary=markup.opening(words.body))

    def _copy(self) -> writing.Copy:
        post = self.post
        post.authors = self._fitted(
            post.authors, "author", writing.MOST_AUTHORS, writing.LONGEST_AUTHOR
        )
        post.categories = self._fitted(
            post.categories, "category", writing.MOST_TAGS, writing.LONGEST_TAG
        )
        section, others = post.categories[:1], post.categories[1:]
        if others:
            names = ", ".join(term.name for term in others)
            post.notes.append(f"Its section is {section[0].name}. These become tags: {names}.")
        room = writing.MOST_TAGS - len(others)
        post.tags = self._fitted(post.tags, "tag", room, writing.LONGEST_TAG)
        copy = writing.Copy(
            title=self._cut("title", post.title),
            summary=self._cut("summary", post.summary),
            search_description=self._cut("search_description", post.search_description),
            authors=tuple(term.name for term in post.authors),
            section=section[0].name if section else "",
            tags=tuple(term.name for term in [*others, *post.tags]),
        )
        if post.lead and (image := self._picture(post.lead.address)):
            caption = self._cut("image_caption", plain(post.lead.caption))
            # The editing page asks for alt text, which old sites seldom have.
            alt = self._cut("image_alt", post.lead.alt or caption or post.title or UNTITLED)
            return replace(copy, image=image, image_alt=alt, image_caption=caption)
        return copy

    def _cut(self, field: str, text: str) -> str:
        if len(text) <= (longest := writing.LONGEST[field]):
            return text
        name = field.replace("_", " ").replace("image", "lead picture's")
        self.post.notes.append(f"Its {name} is cut to {longest:,} characters.")
        return text[: longest - 1] + "…"

    def _fitted(self, terms: Sequence[Term], noun: str, most: int, longest: int) -> list[Term]:
        distinct: dict[str, Term] = {}
        for term in terms:
            if len(term.name) > longest:
                self.post.notes.append(f"One {noun}'s name is cut to {longest} characters.")
                term = Term(term.name[:longest].rstrip(), term.addresses)
            if term.name:
                distinct.setdefault(term.name.casefold(), term)
        fitted = list(distinct.values())
        if surplus := [term.name for term in fitted[most:]]:
            shown = Truncator(", ".join(surplus)).chars(2000)
            self.post.notes.append(f"Past the limit of {most}, each {noun} is left out: {shown}.")
        return fitted[:most]

    def _picture(self, address: str) -> Image | None:
        try:
            if self.pictures >= figures.MOST:
                raise Refused(f"A story can have {figures.MOST} at most.")
            image = self._media.picture(absolute(address, self.post), self.article.key)
        except Refused as refusal:
            self.missing.setdefault(str(refusal), []).append(plain(name_of(address)) or "no name")
            return None
        self.pictures += 1
        return image

    def _figures(self, found: list[FoundImage]) -> str:
        lines, captions = [], []
        for each in found:
            if image := self._picture(each.address):
                lines.append(figures.markdown_for(image, each.alt, each.caption))
                if len(each.caption) > figures.LONGEST["caption"]:
                    self.post.notes.append("A picture's caption is cut short.")
            elif each.caption:
                captions.append(f"*{html_to_markdown.escape(each.caption)}*")
        return "\n\n".join(["\n".join(lines), *captions]) if lines else ""

    def _note_dropped(self, tag: str) -> None:
        self.post.notes.append(f"{DROPPED.get(tag, 'A player with no address')} is left out.")


def _plain_paragraphs(html: str) -> str:
    paragraphs = filter(None, map(plain, html[: markup.LONGEST_HTML].split("</p>", 5000)))
    words = "\n\n".join(paragraphs).translate(str.maketrans("[]|>", "()  "))
    escaped = re.sub(r"(?m)^(?=[-+#])", r"\\", html_to_markdown.escape(words))
    return re.sub(r"(?m)^(\d+)(?=[.)] )", r"\1\\", escaped)[: markup.LONGEST_MARKDOWN]
