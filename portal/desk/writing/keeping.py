"""Keeping what was typed before anything can refuse it.

The writing page carries a signed ticket that names its writer. With it, words that arrive after the
sign-in or the CSRF token has expired are put aside for that writer. A ticket can do nothing else.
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
from editorial.roles import Can, may
from editorial.vocabulary import State
from editorial.words import printable
from portal.desk.writing.forms import CopyForm
from portal.desk.writing.models import KEPT_FOR, Unsaved

SALT = "portal.desk.writing"
PAGES = {"desk:writing:new", "desk:writing:new_page", "desk:writing:edit"}


def ticket(writer: User, key: str) -> str:
    return signing.dumps([writer.pk, key], salt=SALT)


def keep(request: HttpRequest, writer: User) -> Unsaved:
    """Put aside the posted fields and image. An image sent earlier stays until replaced."""
    holder, key = _read_ticket(request)
    typed = {name: printable(request.POST.get(name, "")) for name in CopyForm.TYPED}
    kept: dict[str, object] = {"path": request.path, "typed": typed, "upload_fault": ""}
    if file := request.FILES.get("image"):
        try:
            picture = images.prepare(file.read(images.MOST_BYTES + 1))
        except Refused as refusal:
            kept["upload_fault"] = str(refusal)
        else:
            kept["upload"] = msgspec.msgpack.encode(picture)
            typed["remove_image"] = ""
    request.words_kept = True  # type: ignore[attr-defined]
    key = key if holder == writer.pk else new_key()
    with press():  # So that an erasure comes wholly before this, or wholly after.
        keys = [key, *request.path.split("/")]
        if Article.objects.filter(key__in=keys, state=State.ERASED).exists():
            return Unsaved(key=key, writer=writer, **kept)
        return Unsaved.objects.update_or_create(key=key, writer=writer, defaults=kept)[0]


def sweep() -> None:
    Unsaved.objects.filter(kept_at__lt=timezone.now() - KEPT_FOR).delete()


class KeepingMiddleware(MiddlewareMixin):
    """Keeps the words of a request that was turned away before it reached the writing page."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        match = request.resolver_match
        if not (match and match.view_name in PAGES and request.method == "POST"):
            return response
        if response.status_code not in (302, 403) or hasattr(request, "words_kept"):
            return response
        writer = User.objects.filter(pk=_read_ticket(request)[0]).first()
        if not (writer and may(writer, Can.DRAFT)):
            return response
        back = keep(request, writer).address
        return redirect(back) if request.user.is_authenticated else redirect_to_login(back)


def _read_ticket(request: HttpRequest) -> tuple[int, str]:
    try:
        writer, key = signing.loads(request.POST.get("ticket", ""), salt=SALT, max_age=KEPT_FOR)
    except signing.BadSignature:
        return 0, ""
    return writer, key
