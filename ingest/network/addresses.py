"""Which addresses a connection may have."""

import ipaddress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError


def validate_service_url(url: str, *, query: bool = False) -> None:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or not url.isprintable() or " " in url:
        raise ValidationError("Give the service's address, such as https://feed.example.org.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise ValidationError("The address must start with https://, unless it is on loopback.")
    if "@" in parts.netloc or "#" in url:
        raise ValidationError("The address cannot hold a password or a fragment.")
    if "?" in url and not query:
        raise ValidationError("The address cannot hold a query.")


def folder_of(url: str) -> Path | None:
    """The folder that a file:/// URL names."""
    return Path(unquote(url.removeprefix("file://"))) if url.startswith("file:///") else None


def without_query(url: str) -> str:
    """For wherever an address is shown or recorded, since a query may hold a key."""
    return url.partition("?")[0]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
