"""Readers' pages are Jinja templates, which render several times faster than Django's own."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from django.db import Error
from django.templatetags.static import static
from jinja2 import Environment, Template
from markupsafe import Markup

from editorial.manuscripts.markup import with_scrolling_tables
from editorial.public import language
from editorial.public.direction import direction
from editorial.public.language import _, ngettext
from editorial.public.masthead import Masthead, absolute

STAFF_ERRORS = {"403.html", "403_csrf.html", "507.html"}


class PublicTemplate(Template):
    """Rendered with the masthead and in the site's language, even when Django asks for it."""

    def render(self, *args: Any, **kwargs: Any) -> str:
        context = dict(*args, **kwargs)
        masthead = context.get("masthead") or _read_masthead()
        with language.speaking(
            language.ENGLISH if self.name in STAFF_ERRORS else masthead.language
        ):
            return super().render(context, masthead=masthead, locale=language.current())


def environment(**options: Any) -> Environment:
    made = Environment(keep_trailing_newline=True, extensions=["jinja2.ext.i18n"], **options)
    made.template_class = PublicTemplate
    made.policies["ext.i18n.trimmed"] = True
    made.install_gettext_callables(_, ngettext, newstyle=True)  # type: ignore[attr-defined]
    made.globals["static"] = cache(static)
    made.filters |= {
        "absolute": absolute,
        "stamp": _stamp,
        "time_tag": _time_tag,
        "day_tag": _day_tag,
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
    return Markup(f'<time datetime="{_stamp(local)}">{language.current().moment(local)}</time>')


def _day_tag(at: datetime, masthead: Masthead) -> Markup:
    local = at.astimezone(ZoneInfo(masthead.time_zone))
    return Markup(f'<time datetime="{_stamp(local)}">{language.current().day(local.date())}</time>')
