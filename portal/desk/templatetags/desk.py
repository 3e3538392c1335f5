from django import template

from editorial.models import Manuscript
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


@register.filter
def tone(state: State) -> str:
    return TONES.get(state, "")


@register.inclusion_tag("desk/changes.html")
def changes(old: Manuscript, new: Manuscript) -> dict[str, object]:
    """Every difference between two manuscripts. The page needs diff.css."""
    return {"changes": diff.changes(old.words, new.words), "old": old, "new": new}
