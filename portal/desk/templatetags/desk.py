from datetime import datetime

from django import template
from django.utils import dateformat, timezone

from editorial.models import Manuscript
from editorial.public.direction import direction
from editorial.vocabulary import State
from portal.desk import diff

register = template.Library()

TONES = {
    State.PUBLIC: "good",
    State.REVIEW: "info",
    State.SCHEDULED: "info",
    State.HELD: "warn",
    State.UNAVAILABLE: "warn",
    State.CONFLICT: "bad",
    State.WITHDRAWN: "bad",
}


@register.filter(name="direction")
def direction_of(text: object) -> str:
    return direction(str(text or ""))


@register.filter
def tone(state: State) -> str:
    return TONES.get(state, "")


@register.filter
def zoned(moment: datetime, form: str) -> str:
    """A time with its zone, which Django's `T` leaves out in the hour that the clocks repeat."""
    local = timezone.localtime(moment)
    return f"{dateformat.format(local, form)} {local.tzname()}"


@register.simple_tag
def clock() -> str:
    return zoned(timezone.now(), "H:i:s")


@register.inclusion_tag("desk/changes.html")
def changes(old: Manuscript, new: Manuscript) -> dict[str, object]:
    """Every difference between two manuscripts. The page needs diff.css."""
    return {"changes": diff.changes(old.words, new.words), "old": old, "new": new}
