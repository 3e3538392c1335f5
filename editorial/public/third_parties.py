"""Letting readers' pages load a newsroom's statistics or advertisements: PORTAL_CSP_ORIGINS."""

from functools import cache

from csp.utils import build_policy
from django.conf import settings
from django.http import HttpResponse

LOADED = ("font-src", "img-src", "media-src", "script-src", "style-src")


def admit(response: HttpResponse) -> None:
    """Only to a page that anyone may read: never a staff page, nor an unpublished preview."""
    if settings.PORTAL_CSP_ORIGINS and "no-store" not in response.get("Cache-Control", ""):
        policy = _policy(settings.PORTAL_CSP_ORIGINS, settings.PORTAL_URL)
        response["Content-Security-Policy"] = policy
        # Staff pages have another policy, so a script gets no hold on one that it opens.
        response["Cross-Origin-Opener-Policy"] = "same-origin-allow-popups"


@cache
def _policy(origins: tuple[str, ...], site: str) -> str:
    # Editors read these pages while signed in, so a script here must not fetch or frame the desk.
    reach = {"connect-src": [f"{site}/api/", *origins], "frame-src": list(origins)}
    return str(build_policy(update=dict.fromkeys(LOADED, origins), replace=reach))
