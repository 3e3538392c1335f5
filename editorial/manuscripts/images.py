"""Re-encodes an uploaded image at a few widths. Its metadata and its own bytes are not kept."""

from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING

from msgspec import Struct

from editorial.errors import Refused
from editorial.models import Image

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

MOST_MEGABYTES = 20
MOST_BYTES = MOST_MEGABYTES * 1024 * 1024
MOST_MEGAPIXELS = 50
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP")
WIDTHS = (480, 960, 1440, 1920)
TALLEST = 4 * WIDTHS[-1]

TOO_HEAVY = f"That file is larger than {MOST_MEGABYTES} MB. Save it smaller and choose it again."
TOO_LARGE = f"That image has more than {MOST_MEGAPIXELS} megapixels. Scale it down first."


class PreparedImage(Struct, frozen=True):
    """An upload, encoded at each width and ready to store."""

    width: int
    height: int
    renditions: dict[int, bytes]  # WebP by width, narrowest first.

    @property
    def digest(self) -> str:
        return Image.digest_of(self.renditions.values())


def prepare(upload: bytes) -> PreparedImage:
    """Decode it whole, whatever its name or type claims, and encode it afresh."""
    from PIL.Image import Resampling

    if len(upload) > MOST_BYTES:
        raise Refused(TOO_HEAVY)
    pixels = _decode(upload)
    renditions = {}
    for width in [*(width for width in WIDTHS if width < pixels.width), pixels.width]:
        height = max(1, round(pixels.height * width / pixels.width))
        pixels.resize((width, height), Resampling.LANCZOS).save(
            webp := BytesIO(), "WEBP", quality=82
        )
        renditions[width] = webp.getvalue()
    return PreparedImage(pixels.width, pixels.height, renditions)


def _decode(upload: bytes) -> "Pixels":
    """Upright, in sRGB, no wider than the widest rendition, and with no metadata."""
    from PIL import Image as Pillow
    from PIL import ImageOps, UnidentifiedImageError

    try:
        pixels: Pixels = Pillow.open(BytesIO(upload), formats=FORMATS)
        if pixels.width * pixels.height > MOST_MEGAPIXELS * 1_000_000:
            raise Pillow.DecompressionBombError
        pixels.draft(None, (WIDTHS[-1], WIDTHS[-1]))  # A JPEG can be decoded smaller.
        ImageOps.exif_transpose(pixels, in_place=True)
        profile = pixels.info.get("icc_profile")
        pixels = _eight_bit(pixels)
        pixels.thumbnail((WIDTHS[-1], TALLEST), Pillow.Resampling.LANCZOS)
        pixels = _in_srgb(pixels, profile)
    except Pillow.DecompressionBombError:
        raise Refused(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Refused(
            "That file is not a JPEG, PNG, WebP, AVIF, GIF, TIFF or BMP image."
            " Export a HEIC, SVG or PDF file as JPEG or PNG first."
        ) from None
    except Exception as error:  # Each decoder fails in a way of its own.
        raise Refused("That image is damaged or cut short. Export it again.") from error
    pixels.info.clear()
    return pixels


def _eight_bit(pixels: "Pixels") -> "Pixels":
    if pixels.mode.startswith("I"):  # Converting sixteen bits would clip nearly all to white.
        return pixels.convert("I").point(lambda level: level / 257).convert("L")
    if pixels.has_transparency_data:
        return pixels if pixels.mode == "RGBA" else pixels.convert("RGBA")
    return pixels if pixels.mode in ("RGB", "CMYK", "L") else pixels.convert("RGB")


def _in_srgb(pixels: "Pixels", profile: bytes | None) -> "Pixels":
    """The colour profile goes with the metadata, so it is applied first."""
    from PIL import ImageCms

    mode = "RGBA" if pixels.mode == "RGBA" else "RGB"
    if profile:
        with suppress(ImageCms.PyCMSError):  # Browsers too ignore a profile that does not fit.
            srgb = ImageCms.createProfile("sRGB")
            return (
                ImageCms.profileToProfile(pixels, BytesIO(profile), srgb, outputMode=mode) or pixels
            )
    return pixels.convert(mode)
