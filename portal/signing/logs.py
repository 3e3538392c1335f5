"""Starting a log, and opening its key."""

import logging
import re
import secrets

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from editorial.models import AuditEntry, Site
from editorial.signedlog import tree
from editorial.signedlog.commitments import LastCommitment
from editorial.signedlog.models import Log, StartReason, Tile
from editorial.signedlog.notes import Checkpoint, Signer
from ingest.setup.secrets import seal, unseal
from portal.audit_actions import MaintenanceAction
from portal.signing import last_seen

logger = logging.getLogger(__name__)


def start(reason: StartReason) -> Log:
    """End the newest log, if there is one, and carry its tree on under a new origin and key."""
    # The name is random, so that two restores of one backup never share an origin.
    name, seed = secrets.token_hex(4), secrets.token_bytes(32)
    host = re.sub(r"^\w+://|[\s+]", "", Site.current().url or settings.PORTAL_URL)
    signer = Signer(origin := f"{host}/log/{name}", seed)
    with transaction.atomic():
        if before := Log.objects.select_for_update().order_by("number").last():
            head = Checkpoint.parse(before.checkpoint)._replace(origin=origin)
            last = LastCommitment.parse(before.last_commitment)
            Log.objects.update(sealed_key="")
        else:
            head, last = Checkpoint(origin, 0, tree.root(Tile.read, 0)), LastCommitment()
        log = Log.objects.create(
            number=before.number + 1 if before else 1,
            name=name,
            reason=reason,
            started_at=timezone.now(),
            verifier_key=str(signer.verifier),
            sealed_key=seal(seed.hex()),
            salt=before.salt if before else secrets.token_hex(32),
            size=head.size,
            checkpoint=signer.sign(str(head)),
            last_commitment=signer.sign(str(last)),
        )
        if reason != StartReason.FIRST:
            why = f"Because {reason.label}"
            AuditEntry.write("The portal", MaintenanceAction.LOG_STARTED, origin, why)
        transaction.on_commit(lambda: last_seen.keep(log.checkpoint))
    if reason in (StartReason.PUT_BACK, StartReason.KEY_LOST):
        logger.warning("A new signed log has started, since %s: %s", reason.label, origin)
    return log


def signer_of(log: Log) -> Signer:
    return Signer(log.origin, bytes.fromhex(unseal(log.sealed_key)))
