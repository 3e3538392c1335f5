"""Asking for a decision and recording it. The digest always comes from the page that was read."""

from collections.abc import Callable
from copy import deepcopy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from editorial import verbs
from editorial.errors import Refused, StaleDigest
from editorial.roles import Can
from portal.desk import actions, explaining
from portal.desk.actions import Action
from portal.desk.forms import DecisionForm, note_field
from portal.desk.history import History
from portal.desk.writing import keeping
from portal.staff import StaffRequest, needs


def view(action: Action) -> Callable[[StaffRequest, str], HttpResponse]:
    @needs(action.permission)
    @require_http_methods(["GET", "HEAD", "POST"])
    def decide(request: StaffRequest, key: str) -> HttpResponse:
        history = History(key)
        typed, kept = keeping.decision(request)
        if typed is None:
            if not (seen := request.GET.get("digest")):
                return redirect("desk:article", key)
            form = _form(action, history, None)
            form.initial["digest"] = history.article.latest.digest
            return _ask(request, action, history, form, seen, kept)

        seen = typed.get("digest", "")
        form = _form(action, history, typed)
        if form.is_valid() and request.method == "POST":
            try:
                action.verb(article=history.article, editor=request.user, **form.arguments())
            except StaleDigest:
                pass  # The page says so, and shows the difference.
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                keeping.decided(request)
                messages.success(request, action.done)
                return redirect("desk:article", key)
        history = History(key)
        # What was typed is kept. Sent again from beside the difference, it names the new words.
        form.data = {**form.data, "digest": history.article.latest.digest}
        return _ask(request, action, history, form, seen, kept)

    return decide


@needs(Can.DRAFT)
@require_POST
def restore(request: StaffRequest, key: str, number: int) -> HttpResponse:
    history, seen = History(key), request.POST.get("digest", "")
    earlier = history.manuscript(number)
    try:
        verbs.restore(article=history.article, digest=seen, editor=request.user, manuscript=earlier)
    except StaleDigest:
        history = History(key)
        context = {"article": history.article, "restoring": number} | _staleness(history, seen)
        return render(request, "desk/decide.html", context, status=409)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"Manuscript {number} is restored as a new manuscript.")
    return redirect("desk:article", key)


def _form(action: Action, history: History, data: dict[str, str] | None) -> DecisionForm:
    form, desk = action.form(data), history.desk
    if action.note:
        form.fields["note"] = deepcopy(action.note)
    if action is actions.SCHEDULE and history.publication:
        form.fields["note"] = note_field("Correction note", actions.PUBLIC)
    if desk.withdrawal and action.note is actions.EXPLANATION:
        form.initial["note"] = desk.withdrawal.note
    if desk.schedule and desk.schedule.effective_at and action.verb is verbs.publish:
        at = timezone.localtime(desk.schedule.effective_at)
        form.initial = {"day": at.date(), "time": at.time(), "note": desk.schedule.note}
    return form


def _ask(
    request: StaffRequest,
    action: Action,
    history: History,
    form: DecisionForm,
    seen: str,
    kept: dict[str, object],
) -> HttpResponse:
    """The confirmation page, which spells out what will follow."""
    context = {"article": history.article, "action": action, "form": form, "history": history}
    context |= kept | (stale := _staleness(history, seen))
    context["refusal"] = refusal = history.refusal(action.verdict, request.user)
    if not refusal and action is not actions.SCHEDULE:
        outcome = history.forecast(action.verdict)
        context["afterwards"] = explaining.afterwards(history, outcome)
        number = history.numbers[outcome.manuscript] if outcome.manuscript else None
        if number and number != history.live_number:
            context |= {"going_live": history.manuscript(number), "number": number}
            if not stale and (had := history.last_public_number) and had != number:
                context["last_public"] = history.manuscript(had)
    status = 409 if stale or refusal else 400 if form.errors else 200
    return render(request, "desk/decide.html", context, status=status)


def _staleness(history: History, seen: str) -> dict[str, object]:
    if seen == history.article.latest.digest:
        return {}
    number = history.number_of(seen)
    return {"stale": True, "seen": history.manuscript(number) if number else None}
