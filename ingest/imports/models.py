from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.utils import timezone

from editorial.models import Article, Image
from editorial.signals import erasing


class ImportedPost(models.Model):
    """What a later run needs to know of an article, and what its editors should."""

    article = models.OneToOneField(Article, models.PROTECT, primary_key=True)
    system = models.CharField(max_length=20)
    fingerprint = models.CharField(max_length=32)  # Of the post as it was exported.
    modified = models.DateTimeField(null=True)  # On the old site.
    missing_pictures = models.IntegerField()
    private = models.CharField(max_length=60, blank=True)
    notes = models.JSONField(default=list)


class ImportedPicture(models.Model):
    """So that no picture is fetched twice, by this run or a later one."""

    address_digest = models.CharField(max_length=32, unique=True)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")


class SiteImport(models.Model):
    """An import that was begun in the browser, and that a worker carries out."""

    class State(models.TextChoices):
        UPLOADING = "uploading", "Upload not finished"
        PREVIEWING = "previewing", "Being read"
        PREVIEWED = "previewed", "Ready to import"
        IMPORTING = "importing", "Importing"
        STOPPED = "stopped", "Stopped"
        DONE = "done", "Done"
        ENDED = "ended", "Not completed"

    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    file_names = models.JSONField()
    media = models.CharField(max_length=500, blank=True)  # An address, never a folder.
    question = models.TextField(blank=True)  # Why the editor must give `members_only`.
    members_only = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.UPLOADING, db_index=True)
    changed_at = models.DateTimeField(default=timezone.now)
    step = models.CharField(max_length=50, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    summary = models.JSONField(default=list)
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return ", ".join(self.file_names)

    @property
    def is_running(self) -> bool:
        return self.state in RUNNING


RUNNING = (SiteImport.State.PREVIEWING, SiteImport.State.IMPORTING)


class UploadPiece(models.Model):
    """Part of an export. That can hold passwords, so it is kept briefly and never backed up."""

    job = models.ForeignKey(SiteImport, models.CASCADE, related_name="pieces", db_index=False)
    file = models.IntegerField()  # Its place among the job's files.
    number = models.IntegerField()
    data = models.BinaryField()

    transient = True

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "file", "number"], name="one_piece")]


class ReportEntry(models.Model):
    """What was dropped or changed in one post."""

    job = models.ForeignKey(SiteImport, models.CASCADE, related_name="entries")
    key = models.CharField(max_length=20)  # That its article has, or would have.
    post_id = models.CharField(max_length=100)
    title = models.TextField()
    notes = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "job"], name="one_report_entry")]


@receiver(erasing)
def _forget_words(article: Article, **_: object) -> None:
    if ImportedPost.objects.filter(article=article).update(notes=[], fingerprint=""):
        ReportEntry.objects.filter(key=article.key).delete()
        # Any upload may hold a copy.
        holding = SiteImport.objects.filter(pk__in=UploadPiece.objects.values("job"))
        problem = "An imported article was erased, and the upload with it. Upload the export again."
        holding.update(state=SiteImport.State.ENDED, problem=problem)
        UploadPiece.objects.all().delete()
