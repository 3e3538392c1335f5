from io import BytesIO

from PIL import Image


def encode(pixels, format="PNG", **options):
    pixels.save(file := BytesIO(), format, **options)
    return file.getvalue()


def photo(colour="teal", size=(1000, 600)):
    return encode(Image.new("RGB", size, colour), "JPEG")
