"""Rejecting or holding many articles at once. Publishing is never done unread, so not here."""

from copy import deepcopy

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods
from msgspec import Struct

from editorial.errors import Refused, StaleDigest
from editorial.locks import press
from editorial.models import Article
from editorial.roles import Can
from editorial.words import printable
from portal.desk import actions
from portal.desk.writing import keeping
from portal.staff import StaffRequest, needs

MOST = 100
ACTIONS = {action.name: action for action in (actions.HOLD, actions.REJECT)}


class BulkForm(forms.Form):
    note = deepcopy(actions.STAFF_NOTE)


class Choice(Struct):
    article: Article
    digest: str  # As its row showed it.
    refusal: str = ""

    @property
    def stale(self) -> bool:
        return self.digest != self.article.latest.digest


@needs(Can.DECIDE)
@require_http_methods(["GET", "HEAD", "POST"])
def bulk(request: StaffRequest) -> HttpResponse:
    typed, kept = keeping.decision(request)
    if typed is None:
        return redirect("desk:queue")
    query = QueryDict(typed.get("back")).urlencode()
    back = f"{reverse('desk:queue')}?{query}"
    picked = request.POST.getlist("article") or typed.get("article", "").split()
    if not (action := ACTIONS.get(typed.get("verb", ""))):
        return HttpResponseBadRequest("Only holding and rejecting work in bulk.")
    if len(picked) > MOST or not (choices := _choices(picked)):
        messages.error(request, f"Select from 1 to {MOST} articles first.")
        return redirect(back)

    form = BulkForm(typed if "confirmed" in request.POST else None, initial=typed)
    context = kept | {"action": action, "choices": choices, "form": form}
    context |= {"back": back, "query": query}
    if not form.is_valid():
        return render(request, "desk/bulk.html", context, status=400 if form.errors else 200)
    refused = _decide(action, choices, request.user, form.cleaned_data["note"])
    keeping.decided(request)
    if done := len(choices) - len(refused):
        messages.success(request, f"{action.verdict.label}: {done} article{pluralize(done)}.")
    if refused:
        return render(request, "desk/bulk.html", context | {"refused": refused}, status=409)
    return redirect(back)


def _choices(picked: list[str]) -> list[Choice]:
    digests = dict(printable(value).partition(":")[::2] for value in picked)
    articles = Article.objects.arrived().select_related("manuscript")
    found = articles.defer("manuscript__body", "manuscript__markdown").filter(key__in=digests)
    return [Choice(article, digests[article.key]) for article in found.order_by("pk")]


def _decide(action: actions.Action, choices: list[Choice], editor: User, note: str) -> list[Choice]:
    """Returns those that were refused. The rest go ahead, in one commit."""
    with press():
        for choice in choices:
            try:
                action.verb(article=choice.article, digest=choice.digest, editor=editor, note=note)
            except StaleDigest:
                choice.refusal = "Its words have changed since the list was shown."
            except Refused as refusal:
                choice.refusal = str(refusal)
    return [choice for choice in choices if choice.refusal]
