"""Checking the redirects that staff give, and working out what each leads to."""

from collections.abc import Iterable, Sequence
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from editorial.database import bulk
from editorial.errors import Refused
from editorial.manuscripts import slugs
from editorial.models import Article, Publication, Topic
from editorial.public.urls import urlpatterns
from editorial.redirects import addresses, lookup
from editorial.redirects.models import Redirect
from editorial.topics import finding, targets

LONGEST_ADDRESS = 2000
MOST_HOPS = 20
NO_TARGET = {"article_id": None, "topic": "", "other_topic": "", "target": ""}
STAFF_FOLDERS = ("accounts", "admin", "dashboard", "desk", "static", "healthz", "readyz")

_require_web_address = URLValidator(["http", "https"])


def is_reserved(address: str) -> bool:
    """Whether this site always has a page of its own at this normal address."""
    return address in _fixed_pages() or address[1:].partition("/")[0] in STAFF_FOLDERS


class Plan:
    """It looks up a batch's addresses all at once. Use it within one `publication_lock`."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.targets: dict[str, bulk.Row] = {}  # By normal old address.
        self._normal = cache(addresses.normal)
        self._page = cache(_page_at)
        new = {self._normal(typed) for _, given in pairs if _is_here(typed := _shortened(given))}
        names = set(map(_article_name, {*new, *(self._normal(old) for old, _ in pairs)}))
        by_slug = Publication.objects.filter(slug__in=names - {""})
        self._articles: dict[str, int] = dict(by_slug.values_list("slug", "pk"))
        self._stored: dict[str, bulk.Row | None] = {}
        self._look_up(each for a in new if not _article_name(a) for each in lookup.spellings(a))

    def add(self, old: str, new: str) -> None:
        address = self._old_address(old)
        self.targets[address] = NO_TARGET | self._target(address, _shortened(new))

    def _old_address(self, typed: str) -> str:
        if len(typed) > LONGEST_ADDRESS or not (address := self._normal(typed)):
            raise Refused("Begin the old address with / or https://, as in /2013/01/05/harbour/.")
        if "?" in typed and "?" not in address and parse_qsl(urlsplit(typed.strip()).query):
            known = ", ".join(addresses.PARAMETERS)
            raise Refused(f"The old address can have no parameter but one of these: {known}.")
        if is_reserved(address) or _article_name(address) in self._articles:
            raise Refused("This site has a page of its own at the old address.")
        return address

    def _target(self, old: str, typed: str) -> bulk.Row:
        """A story or topic is kept as itself, so that its slug shows only while it is public."""
        wrong = "Begin the new address with / or https://, and leave no space in it."
        if len(typed) > LONGEST_ADDRESS or not typed.isprintable() or " " in typed or "\\" in typed:
            raise Refused(wrong)
        if not _is_here(typed):
            try:
                _require_web_address(typed)
            except ValidationError:
                raise Refused(wrong) from None
            return {"target": typed}
        address = self._normal(typed)
        name = _article_name(address)
        if name in self._articles and typed.rstrip("/") == address:
            return {"article_id": self._articles[name]}
        if page := self._page(typed):
            return page
        if article := self._articles.get(name) or _article_with_key(name):
            return {"article_id": article}
        if name and "/" not in name:
            raise Refused("No article has the new address.")
        return self._end_of_chain(old, address) or {"target": typed}

    def _end_of_chain(self, old: str, address: str) -> bulk.Row | None:
        """The story or topic that this address leads to, if it is an old address itself."""
        for _ in range(MOST_HOPS):
            if is_reserved(address):
                return None
            self._look_up(spellings := lookup.spellings(address))
            known = (s for s in spellings if s == old or s in self.targets or self._stored[s])
            if (best := next(known, None)) == old:
                break
            if not (best and (onward := self.targets.get(best) or self._stored[best])):
                return None
            if onward["article_id"] or onward["topic"]:
                return onward if onward["article_id"] or best == address else None
            if not _is_here(onward["target"]):
                return None
            address = self._normal(onward["target"])
        raise Refused("That would send readers round in a circle.")

    def _look_up(self, normal: Iterable[str]) -> None:
        if new := {addresses.digest(each): each for each in normal if each not in self._stored}:
            self._stored |= dict.fromkeys(new.values())
            for row in Redirect.objects.filter(digest__in=new).values("digest", *NO_TARGET):
                self._stored[new[row["digest"]]] = {name: row[name] for name in NO_TARGET}


@cache
def _fixed_pages() -> set[str]:
    fixed = (route for route in urlpatterns if not route.pattern.regex.groups)
    return {addresses.normal(f"/{route.pattern}") for route in fixed}


def _shortened(typed: str) -> str:
    typed = typed.strip()
    is_ours = typed.startswith(f"{settings.PORTAL_URL}/")
    return typed.removeprefix(settings.PORTAL_URL) if is_ours else typed


def _is_here(typed: str) -> bool:
    return typed.startswith("/") and not typed.startswith("//")


def _article_name(address: str) -> str:
    folder, _, name = address[1:].partition("/")
    return name if folder in ("articles", "pages") else ""


def _article_with_key(name: str) -> int | None:
    if not slugs.KEY.fullmatch(name):
        return None
    return Article.objects.filter(key=name).values_list("pk", flat=True).first()


def _page_at(typed: str) -> bulk.Row | None:
    match targets.find(typed):
        case (Publication(pk=id), rest):
            return {"article_id": id, "target": rest}
        case (Topic() as topic, rest):
            return {"topic": finding.current(topic).identity, "target": rest}
    return None
