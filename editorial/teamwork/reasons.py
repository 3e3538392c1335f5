from django.db.models import TextChoices


class Reason(TextChoices):
    """Why someone is notified. The label is how they choose it for mail. Codes never change."""

    HANDED_IN = "handed_in", "A story is handed in"
    RETURNED = "returned", "My story is returned or rejected"
    MENTIONED = "mentioned", "Someone mentions me"
    COMMENTED = "commented", "Someone comments on my story, or replies to me"
    ASSIGNED = "assigned", "A story is assigned to me, or taken from me"
    PUBLISHED = "published", "My story is published, corrected or withdrawn"
    WITHDRAWN = "withdrawn", "A publisher or agency takes an article down"
    IMPORT_ENDED = "import_ended", "My import of a site ends"


# What a notification says, unless its sender words it.
WORDING = {
    Reason.HANDED_IN: "{actor} handed in a story",
    Reason.RETURNED: "{actor} asked for changes to your story",
    Reason.MENTIONED: "{actor} mentioned you in a comment",
    Reason.COMMENTED: "{actor} left a comment",
    Reason.ASSIGNED: "{actor} assigned a story to you",
    Reason.PUBLISHED: "{actor} published your story",
    Reason.WITHDRAWN: "An article was withdrawn by its publisher",
    Reason.IMPORT_ENDED: "The import of a site has ended",
}
FOR_EDITORS = {Reason.HANDED_IN, Reason.WITHDRAWN, Reason.IMPORT_ENDED}
