"""One writer at one opening of the writing page."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from editorial import writing
from editorial.errors import Refused, StaleDigest
from editorial.images import Picture
from editorial.models import Article, Manuscript
from editorial.vocabulary import Kind, Origin
from editorial.writing import Copy
from portal.desk.writing import keeping
from portal.desk.writing.forms import CopyForm
from portal.desk.writing.models import Unsaved


class Sitting:
    def __init__(self, article: Article, writer: User, unsaved: Unsaved) -> None:
        self.article, self.writer, self.unsaved = article, writer, unsaved
        self.clash: dict[str, Any] = {}
        self.base: Manuscript | None = article.manuscript  # The words that the writer began from.
        if unsaved.typed:
            self.form = CopyForm(unsaved.typed)
            begun = Manuscript.objects.filter(article=article.pk, digest=unsaved.typed["digest"])
            self.base = begun.last() if article.pk else None
        else:
            self.form = CopyForm.showing(_copy_of(self.base), self.base.digest if self.base else "")
        self.copy = self.form.copy(unsaved.picture or _copy_of(self.base).image)
        if unsaved.upload_fault:
            self.form.add_error("image", unsaved.upload_fault)

    def save(self, *, draft: bool) -> bool:
        """If it cannot be saved, the form says why."""
        for field, fault in writing.faults(self.copy).items():
            self.form.add_error(field, fault)
        if self.form.errors:
            return False
        try:
            writing.save(
                article=self.article,
                digest=self.form.data["digest"],
                writer=self.writer,
                copy=self.copy,
                draft=draft,
            )
        except StaleDigest:
            self._catch_up()
        except Refused as refusal:
            self.form.add_error(None, str(refusal))
        else:
            self.unsaved.delete()
            return True
        return False

    def preview(self) -> dict[str, object]:
        shown: dict[str, object] = {"upload_fault": self.unsaved.upload_fault}
        try:
            shown["words"] = words = writing.compose(self.article, self.copy).words
        except Refused as refusal:
            return shown | {"fault": str(refusal)}
        latest = self.article.manuscript
        shown["is_saved"] = is_saved = bool(latest and latest.digest == words.digest)
        image = latest.image if latest and is_saved else self.copy.image
        if isinstance(image, Picture):
            address = reverse("desk:writing:upload", args=[self.unsaved.key])
            shown["image"] = f"{address}?{words.image[:12]}"
        elif image:
            shown["image"] = reverse("desk:writing:image", args=[image.pk, image.widths[:2][-1]])
        return shown

    def context(self) -> dict[str, object]:
        return {
            "article": self.article,
            "form": self.form,
            "clash": self.clash,
            "preview": self.preview(),
            "ticket": keeping.ticket(self.writer, self.unsaved.key),
            "is_item": self.article.origin == Origin.TOKEN,
            "is_page": self.article.kind == Kind.PAGE,
            "has_image": bool(self.unsaved.upload or (self.base and self.base.image_id)),
        }

    def _catch_up(self) -> None:
        """Someone else saved first. Show their change, and let the next save follow it."""
        latest, theirs = self.article.latest, _copy_of(self.article.latest)
        self.copy, contested = writing.merge(
            base=_copy_of(self.base), mine=self.copy, theirs=theirs
        )
        removed = bool((theirs.image or self.unsaved.upload) and not self.copy.image)
        self.form = CopyForm.showing(self.copy, latest.digest, remove_image=removed)
        their_form = CopyForm.showing(theirs, latest.digest)
        self.clash = {
            "base": self.base,
            "latest": latest,
            "contested": [their_form[field] for field in contested],
        }
        self.base = latest


def _copy_of(manuscript: Manuscript | None) -> Copy:
    return writing.copy_of(manuscript) if manuscript else Copy()
