"""Keeping what was typed before anything can refuse it.

The writing page and each decision's page carry a signed ticket that names their writer. With it,
words that arrive after the sign-in or the CSRF token has expired are put aside for that writer.
A ticket can do nothing else.
"""

import msgspec
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from editorial import images
from editorial.errors import Refused
from editorial.locks import press
from editorial.models.articles import Article, new_key
from editorial.roles import may
from editorial.vocabulary import State
from editorial.words import printable
from portal.desk.writing.forms import CopyForm
from portal.desk.writing.models import KEPT_FOR, Unsaved
from portal.staff import StaffRequest

SALT = "portal.desk.writing"
PAGES = {"desk:writing:new", "desk:writing:new_page", "desk:writing:edit"}
# What a decision's page may hold. Consent to an erasure is not kept: it is given afresh.
DECISION = ("digest", "note", "reason", "day", "time", "which", "verb", "article", "back")


def ticket(writer: User, key: str) -> str:
    return signing.dumps([writer.pk, key], salt=SALT)


def keep(request: HttpRequest, writer: User) -> Unsaved:
    """Put aside the posted fields and image. An image sent earlier stays until replaced."""
    holder, key = _read_ticket(request)
    if request.resolver_match and request.resolver_match.view_name in PAGES:
        typed = {name: printable(request.POST.get(name, "")) for name in CopyForm.TYPED}
    else:
        typed = {name: printable(" ".join(request.POST.getlist(name))) for name in DECISION}
    kept: dict[str, object] = {"path": request.path, "typed": typed, "upload_fault": ""}
    if file := request.FILES.get("image"):
        try:
            picture = images.prepare(file.read(images.MOST_BYTES + 1))
        except Refused as refusal:
            kept["upload_fault"] = str(refusal)
        else:
            kept["upload"] = msgspec.msgpack.encode(picture)
            typed["remove_image"] = ""
    request.words_heard = True  # type: ignore[attr-defined]
    key = key if holder == writer.pk else new_key()
    picked = typed.get("article", "").split()
    with press():  # So that an erasure comes wholly before this, or wholly after.
        keys = [key, *request.path.split("/"), *(pick.partition(":")[0] for pick in picked)]
        if Article.objects.filter(key__in=keys, state=State.ERASED).exists():
            return Unsaved(key=key, writer=writer, **kept)
        return Unsaved.objects.update_or_create(key=key, writer=writer, defaults=kept)[0]


def decision(request: StaffRequest) -> tuple[dict[str, str] | None, dict[str, object]]:
    """What a decision's page was sent, now or before signing in, and desk/kept.html's context."""
    request.words_heard = True  # type: ignore[attr-defined]
    if request.method == "POST":
        key = _read_ticket(request)[1] or new_key()
        return request.POST.dict(), {"ticket": ticket(request.user, key)}
    mine = Unsaved.objects.filter(writer=request.user, path=request.path)
    if "unsaved" in request.GET and (kept := mine.filter(key=request.GET["unsaved"]).first()):
        return kept.typed, {"ticket": ticket(request.user, kept.key), "restored": True}
    return None, {"ticket": ticket(request.user, new_key())}


def decided(request: StaffRequest) -> None:
    Unsaved.objects.filter(writer=request.user, key=_read_ticket(request)[1]).delete()
    sweep()


def sweep() -> None:
    Unsaved.objects.filter(kept_at__lt=timezone.now() - KEPT_FOR).delete()


class KeepingMiddleware(MiddlewareMixin):
    """Keeps the words of a request that was turned away before it reached its page."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        if not (match and match.namespaces[:1] == ["desk"] and request.method == "POST"):
            return response
        if response.status_code not in (302, 403) or hasattr(request, "words_heard"):
            return response
        if match.view_name not in PAGES and not request.POST.keys() & {"note", "reason", "day"}:
            return response
        writer = User.objects.filter(pk=_read_ticket(request)[0]).first()
        if not (writer and may(writer, match.func.permission)):  # type: ignore[attr-defined]
            return response
        back = keep(request, writer).address
        return redirect(back) if request.user.is_authenticated else redirect_to_login(back)


def _read_ticket(request: HttpRequest) -> tuple[int, str]:
    try:
        writer, key = signing.loads(request.POST.get("ticket", ""), salt=SALT, max_age=KEPT_FOR)
    except signing.BadSignature:
        return 0, ""
    return writer, key
