"""A program that turns the image on standard input into WebP at a few widths.

It is a process of its own, with a cap on its memory: some formats can only be decoded whole, and a
decoder that crashes then takes nothing with it. It imports nothing of ours, so that it starts fast.
"""

import resource
import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p, string_at
from io import BytesIO
from typing import Any

import msgspec

WIDTHS = (480, 960, 1440, 1920)
TALLEST = 4 * WIDTHS[-1]
MOST_MEGAPIXELS = 50
LARGEST_RENDITION = 7_000_000  # Pixels. Encoding a transparent one takes 20 bytes for each.
LARGEST_WHOLE_HEIC = 25_000_000  # Pixels. A larger one is read in tiles, at half its size.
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
        in_tiles = heif.size[0] * heif.size[1] > LARGEST_WHOLE_HEIC and not heif.has_alpha
        # Tiles would show what a crop has hidden.
        if in_tiles and not (tiled := TiledHeic(self.upload)).is_cropped:
            pixels = self._halved(tiled)
        else:
            pixels = self._from_memory(heif.data, heif.size, len(heif.mode))
        if profile := heif.info.get("icc_profile"):
            pixels.set_type(self.vips.GValue.blob_type, "icc-profile-data", profile)
        return pixels

    def _halved(self, heic: "TiledHeic") -> Any:
        """Each tile is shrunk before the next is decoded, so the whole is never in memory."""
        grid, halves = heic.grid, []
        for row in range(grid.rows):
            for column in range(grid.columns):
                tile = self._from_memory(*heic.decode(column, row), bands=3)
                halves.append(tile.shrink(2, 2).copy_memory())
        joined = self.vips.Image.arrayjoin(halves, across=grid.columns)
        # Tiles overhang the picture. libheif tells at which edges, but misstates by how much.
        width, height = grid.width // 2, grid.height // 2
        left = joined.width - width if grid.left else 0
        top = joined.height - height if grid.top else 0
        return joined.crop(left, top, width, height)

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
        if round(width * height / 1_000_000) > MOST_MEGAPIXELS:  # As cameras count: 8192 by 6144.
            sys.exit(TOO_MANY_PIXELS)
        self.is_large = width * height > ALWAYS_FITS


class HeifError(Structure):
    _fields_ = [("code", c_int), ("subcode", c_int), ("message", c_char_p)]


class HeifTiling(Structure):
    _fields_ = [
        *((name, c_uint32) for name in ("version", "columns", "rows")),
        *((name, c_uint32) for name in ("tile_width", "tile_height", "width", "height")),
        *((name, c_uint32) for name in ("top", "left")),
        ("other_dimensions", c_uint32 * 9),
    ]


class TiledHeic:
    """A phone saves a photo as a grid of tiles. libheif can decode one alone, upright.

    pillow-heif does not offer that, so this calls the libheif that it has loaded.
    """

    RGB, INTERLEAVED = 1, 10  # libheif's numbers for a colour space, and for its layout and plane.

    def __init__(self, upload: bytes) -> None:
        import _pillow_heif

        self.libheif = CDLL(_pillow_heif.__file__)
        self.libheif.heif_context_alloc.restype = c_void_p
        self.libheif.heif_image_get_plane_readonly.restype = c_void_p
        self.upload, self.handle, self.grid = upload, c_void_p(), HeifTiling()
        context, size = c_void_p(self.libheif.heif_context_alloc()), c_size_t(len(upload))
        self._call("heif_context_read_from_memory_without_copy", context, upload, size, None)
        self._call("heif_context_get_primary_image_handle", context, byref(self.handle))
        self._call("heif_image_handle_get_image_tiling", self.handle, True, byref(self.grid))

    @property
    def is_cropped(self) -> bool:
        width, height, stored_width, stored_height = (
            int(self.libheif[f"heif_image_handle_get_{side}"](self.handle))
            for side in ("width", "height", "ispe_width", "ispe_height")
        )
        return width * height != stored_width * stored_height

    def decode(self, column: int, row: int) -> tuple[bytes, tuple[int, int]]:
        """A tile's pixels and its size."""
        tile, stride = c_void_p(), c_int()
        wanted = self.RGB, self.INTERLEAVED, None, column, row
        self._call("heif_image_handle_decode_image_tile", self.handle, byref(tile), *wanted)
        width = self.libheif.heif_image_get_width(tile, self.INTERLEAVED)
        height = self.libheif.heif_image_get_height(tile, self.INTERLEAVED)
        start = self.libheif.heif_image_get_plane_readonly(tile, self.INTERLEAVED, byref(stride))
        lines = [string_at(start + line * stride.value, 3 * width) for line in range(height)]
        self.libheif.heif_image_release(tile)
        return b"".join(lines), (width, height)

    def _call(self, name: str, *arguments: object) -> None:
        function = self.libheif[name]
        function.restype = HeifError
        if (error := function(*arguments)).code:
            raise ValueError(error.message.decode())


def _webp(widest: Any, width: int) -> bytes:
    height = max(1, round(widest.height * width / widest.width))
    pixels = widest.thumbnail_image(width, height=height, size="force", no_rotate=True)
    # A greater effort takes twice as long to save a few per cent.
    return bytes(pixels.webpsave_buffer(Q=82, effort=2, keep="none"))


if __name__ == "__main__":
    main()
