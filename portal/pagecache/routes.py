"""Which requests ask for a page that is the same for everyone, and under which address."""

from functools import lru_cache
from urllib.parse import parse_qsl, urlencode

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.http.request import split_domain_port, validate_host
from django.urls import Resolver404, ResolverMatch, resolve
from granian.rsgi import Scope

LONGEST_ADDRESS = 2000  # Longer ones are answered, but not remembered.


def may_share(scope: Scope) -> bool:
    """False where Django would refuse the host, or redirect to HTTPS."""
    headers = scope.headers
    return (
        scope.method in ("GET", "HEAD")
        and _is_ours(headers.get("host") or scope.authority or "")
        and (
            headers.get("x-forwarded-proto", "https") == "https" or not settings.SECURE_SSL_REDIRECT
        )
    )


def address_of(path: str, query: str) -> str | None:
    """A public page's address, with only the parameters that its view reads."""
    if len(path) + len(query) > LONGEST_ADDRESS or "?" in path:
        return None
    return _address_of(path, query)


def public_view(path: str) -> ResolverMatch | None:
    """A view says that it is public by naming its `parameters`."""
    return _public_view(path) if len(path) <= LONGEST_ADDRESS else None


@lru_cache(maxsize=256)
def _public_view(path: str) -> ResolverMatch | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None
    return match if hasattr(match.func, "parameters") else None


@lru_cache(maxsize=256)
def _address_of(path: str, query: str) -> str | None:
    if path.startswith(str(settings.STATIC_URL)):
        parameters = ("v",)
    elif match := public_view(path):
        parameters = match.func.parameters  # type: ignore[attr-defined]
    else:
        return None
    # Latin-1 takes any bytes there and back, so Django decodes just what was sent.
    pairs = parse_qsl(query.encode().decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    kept = urlencode([pair for pair in pairs if pair[0] in parameters], encoding="latin-1")
    return f"{path}?{kept}" if kept else path


@lru_cache(maxsize=32)
def _is_ours(host: str) -> bool:
    domain, _ = split_domain_port(host)
    return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)


@receiver(setting_changed)
def _forget(**_: object) -> None:
    for remembered in _public_view, _address_of, _is_ours:
        remembered.cache_clear()
