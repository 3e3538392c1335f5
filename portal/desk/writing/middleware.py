"""What a writer is told when their words did not reach the page that they were sent to."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse

from portal.desk.writing.forms import CopyForm
from portal.desk.writing.models import Unsaved

NOT_KEPT = "so the portal can neither save nor keep these words. Copy them before you leave."


def answer(request: HttpRequest, writer: User, kept: Unsaved | None) -> HttpResponse:
    is_writer = request.user == writer
    is_colleague = request.user.is_authenticated and not is_writer
    if not writer.is_active:
        reason = f"Your account has been deactivated, {NOT_KEPT}"
    elif not kept:
        reason = f"Your role no longer allows this, {NOT_KEPT}"
    elif not kept.is_stored:
        reason, kept = f"The article has been erased, {NOT_KEPT}", None
    elif is_colleague:
        reason = (
            f"{request.user} has signed in on this browser since you began."
            f" Your words are kept for you: sign in as {writer} to go on with them."
        )
    elif is_writer:
        reason = "Your words are kept, but not saved yet."
    else:
        reason = "Your sign-in has expired. Your words are kept: save to go on."

    if request.POST.get("action") == "live":
        token = get_token(request) if is_writer else ""  # Each sign-in changes it.
        return JsonResponse({"reason": reason, "kept": bool(kept), "token": token}, status=403)
    if kept and not is_colleague:
        return redirect(kept.address if is_writer else _sign_in_for(kept))
    context = {
        "reason": reason,
        "writer": writer,
        "sign_in": kept and _sign_in_for(kept),
        "typed": _typed(request),
    }
    return render(request, "writing/turned_away.html", context, status=403)


def _sign_in_for(kept: Unsaved) -> str:
    return reverse("account_login", query={"next": kept.address, "kept": "yes"})


def _typed(request: HttpRequest) -> dict[str, str]:
    """By label. They came with this request, so showing them gives nothing away."""
    labels = CopyForm.LABELS | {"note": "Note", "reason": "Reason"}
    return {label: words for name, label in labels.items() if (words := request.POST.get(name))}
