"""What the forms of these pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.models import User

from editorial.errors import Overtaken, Refused, StaleDigest
from editorial.models import Image
from editorial.pictures import library, reencoding
from editorial.public import navigation
from editorial.topics import finding

SAVE_AGAIN = "Open it afresh in another tab to see the change, or save again to replace it."


def text_field(label: str, hint: str = "", rows: int = 0, **attributes: str) -> forms.CharField:
    every: dict[str, Any] = {"dir": "auto", "autocomplete": "off", **attributes}
    widget = forms.Textarea(every | {"rows": rows}) if rows else forms.TextInput(every)
    return forms.CharField(label=label, help_text=hint, required=False, widget=widget)


def section_names() -> list[str]:
    names = (each.name or finding.public_name(each) for each in navigation.all_sections()[:200])
    return list(filter(None, names))


class SeenForm(forms.Form):
    """It says what its page showed, so that nobody overwrites a colleague unawares."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def put(self, **values: str) -> None:
        """Change what the form holds when it is shown again."""
        self.data = {name: self.data.get(name) for name in self.fields} | values

    @contextmanager
    def refusals(self, **now: str) -> Iterator[None]:
        """A refusal becomes an error. A stale form then says that it has seen what is so `now`."""
        try:
            yield
        except (Overtaken, StaleDigest) as refusal:
            self.add_error(None, f"{refusal} {SAVE_AGAIN}")
            self.put(**now)
        except Refused as refusal:
            self.add_error(None, str(refusal))


class PictureForm(SeenForm):
    """An upload is stored at once, so that it survives an error elsewhere in the form."""

    code = forms.CharField(required=False, widget=forms.HiddenInput)  # Of its picture so far.
    upload = forms.FileField(
        label="Picture",
        required=False,
        help_text=f"Up to {reencoding.MOST_MEGABYTES} MB."
        " Its location and camera details are removed.",
        widget=forms.FileInput({"accept": "image/*,.heic"}),
    )
    remove = forms.BooleanField(label="Remove the picture", required=False)

    def take_picture(self, uploader: User, article_key: str = "") -> Image | None:
        if upload := self.cleaned_data["upload"]:
            prepared = reencoding.prepare(upload.read(reencoding.MOST_BYTES + 1))
            image = library.store(
                prepared, uploader=uploader, article_key=article_key, name=upload.name
            )
            self.put(code=image.code, remove="")
            return image
        if self.cleaned_data["remove"] or not self.cleaned_data["code"]:
            return None
        if not self.picture:
            self.put(code="")
            raise Refused("That picture has been deleted from the library. Choose another.")
        return self.picture

    @property
    def picture(self) -> Image | None:
        code = str(self["code"].value() or "")
        return library.find(code) if code.isalnum() else None
