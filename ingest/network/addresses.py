"""Which addresses a secret may be sent to."""

import ipaddress
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError


def validate_service_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or not url.isprintable() or " " in url:
        raise ValidationError("Give the service's address, such as https://feed.example.org.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise ValidationError("The address must start with https://, unless it is on loopback.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValidationError("The address cannot hold a password, a query or a fragment.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
