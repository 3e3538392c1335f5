"""What the analytics pages share: their connection, filters, panels and navigation."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from editorial.roles import Can
from ingest.models import Connection
from ingest.spectra import cache, credential, routes, wire
from ingest.spectra.query import MAX_PAGE, MAX_PAGE_SIZE, Query
from portal.dashboard.analytics import wording
from portal.dashboard.analytics.filters import Filters
from portal.staff import StaffRequest, needs

FILTERED_TABS = ("overview", "sentiment", "countries", "evidence")  # These share their filters.
OTHER_TABS = ("monitors", "topics", "reports", "check")
MONITOR_CHOICES = routes.monitors(Query(page_size=MAX_PAGE_SIZE))


class Page:
    def __init__(self, request: StaffRequest, connection: Connection, others: list[str]) -> None:
        self.request, self.connection, self.others = request, connection, others
        # Links keep to the chosen connection, where there is a choice.
        self.via = "?" + urlencode({"connection": connection.name}) if others else ""
        self.kept = QueryDict(self.via[1:])
        self.filters: Filters | None = None
        self.answers: dict[str, cache.Answer[Any]] = {}

    def read(self, **calls: routes.Call[Any]) -> Any:
        """Fetch these panels side by side, and return the data of the first, if it has come."""
        self.answers = cache.read(self.connection, calls)
        return self.answers[next(iter(calls))].data

    def read_filtered(self, main: routes.Route[Any], **beside: routes.Route[Any]) -> Any:
        """Like `read`, under the URL's filters. If they are not allowed, nothing is asked."""
        self.filters = filters = Filters(main, self.request.GET, timezone.now())
        choices = {"monitors": MONITOR_CHOICES} if "country" in filters.fields else {}
        data = None
        if filters.is_valid():
            calls = {n: r(filters.query) if r.parameters else r() for n, r in beside.items()}
            data = self.read(main=main(filters.query), **calls, **choices)
        else:
            self.answers = cache.peek(self.connection, choices)
        filters.offer("monitorId", {"": "Any", **self.monitor_names()}, "The monitor in this link")
        filters.offer("pageSize", {size: size for size in ("25", "50", "100")})
        return data

    def monitor_names(self) -> dict[str, str]:
        listed = self.answers.get("monitors", cache.Answer()).data
        return {str(monitor.id): monitor.name for monitor in listed.items} if listed else {}

    def drill(self, figures: wire.Analytics) -> Callable[[dict[str, str]], str]:
        """Links to the evidence behind these figures, as it stood when they were counted."""
        filters, path = self.filters, reverse("analytics:evidence")
        if filters is None:  # A report does not say which filters made it.
            return lambda narrower: ""
        return lambda narrower: filters.link(path, asOfUtc=figures.as_of_utc, **narrower)

    def pager(self) -> dict[str, object]:
        listed: wire.Page[Any] | None = self.answers["main"].data
        assert listed and self.filters, "Only a list that has arrived is paged."
        link, as_of = self.filters.link, listed.as_of_utc
        first = (listed.page - 1) * listed.page_size + 1
        last, total = first + len(listed.items) - 1, f"{listed.total_count:,}"
        more = listed.has_more and listed.page < MAX_PAGE
        return {
            "place": f"{first:,} to {last:,} of {total}" if listed.items else f"{total} in all",
            "previous": listed.page > 1 and link(page=listed.page - 1, asOfUtc=as_of),
            "next": more and link(page=listed.page + 1, asOfUtc=as_of),
        }

    def tabs(self) -> list[tuple[str, str]]:
        shared = self.filters if self.filters and "country" in self.filters.fields else None
        query = shared.link(pageSize=None).removesuffix("?") if shared else self.via
        return [
            (tab, reverse(f"analytics:{tab}") + (query if tab in FILTERED_TABS else self.via))
            for tab in FILTERED_TABS + OTHER_TABS
        ]

    def expiry_warning(self) -> str:
        issued = self.connection.secret_issued_at
        days = credential.reminder(issued, timezone.now())
        if days is None:
            return ""
        return f"{credential.warning(issued, days)} {credential.REMINDERS[days]}"

    def role_meaning(self) -> str:
        return wording.ROLES[self.filters.query.geography_role] if self.filters else ""

    def render(self, name: str, tab: str = "", status: int = 200, **context: Any) -> HttpResponse:
        context |= {"page": self, "tab": tab or name, "form": self.filters, **self.answers}
        return render(self.request, f"analytics/{name}.html", context, status=status)

    def render_panel(self, show: str, tab: str = "", **context: Any) -> HttpResponse:
        """A page of one panel: a list, or with its list's `tab`, one record."""
        failure = self.answers["main"].failure if tab else None
        context |= {"show": show, "title": wording.plain(show)}
        # htmx would discard a 404, and with it the explanation.
        missing = failure and failure.status == 404 and not self.request.htmx
        return self.render("single", tab or show, 404 if missing else 200, **context)


def analytics_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Guard a view, and hand it a `Page` on the connection that the URL names, or the first."""

    @needs(Can.SEE_ANALYTICS)
    @wraps(view)
    def with_page(request: StaffRequest, **arguments: Any) -> HttpResponse:
        found = {c.name: c for c in Connection.objects.in_use().filter(kind="spectra")}
        name = request.GET.get("connection") or next(iter(found), "")
        if name not in found:
            status = 404 if name else 200
            return render(request, "analytics/unconnected.html", {"name": name}, status=status)
        connection = found.pop(name)
        return view(Page(request, connection, list(found)), **arguments)

    return with_page
