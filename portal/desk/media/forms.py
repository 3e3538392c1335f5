from django import forms

from editorial.pictures import reencoding
from editorial.pictures.library import LONGEST_WORDS

UPLOAD_HINT = (
    f"Up to {reencoding.MOST_MEGABYTES} MB and {reencoding.MOST_MEGAPIXELS} megapixels."
    " Its location and camera details are removed."
)
# The attributes of a file input for pictures. Some systems know no media type for HEIC.
FILE_INPUT = {
    "accept": ",".join(
        [*(f"image/{name.lower()}" for name in reencoding.FORMATS), ".heic", ".heif"]
    ),
    "data-most-bytes": reencoding.MOST_BYTES,
    "data-too-heavy": reencoding.TOO_HEAVY,
}


class WordsField(forms.CharField):
    """No `maxlength`: a browser would cut pasted words short without saying so."""

    def __init__(self, label: str, longest: int, hint: str = "") -> None:
        super().__init__(label=label, max_length=longest, help_text=hint, required=False)
        self.widget.attrs = {"dir": "auto"}


class DescriptionForm(forms.Form):
    name = WordsField("Name", LONGEST_WORDS["name"], "To find it by. Readers never see it.")
    alt = WordsField(
        "Alt text", LONGEST_WORDS["alt"], "What it shows, for readers who cannot see it."
    )
    caption = WordsField("Caption", LONGEST_WORDS["caption"])
    credit = WordsField("Credit", LONGEST_WORDS["credit"])
