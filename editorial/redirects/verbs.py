"""Adding and removing redirects. An old address answers only where this site has no page."""

from collections.abc import Mapping, Sequence

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.models import AuditEntry, SiteVersion
from editorial.redirects import addresses
from editorial.redirects.audit_actions import RedirectAction
from editorial.redirects.models import Redirect
from editorial.redirects.planning import NO_TARGET, Plan
from editorial.roles import Actor, Can, require


def save(*, pairs: Sequence[tuple[str, str]], by: Actor) -> dict[int, str]:
    """Each old address and its new one, replacing any that it had. Returns the faults by place."""
    require(by, Can.MANAGE_REDIRECTS)
    faults: dict[int, str] = {}
    for batch in bulk.batches(enumerate(pairs)):
        with publication_lock():
            plan = Plan([pair for _, pair in batch])
            for place, (old, new) in batch:
                try:
                    plan.add(old, new)
                except Refused as refusal:
                    faults[place] = str(refusal)
            bulk.insert(
                Redirect, [_row(*each) for each in plan.targets.items()], replacing="digest"
            )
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


def _row(address: str, target: bulk.Row) -> bulk.Row:
    return {"digest": addresses.digest(address), "address": address} | NO_TARGET | target
