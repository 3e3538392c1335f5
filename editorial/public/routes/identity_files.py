"""The stylesheet and the icon that are made from the site's settings."""

from io import BytesIO

from django.http import HttpResponse

from editorial.pictures import library
from editorial.public.masthead import Masthead
from editorial.public.problems import NotFound
from editorial.public.responses import PublicResponse
from editorial.public.views import route

ICON_SIZE = 192  # A multiple of 48, as search engines ask, and enough for a phone's home screen.


@route("v")
def stylesheet(masthead: Masthead, v: str) -> HttpResponse:
    """A file of its own, since the Content-Security-Policy allows no inline style."""
    identity = masthead.identity
    return _file(identity.css.encode(), "text/css; charset=utf-8", v == identity.css_version)


@route("v")
def icon(masthead: Masthead, v: str) -> HttpResponse:
    """Square and PNG, which every browser and phone takes."""
    from PIL import Image, ImageOps

    picture = masthead.identity.icon
    if not (picture and (webp := library.rendition(picture.digest, picture.widths[0]))):
        raise NotFound
    pixels = Image.open(BytesIO(webp)).convert("RGBA")
    square = ImageOps.pad(pixels, (ICON_SIZE, ICON_SIZE), Image.Resampling.LANCZOS)
    square.save(png := BytesIO(), "PNG")
    return _file(png.getvalue(), "image/png", v == masthead.identity.icon_version)


def _file(content: bytes, kind: str, named_by_content: bool) -> PublicResponse:
    response = PublicResponse(content, kind)
    if named_by_content:
        response["Cache-Control"] = "public, max-age=31536000, immutable"
    return response.depending_on()
