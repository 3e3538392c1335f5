from django import forms


class UploadForm(forms.Form):
    """The files are read from the request, since a script sends them afterwards, in pieces."""

    old_site = forms.CharField(
        label="The old site's address, to fetch pictures from",
        required=False,
        max_length=500,
        help_text="Such as https://old.example.org. No other host is asked. If you leave it empty,"
        " nothing is fetched, and a later import can add the pictures.",
        widget=forms.URLInput,
    )


class PieceForm(forms.Form):
    file = forms.IntegerField(min_value=0)
    number = forms.IntegerField(min_value=0)
    content = forms.FileField()


class RedirectForm(forms.Form):
    old = forms.CharField(label="Old address", help_text="Such as /2013/01/05/harbour/")
    new = forms.CharField(label="New address", help_text="On this site or another")


class RedirectFileForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or xlsx with the old address before the new one in each row,"
        " or Ghost's redirects.yaml or redirects.json."
    )
