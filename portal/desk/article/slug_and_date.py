"""The page where an editor changes an article's slug, or gives it its true date."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from editorial import stale_forms
from editorial.decisions import slug_and_date
from editorial.models import Article, Publication
from editorial.roles import Can
from editorial.vocabulary import State
from portal.desk.forms import NoteField, SeenForm
from portal.staff import StaffRequest, needs

EARLIEST_YEAR = 1600


class SlugForm(SeenForm):
    slug = NoteField(
        help_text="The end of its address. Every earlier one will redirect to it.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )

    def save(self, article: Article, request: StaffRequest) -> str:
        slug_and_date.change_slug(article=article, editor=request.user, **self.cleaned_data)
        return f"Its slug is now “{Publication.objects.get(pk=article.pk).slug}”."


class DateForm(SeenForm):
    day = forms.DateField(
        required=False,
        help_text="Leave it empty to date it from its approval here.",
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    time = forms.TimeField(required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["time"].help_text = f"In the site's zone, {timezone.get_current_timezone()}."

    def clean(self) -> None:
        given = self.cleaned_data
        day, time, given["at"] = given.get("day"), given.get("time"), None
        if day and not EARLIEST_YEAR <= day.year <= timezone.localdate().year:
            self.add_error("day", f"Give a day in the past, from the year {EARLIEST_YEAR} on.")
        elif day and time:
            local = datetime.combine(day, time, timezone.get_current_timezone())
            given["at"] = local.astimezone(UTC)
        elif day and "time" in given:
            self.add_error("time", "Give the time too.")

    def save(self, article: Article, request: StaffRequest) -> str:
        at, seen = self.cleaned_data["at"], self.cleaned_data["seen"]
        slug_and_date.set_true_date(article=article, editor=request.user, at=at, seen=seen)
        return "Its date is saved." if at else "It is dated from its approval here."


@needs(Can.DECIDE)
def page(request: StaffRequest, key: str) -> HttpResponse:
    article = get_object_or_404(Article.objects.arrived().exclude(state=State.ERASED), key=key)
    publication = Publication.objects.filter(pk=article.pk).first()
    date = article.true_date and timezone.localtime(article.true_date)
    slug = publication and publication.slug
    slug_form = SlugForm(initial={"slug": slug, "seen": stale_forms.fingerprint(slug)})
    seen = stale_forms.fingerprint(article.true_date)
    date_form = DateForm(initial={"day": date, "time": date, "seen": seen})
    sent: SlugForm | DateForm | None = None
    if request.method == "POST":
        if "slug" in request.POST:
            sent = slug_form = SlugForm(request.POST, initial=slug_form.initial)
        else:
            sent = date_form = DateForm(request.POST, initial=date_form.initial)
        if sent.is_valid():
            with sent.refusals(seen=sent.initial["seen"]):
                messages.success(request, sent.save(article, request))
                return redirect("desk:article", key)
    context = {
        "article": article,
        "publication": publication,
        "form": sent,
        "slug_form": slug_form,
        "date_form": date_form,
    }
    return render(request, "desk/slug_and_date.html", context, status=400 if sent else 200)
