"""Readers' pages are Jinja templates, which render several times faster than Django's own."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from django.db import Error
from django.templatetags.static import static
from jinja2 import Environment
from markupsafe import Markup

from editorial.manuscripts.markup import with_scrolling_tables
from editorial.public.direction import direction
from editorial.public.masthead import Masthead, absolute


def environment(**options: Any) -> Environment:
    made = Environment(keep_trailing_newline=True, **options)
    made.globals = {"static": cache(static), "read_masthead": _read_masthead}
    made.filters |= {
        "absolute": absolute,
        "stamp": _stamp,
        "time_tag": _time_tag,
        "direction": direction,
        "with_scrolling_tables": with_scrolling_tables,
    }
    return made


def _read_masthead() -> Masthead:
    """For the error pages that Django renders, which must not fail with the database."""
    try:
        return Masthead.current()
    except Error:
        return Masthead()


def _stamp(at: datetime) -> str:
    return at.isoformat(timespec="seconds")


def _time_tag(at: datetime, masthead: Masthead) -> Markup:
    local = at.astimezone(ZoneInfo(masthead.time_zone))
    return Markup(f'<time datetime="{_stamp(local)}">{local.day} {local:%B %Y, %H:%M %Z}</time>')
