import re
from datetime import datetime
from functools import cache

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from ingest.kinds.spectra import countries, schema
from portal.dashboard.analytics import wording
from portal.dashboard.analytics.page import AnalyticsPage

register = template.Library()
register.filter(wording.plain)
register.filter(wording.is_sample)
register.filter(wording.provider)
register.filter(wording.last_collection)
register.filter(wording.tone)
register.filter(wording.why_no_results)
register.filter(wording.why_empty)
register.filter(wording.reading)
register.filter(wording.places)
register.filter(wording.lacking)
register.simple_tag(AnalyticsPage.table_link)

WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)


@register.filter
def figure(count: int) -> str:
    return f"{count:,}"


@register.filter
def share_of(count: int, whole: int) -> str:
    if whole <= 0:
        return "–"
    return "<1%" if 0 < count * 100 < whole else f"{count / whole:.0%}"


@register.filter
def providers(names: list[str]) -> str:
    return ", ".join(map(wording.provider, names))


@register.filter
def country_names(codes: list[str]) -> str:
    return ", ".join(countries.name_of(code) or code for code in codes)


@register.filter
def is_web_address(address: str | None) -> bool:
    return bool(WEB_ADDRESS.fullmatch(address or ""))


@register.filter
def titled_first(items: list[schema.Evidence]) -> list[schema.Evidence]:
    return sorted(items, key=lambda item: not item.title)


@register.filter
def standing(coverage: schema.ProviderCoverage) -> wording.Freshness:
    return wording.standing(coverage, timezone.now())


@register.filter
def utc(when: datetime | None, otherwise: str = "Never") -> str:
    """SPECTRA counts its days in UTC, so every time beside its figures is in UTC too."""
    if when is None:
        return otherwise
    shown = f"{when.day} {when:%b %Y, %H:%M} UTC"
    return format_html('<time datetime="{}">{}</time>', when.isoformat(), shown)


@register.simple_tag
@cache
def country_options() -> SafeString:
    names = [*countries.names().values(), countries.name_of(countries.UNKNOWN)]
    return format_html_join("", '<option value="{}"></option>', ((name,) for name in names))
