"""The audit log: staff's entries and publishers' decisions, merged by time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from msgspec import Struct

from editorial.models import Article, AuditEntry, Decision
from editorial.roles import Can
from editorial.search.staff import StaffSearch
from editorial.vocabulary import State
from portal.desk.article.history import publishers_title
from portal.desk.forms import SearchForm
from portal.staff import StaffRequest, needs

PAGE_SIZE = 50
EARLIEST = datetime(1, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
PUBLISHERS, STAFF = 0, 1

# A row's time, table and id. Paging by it costs the same at any depth.
Position = tuple[datetime, int, int]


class LogRow(Struct):
    position: Position
    who: str
    what: str
    subject: str
    detail: str = ""
    decision: Decision | None = None

    @property
    def cursor(self) -> str:
        at, table, id = self.position
        return f"{(at - EARLIEST) // MICROSECOND}-{table}-{id}"


class AuditForm(SearchForm):
    kind = forms.ChoiceField(
        label="Show",
        required=False,
        choices=[
            ("", "Everything"),
            ("editors", "Editors' decisions"),
            ("publishers", "Publishers' decisions"),
            ("changes", "Other changes"),
        ],
    )
    before = forms.RegexField(
        r"^[0-9]{1,18}-[01]-[0-9]{1,18}\Z", required=False, widget=forms.HiddenInput
    )

    def clean_before(self) -> Position | None:
        if not self.cleaned_data["before"]:
            return None
        microseconds, table, id = map(int, self.cleaned_data["before"].split("-"))
        try:
            return EARLIEST + microseconds * MICROSECOND, table, id
        except OverflowError:
            raise forms.ValidationError("The log has no such page.") from None

    def span(self, column: str, table: int) -> Q:
        span = self.within(column)
        if before := self.cleaned_data["before"]:
            at, its_table, id = before
            ties = Q(pk__lt=id) if table == its_table else Q(pk__isnull=table > its_table)
            span &= Q(**{f"{column}__lte": at}) & (Q(**{f"{column}__lt": at}) | ties)
        return span


@needs(Can.DECIDE)
@require_safe
def audit(request: StaffRequest) -> HttpResponse:
    form = AuditForm(request.GET)
    if not form.is_valid():
        return render(request, "desk/audit.html", {"form": form}, status=400)
    search = StaffSearch(query) if (query := form.cleaned_data["q"]) else None
    rows = [*_staff_rows(form, search), *_publisher_rows(form, search)]
    rows.sort(key=lambda row: row.position, reverse=True)
    older = rows[PAGE_SIZE - 1].cursor if len(rows) > PAGE_SIZE else None
    return render(
        request, "desk/audit.html", {"form": form, "rows": rows[:PAGE_SIZE], "older": older}
    )


def _staff_rows(form: AuditForm, search: StaffSearch | None) -> Iterator[LogRow]:
    if (kind := form.cleaned_data["kind"]) == "publishers":
        return
    entries = AuditEntry.objects.filter(form.span("at", STAFF))
    if kind:
        entries = entries.filter(decision__isnull=kind == "changes")
    if search:
        entries = entries.filter(search.audit_entries())
    found = list(entries.order_by("-at", "-pk")[: PAGE_SIZE + 1])
    decisions = _decisions_with_titles().in_bulk([entry.decision_id for entry in found])
    for entry in found:
        decision = decisions.get(entry.decision_id)
        position = entry.at, STAFF, entry.pk
        yield LogRow(position, entry.actor, entry.wording, entry.subject, entry.detail, decision)


def _publisher_rows(form: AuditForm, search: StaffSearch | None) -> Iterator[LogRow]:
    if form.cleaned_data["kind"] not in ("", "publishers"):
        return
    decisions = Decision.objects.filter(form.span("decided_at", PUBLISHERS), editor__isnull=True)
    if search:
        decisions = decisions.filter(search.decisions())
    arrived = decisions.exclude(article__in=Article.objects.filter(state=State.STAGED))
    ids = list(arrived.order_by("-decided_at", "-pk").values_list("pk", flat=True)[: PAGE_SIZE + 1])
    for decision in _decisions_with_titles().filter(pk__in=ids):
        yield LogRow(
            (decision.decided_at, PUBLISHERS, decision.pk),
            f"The publisher ({decision.article.source})",
            publishers_title(decision),
            str(decision.article),
            decision=decision,
        )


def _decisions_with_titles() -> QuerySet[Decision]:
    return Decision.objects.select_related("article", "manuscript").only(
        *("digest", "verdict", "decided_at", "effective_at", "version", "reference", "note"),
        *("article__key", "article__source", "article__upstream_id", "manuscript__title"),
    )
