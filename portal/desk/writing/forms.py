import re
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict
from msgspec import structs

from editorial.manuscripts import images
from editorial.manuscripts.images import PreparedImage
from editorial.manuscripts.markdown import tidy
from editorial.manuscripts.words import FocalPoint, one_line, printable
from editorial.manuscripts.writing import Copy
from editorial.models import Image, Manuscript


class TypedTextField(forms.CharField):
    """No `maxlength`: a browser would cut pasted words short without saying so."""

    def __init__(self, label: str, hint: str = "", rows: int = 0) -> None:
        attributes = {"dir": "auto", "autocomplete": "off"}
        widget = (
            forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes)
        )
        super().__init__(label=label, help_text=hint, required=False, widget=widget)

    def to_python(self, value: Any) -> str:
        return (value or "").replace("\r\n", "\n").strip()


class CopyForm(forms.Form):
    """It takes anything. `writing.faults` says what cannot be saved."""

    LABELS: ClassVar[dict[str, str]]  # Of the fields that hold words.

    digest = forms.CharField(required=False, widget=forms.HiddenInput)
    base = forms.CharField(required=False, widget=forms.HiddenInput)  # The manuscript's id.
    title = TypedTextField("Title")
    summary = TypedTextField("Summary", "Shown under the title, and in lists and feeds.", rows=2)
    markdown = TypedTextField("Text", "In Markdown. A blank line starts a paragraph.", rows=20)
    authors = TypedTextField("Authors", "One on each line. Each gets a page of their own.", rows=2)
    byline = TypedTextField("Byline", "Only if it should say more than the authors’ names.")
    section = TypedTextField("Section")
    tags = TypedTextField("Tags", "Separated by commas.")
    search_description = TypedTextField("Search description", "What search engines show.", rows=2)
    ai_assisted = forms.BooleanField(label="AI-assisted", required=False)
    sponsored = forms.BooleanField(
        required=False, help_text="Labels it wherever it is listed, and marks its links as paid."
    )
    image = forms.FileField(
        required=False,
        help_text=f"Up to {images.MOST_MEGABYTES} MB and {images.MOST_MEGAPIXELS} megapixels."
        " Its location and camera details are removed.",
        widget=forms.FileInput(
            {
                "accept": ",".join(f"image/{name.lower()}" for name in images.FORMATS),
                "data-most-bytes": images.MOST_BYTES,
                "data-too-heavy": images.TOO_HEAVY,
            }
        ),
    )
    remove_image = forms.BooleanField(label="Remove the image", required=False)
    image_alt = TypedTextField("Alt text", "What the image shows, for readers who cannot see it.")
    image_caption = TypedTextField("Caption")
    image_credit = TypedTextField("Credit")
    image_focus = forms.CharField(required=False, widget=forms.HiddenInput)  # As "x y".

    @classmethod
    def showing(
        cls, copy: Copy, base: Manuscript | None, *, remove_image: bool = False
    ) -> "CopyForm":
        others = {"tags": ", ".join(copy.tags), "remove_image": remove_image}
        others["authors"] = "\n".join(copy.authors)
        focus = copy.image_focus
        others["image_focus"] = f"{focus.x} {focus.y}" if focus else ""
        begun = {"digest": base.digest, "base": base.pk} if base else {"digest": ""}
        return cls(structs.asdict(copy) | others | begun)

    @classmethod
    def typed(cls, sent: QueryDict) -> dict[str, str]:
        """What was sent, fit to be stored."""
        fields = {
            name: printable(sent.get(name, "")) for name in cls.base_fields if name != "image"
        }
        return fields | {"markdown": tidy(sent.get("markdown", ""))}

    def copy(self, image: PreparedImage | Image | None) -> Copy:
        self.full_clean()
        typed = self.cleaned_data
        names = (" ".join(name.split()) for name in re.split("[,;，；、،؛]", typed["tags"]))
        focus = re.fullmatch("(10|[0-9]) (10|[0-9])", typed["image_focus"])
        others: dict[str, Any] = {
            "tags": tuple(filter(None, names)),
            "authors": tuple(filter(None, map(one_line, re.split("[\n;]", typed["authors"])))),
            "image": None if typed["remove_image"] else image,
            "image_focus": FocalPoint(*map(int, focus.groups())) if focus else None,
        }
        return Copy(**{field: typed[field] for field in Copy.__struct_fields__} | others)


CopyForm.LABELS = {
    name: str(field.label)
    for name, field in CopyForm.base_fields.items()
    if isinstance(field, TypedTextField)
}
