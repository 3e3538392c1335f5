"""The newsroom's words for what an article is and what was decided about it."""

from django.db.models import TextChoices


class Kind(TextChoices):
    STORY = "story", "Story"
    PAGE = "page", "Standing page"


class Verdict(TextChoices):
    PUBLISH = "publish", "Approved for publication"
    PRIVATE = "private", "Kept private"
    REJECT = "reject", "Rejected"
    RETURN = "return", "Changes requested"
    HOLD = "hold", "Held"
    LIFT = "lift", "Hold lifted"
    CANCEL = "cancel", "Schedule cancelled"
    REVOKE = "revoke", "Approval taken back"
    WITHDRAW = "withdraw", "Withdrawn"
    REINSTATE = "reinstate", "Reinstated"
    KEEP = "keep", "Kept the words first seen"
    ERASE = "erase", "Erased"


class State(TextChoices):
    """Where an article stands, as staff see it."""

    STAGED = "staged", "Staged"  # Part of an unfinished snapshot: nobody sees it yet.
    DRAFT = "draft", "Draft"
    REVIEW = "review", "To review"
    RETURNED = "returned", "Changes requested"
    PRIVATE = "private", "Awaiting the publisher"
    SCHEDULED = "scheduled", "Scheduled"
    PUBLIC = "public", "Public"
    HELD = "held", "Held"
    UNAVAILABLE = "unavailable", "Out of coverage"
    CONFLICT = "conflict", "In conflict"
    REJECTED = "rejected", "Rejected"
    WITHDRAWN = "withdrawn", "Withdrawn"
    ERASED = "erased", "Erased"


class Attention(TextChoices):
    """Why an article waits for a person."""

    REVIEW = "review", "Words to review"
    CONFLICT = "conflict", "Two copies disagree"
    NEWER = "newer", "A newer version has arrived"


class Status(TextChoices):
    """What an article's address answers."""

    STAGED = "staged"  # Stored ahead of a snapshot's end: the ordinary 404.
    PUBLIC = "public"
    UNAVAILABLE = "unavailable"
    WITHDRAWN = "withdrawn"
    ERASED = "erased"


class EventKind(TextChoices):
    """How what readers get has changed."""

    PUBLISHED = "published"
    UPDATED = "updated"
    CORRECTED = "corrected"
    WITHDRAWN = "withdrawn"
    REINSTATED = "reinstated"
    REMOVED = "removed"  # Off the site for any other reason, which is not given.
    RETURNED = "returned"
