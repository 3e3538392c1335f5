"""A program that turns the image on standard input into WebP at a few widths.

It is a process of its own, with a cap on its memory: some formats can only be decoded whole, and a
decoder that crashes then takes nothing with it. It imports nothing of ours, so that it starts fast.
"""

import resource
import sys
from io import BytesIO
from typing import Any

import msgspec

WIDTHS = (480, 960, 1440, 1920)
TALLEST = 4 * WIDTHS[-1]
MOST_MEGAPIXELS = 50
LARGEST_RENDITION = 7_000_000  # Pixels. Encoding a transparent one takes 20 bytes for each.
MOST_MEMORY = 225_000_000  # Bytes. The libraries' code comes on top.
LOADERS = ("Jpeg", "Png", "Webp", "Heif", "Nsgif", "Tiff")
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")

NOT_AN_IMAGE, TOO_MANY_PIXELS, DAMAGED, OUT_OF_MEMORY = range(10, 14)  # Exit statuses.
# Decoders report a lack of memory as they do damage, but a smaller image cannot have caused one.
ALWAYS_FITS = 12_000_000


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.stdout.buffer.write(msgspec.msgpack.encode(WebpConversion(sys.stdin.buffer.read()).run()))


class WebpConversion:
    def __init__(self, upload: bytes) -> None:
        import pyvips

        pyvips.cache_set_max(0)
        pyvips.operation_block_set("VipsForeignLoad", True)
        for loader in LOADERS:
            pyvips.operation_block_set(f"VipsForeignLoad{loader}", False)
        self.vips, self.upload = pyvips, upload
        self.is_large = False

    def run(self) -> dict[str, object]:
        try:
            widest = self._widest().copy_memory()
            widths = [*(width for width in WIDTHS if width < widest.width), widest.width]
            renditions = {width: _webp(widest, width) for width in widths}
        except Exception as error:  # Each decoder fails in a way of its own.
            if "not in a known format" in str(error):
                sys.exit(NOT_AN_IMAGE)
            is_cut_short = any(words in str(error).lower() for words in ("premature", "end of"))
            sys.exit(OUT_OF_MEMORY if self.is_large and not is_cut_short else DAMAGED)
        return {"width": widest.width, "height": widest.height, "renditions": renditions}

    def _widest(self) -> Any:
        """Upright, in eight-bit sRGB, and no larger than the widest rendition."""
        box = {"height": TALLEST, "size": "down"}
        if whole := self._decoded_without_vips():
            pixels = whole.thumbnail_image(WIDTHS[-1], **box)
        else:
            header = self.vips.Image.new_from_buffer(self.upload, "", access="sequential")
            self._check_size(header.width, header.height)
            pixels = self.vips.Image.thumbnail_buffer(
                self.upload, WIDTHS[-1], **box, option_string="fail_on=truncated"
            )
        if (excess := pixels.width * pixels.height / LARGEST_RENDITION) > 1:
            pixels = pixels.thumbnail_image(int(pixels.width / excess**0.5), **box)
        if pixels.get_typeof("icc-profile-data"):
            pixels = pixels.icc_transform("srgb", embedded=True)
        return pixels.colourspace("srgb").cast("uchar")

    def _decoded_without_vips(self) -> Any:
        """libvips as PyPI has it reads neither HEIC nor BMP."""
        brands = self.upload[8:32] if self.upload[4:8] == b"ftyp" else b""
        if any(brand in brands for brand in HEIC_BRANDS):
            return self._heic()
        return self._bmp() if self.upload.startswith(b"BM") else None

    def _heic(self) -> Any:
        import pillow_heif

        heif = pillow_heif.open_heif(BytesIO(self.upload))
        self._check_size(*heif.size)
        pixels = self._from_memory(heif.data, heif.size, len(heif.mode))
        if profile := heif.info.get("icc_profile"):
            pixels.set_type(self.vips.GValue.blob_type, "icc-profile-data", profile)
        return pixels

    def _bmp(self) -> Any:
        from PIL.BmpImagePlugin import BmpImageFile

        bitmap = BmpImageFile(BytesIO(self.upload))
        self._check_size(*bitmap.size)
        mode = "RGBA" if bitmap.has_transparency_data else "RGB"
        return self._from_memory(bitmap.convert(mode).tobytes(), bitmap.size, len(mode))

    def _from_memory(self, data: Any, size: tuple[int, int], bands: int) -> Any:
        pixels = self.vips.Image.new_from_memory(data, *size, bands, "uchar")
        return pixels.copy(interpretation="srgb" if bands > 2 else "b-w")

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MOST_MEGAPIXELS * 1_000_000:
            sys.exit(TOO_MANY_PIXELS)
        self.is_large = width * height > ALWAYS_FITS


def _webp(widest: Any, width: int) -> bytes:
    height = max(1, round(widest.height * width / widest.width))
    pixels = widest.thumbnail_image(width, height=height, size="force", no_rotate=True)
    # A greater effort takes twice as long to save a few per cent.
    return bytes(pixels.webpsave_buffer(Q=82, effort=2, keep="none"))


if __name__ == "__main__":
    main()
