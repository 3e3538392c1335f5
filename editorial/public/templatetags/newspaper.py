from datetime import datetime
from zoneinfo import ZoneInfo

from django import template
from django.db import Error
from django.utils.safestring import SafeString, mark_safe

from editorial.public.masthead import Masthead, absolute

register = template.Library()
register.filter("absolute", absolute)


@register.simple_tag
def read_masthead() -> Masthead:
    """For the error pages that Django renders, which must not fail with the database."""
    try:
        return Masthead.current()
    except Error:
        return Masthead()


@register.filter
def stamp(at: datetime) -> str:
    return at.isoformat(timespec="seconds")


@register.filter
def moment(at: datetime, masthead: Masthead) -> SafeString:
    local = at.astimezone(ZoneInfo(masthead.time_zone))
    return mark_safe(f'<time datetime="{stamp(local)}">{local.day} {local:%B %Y, %H:%M %Z}</time>')
