"""The state in which an editor saw an article, as a short text that their form sends back.

It is the id of the last decision, then a hash of what else the gate reads.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from editorial.models import Article, Decision

# The due time is among them because a schedule that runs changes nothing else.
COLUMNS = ("manuscript_id", "ruling_id", "conflicting_id", "available", "due_at")
# Read in the same query as the row, so that the name is never newer than the page.
LAST_BY_EDITOR = Subquery(
    Decision.objects.filter(article=OuterRef("pk"), editor__isnull=False)
    .order_by("-pk")
    .values("pk")[:1]
)


def name(row: Mapping[str, Any], last_by_editor: int | None) -> str:
    last = max(last_by_editor or 0, row["ruling_id"] or 0, row["conflicting_id"] or 0)
    rest = " ".join(str(row[column]) for column in COLUMNS)
    return f"{last}-{hashlib.sha256(rest.encode()).hexdigest()[:8]}"


def decisions_since(article: Article, seen: str) -> QuerySet[Decision]:
    last = re.match(r"[0-9]{1,18}(?=-)", seen)
    return article.decisions.filter(pk__gt=int(last[0]) if last else 0).order_by("pk")
