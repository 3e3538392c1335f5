from datetime import datetime
from html import unescape

from django import template
from django.contrib.auth.models import User
from django.utils import dateformat, timezone

from editorial.manuscripts import markup
from editorial.manuscripts.words import Words
from editorial.models import Article, Manuscript
from editorial.pictures import figures
from editorial.pictures.picture import STAFF_FOLDER
from editorial.public import bylines
from editorial.public.direction import direction
from editorial.vocabulary import State
from portal.desk import diff
from portal.desk.writing.models import Unsaved

register = template.Library()
register.filter(markup.with_scrolling_tables)

TONES = {
    State.PUBLIC: "good",
    State.REVIEW: "info",
    State.SCHEDULED: "info",
    State.RETURNED: "warn",
    State.HELD: "warn",
    State.UNAVAILABLE: "warn",
    State.CONFLICT: "bad",
    State.WITHDRAWN: "bad",
}


@register.filter(name="direction")
def direction_of(text: object) -> str:
    return direction(str(text or ""))


@register.filter
def with_staff_pictures(body: str) -> str:
    return figures.moved(body, STAFF_FOLDER)


@register.filter
def alt_texts(body: str) -> list[str]:
    return [unescape(figure["alt"]) for figure in figures.FIGURE.finditer(body)]


@register.filter
def byline(words: Words) -> str:
    return bylines.text(words.byline, list(map(bylines.shown_name, words.authors)))


@register.filter
def tone(state: State) -> str:
    return TONES.get(state, "")


@register.filter
def zoned(at: datetime, form: str) -> str:
    """A time with its zone, which Django's `T` leaves out in the hour that the clocks repeat."""
    local = timezone.localtime(at)
    return f"{dateformat.format(local, form)} {local.tzname()}"


@register.simple_tag
def clock() -> str:
    return zoned(timezone.now(), "H:i:s")


@register.inclusion_tag("desk/changes.html")
def changes(old: Manuscript, new: Manuscript) -> dict[str, object]:
    """Every difference between two manuscripts. The page needs diff.css."""
    return {"changes": diff.changes(old.words, new.words), "old": old, "new": new}


@register.inclusion_tag("writing/unsaved.html")
def unsaved_words(user: User, article: Article | None = None) -> dict[str, object]:
    """Offer what this person typed and did not save: all of it, or that of one article."""
    left = Unsaved.objects.left_by(user)
    return {"user": user, "left": left.filter(path__contains=article.key) if article else left}
