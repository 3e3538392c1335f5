import hashlib

from django.db import models
from django.utils import timezone

from ingest.models import Connection, SharedRow


class SourceFeed(SharedRow):
    """A feed's listing time, waits and read-only state."""

    connection = models.OneToOneField(Connection, models.CASCADE, primary_key=True)
    listed_at = models.DateTimeField(null=True)
    revision = models.PositiveBigIntegerField(default=0)  # Counts our changes to the feed.
    adds_not_before = models.DateTimeField(null=True)  # An add's Retry-After holds only adds.
    changes_not_before = models.DateTimeField(null=True)  # Likewise for the other changes.
    refused_entry = models.CharField(max_length=64, blank=True)  # The `entry` that got a 403.

    @classmethod
    def of(cls, connection: Connection) -> "SourceFeed":
        listing, _ = cls.objects.get_or_create(connection=connection)
        listing.connection = connection
        return listing

    @property
    def entry(self) -> str:
        """A digest of the stored secret. Entering the secret again changes it, ending read-only."""
        return hashlib.sha256(self.connection.sealed_secret.encode()).hexdigest()

    @property
    def read_only(self) -> bool:
        return self.refused_entry == self.entry


class Source(models.Model):
    """A source as the service last described it."""

    class Type(models.TextChoices):
        SITE = "site", "Site"
        LISTING_PAGE = "siteIndexPage", "Listing page"
        SITEMAP = "sitemap", "Sitemap"
        INSTAGRAM = "instagram", "Instagram"
        TIKTOK = "tiktok", "TikTok"
        TWITTER = "twitter", "Twitter / X"
        FACEBOOK = "facebook", "Facebook"

    connection = models.ForeignKey(
        Connection, models.CASCADE, related_name="sources", db_index=False
    )
    key = models.CharField(max_length=200)  # The service's id.
    type = models.CharField(max_length=200, choices=Type)
    name = models.TextField(blank=True)
    link = models.TextField(blank=True)
    site = models.TextField(blank=True)  # For a whole site: its domain, without www.
    words = models.TextField()  # What search reads, case-folded: SQLite folds only ASCII.
    enabled = models.BooleanField()
    added_at = models.DateTimeField()

    class Meta:
        ordering = ["-added_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["connection", "key"], name="one_source_id")]

    def __str__(self) -> str:
        return self.name or f"{self.get_type_display()} {self.key}"

    @property
    def own_script(self) -> str:
        """An international domain as its readers write it."""
        from ingest.kinds.sources.address import readable

        return "" if (name := readable(self.name)) == self.name else name

    @property
    def state(self) -> str:
        return "enabled" if self.enabled else "disabled"

    @property
    def needs_support(self) -> bool:
        """Whether only support could add it back."""
        return self.type != self.Type.SITE


class Import(models.Model):
    class State(models.TextChoices):
        PREVIEW = "preview"
        RUNNING = "running"
        DONE = "done"
        STOPPED = "stopped"

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="imports")
    title = models.CharField(max_length=200)
    reading = models.TextField(blank=True)  # Which column was read, and what was left as headings.
    state = models.CharField(max_length=7, choices=State, default=State.PREVIEW)
    reason = models.TextField(blank=True)  # Why it stopped.
    checked_again = models.BooleanField(default=False)  # Its rows, since it was last started.
    actor = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def tally(self) -> dict[str, int]:
        """How many rows have each fate."""
        counted = self.rows.order_by().values_list("fate").annotate(models.Count("pk"))
        return dict.fromkeys(ImportRow.Fate.values, 0) | dict(counted)


class ImportRow(SharedRow):
    class Fate(models.TextChoices):
        WAITING = "waiting", "To add"
        ADDED = "added", "Added"
        ALREADY = "already", "Already there"
        REPEATED = "repeated", "Repeated"
        REFUSED = "refused", "Refused"
        FAILED = "failed", "Failed"  # The service never gave an answer to go by.

    job = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    number = models.PositiveIntegerField()
    typed = models.TextField(blank=True)
    domain = models.CharField(max_length=253, blank=True)
    fate = models.CharField(max_length=8, choices=Fate, default=Fate.WAITING)
    reason = models.TextField(blank=True)
    # Adds that may have been carried out. Each is counted before it is sent, so that a site
    # found on the feed after a crash is known to be this row's doing.
    attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
