"""Adding and removing redirects. An old address answers only where this site has no page."""

from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.manuscripts import slugs
from editorial.models import Article, AuditEntry, Publication, SiteVersion, Topic
from editorial.public.urls import urlpatterns
from editorial.redirects import addresses, lookup
from editorial.redirects.audit_actions import RedirectAction
from editorial.redirects.models import Redirect
from editorial.roles import Actor, Can, require
from editorial.topics import finding, targets

LONGEST_ADDRESS = 2000
MOST_HOPS = 20
NO_TARGET = {"article_id": None, "topic": "", "other_topic": "", "target": ""}
STAFF_FOLDERS = ("accounts", "admin", "dashboard", "desk", "static", "healthz", "readyz")


def save(*, pairs: Sequence[tuple[str, str]], by: Actor) -> dict[int, str]:
    """Each old address and its new one, replacing any that it had. Returns the faults by place."""
    require(by, Can.MANAGE_REDIRECTS)
    faults: dict[int, str] = {}
    for batch in bulk.batches(enumerate(pairs), 100):
        with publication_lock():
            for place, (old, new) in batch:
                try:
                    address = _old_address(old)
                    row = _row(address, _target(address, new.strip()))
                    bulk.insert(Redirect, [row], replacing="digest")
                except Refused as refusal:
                    faults[place] = str(refusal)
            SiteVersion.renew()  # A 404 may be cached.
    if saved := len(pairs) - len(faults):
        AuditEntry.write(by, RedirectAction.SAVED, f"{saved:,} redirect{'s' * (saved > 1)}")
    return faults


def remove(*, redirect: Redirect, by: Actor) -> None:
    require(by, Can.MANAGE_REDIRECTS)
    with publication_lock():
        if Redirect.objects.filter(pk=redirect.pk).delete()[0]:
            AuditEntry.write(by, RedirectAction.REMOVED, f"Redirect no. {redirect.pk}")
            SiteVersion.renew()


def add_new(targets: Mapping[str, bulk.Row]) -> None:
    """For normal addresses. One that has a redirect keeps it. Call it in `publication_lock`."""
    rows = {row["digest"]: row for row in (_row(*each) for each in targets.items())}
    for batch in bulk.batches(list(rows)):
        for taken in Redirect.objects.filter(digest__in=batch).values_list("digest", flat=True):
            del rows[taken]
    bulk.insert(Redirect, list(rows.values()))


def is_reserved(address: str) -> bool:
    """Whether this site always has a page of its own at this normal address."""
    return address in _fixed_pages() or address[1:].partition("/")[0] in STAFF_FOLDERS


@cache
def _fixed_pages() -> set[str]:
    fixed = (route for route in urlpatterns if not route.pattern.regex.groups)
    return {addresses.normal(f"/{route.pattern}") for route in fixed}


def _row(address: str, target: bulk.Row) -> bulk.Row:
    return {"digest": addresses.digest(address), "address": address} | NO_TARGET | target


def _old_address(typed: str) -> str:
    if len(typed) > LONGEST_ADDRESS or not (address := addresses.normal(typed)):
        raise Refused("Begin the old address with / or https://, as in /2013/01/05/harbour/.")
    if parse_qsl(urlsplit(typed.strip()).query) and "?" not in address:
        known = ", ".join(addresses.PARAMETERS)
        raise Refused(f"The old address can have no parameter but one of these: {known}.")
    if is_reserved(address) or _article_at(address, published=True):
        raise Refused("This site has a page of its own at the old address.")
    return address


def _target(old: str, typed: str) -> bulk.Row:
    """A story or topic is kept as itself, so that its slug shows only while it is public."""
    if typed.startswith(f"{settings.PORTAL_URL}/"):
        typed = typed.removeprefix(settings.PORTAL_URL)
    wrong = Refused("Begin the new address with / or https://, and leave no space in it.")
    if len(typed) > LONGEST_ADDRESS or not typed.isprintable() or {" ", "\\"} & set(typed):
        raise wrong
    if not typed.startswith("/") or typed.startswith("//"):
        try:
            URLValidator(["http", "https"])(typed)
        except ValidationError:
            raise wrong from None
        return {"target": typed}
    match targets.find(typed):
        case (Publication(pk=id), rest):
            return {"article_id": id, "target": rest}
        case (Topic() as topic, rest):
            return {"topic": finding.current(topic).identity, "target": rest}
    address = addresses.normal(typed)
    if article := _article_at(address):
        return {"article_id": article}
    if address.startswith(("/articles/", "/pages/")) and address.count("/") == 2:
        raise Refused("No article has the new address.")
    for _ in range(MOST_HOPS):
        if address == old:
            break
        onward, _is_feed = lookup.find(address)
        if not (onward and onward.target.startswith("/")):
            return {"target": typed}
        address = addresses.normal(onward.target)
    raise Refused("That would send readers round in a circle.")


def _article_at(address: str, *, published: bool = False) -> int | None:
    folder, _, name = address[1:].partition("/")
    if folder not in ("articles", "pages"):
        return None
    if slugs.KEY.fullmatch(name) and not published:
        return Article.objects.filter(key=name).values_list("pk", flat=True).first()
    return Publication.objects.filter(slug=name).values_list("pk", flat=True).first()
