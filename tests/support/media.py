"""Pictures, sounds and PDFs, made with code."""

import base64
import io
import random
import wave

from PIL import ExifTags, Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

# `picture(orientation=6)`, encoded by pillow-heif. We install no encoder.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA"
    "ADRpbG9jAAAAAERAAAIAAQAAAAABxQABAAAAAAAAACgAAgAAAAAB7QABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAA"
    "AAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAA"
    "kAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoBAgQWW6"
    "kkprm4CGgwIAAAMAMgAAAwACEGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAACAAAAAQAAAABBw"
    "aXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEFgQIDBIUAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAFRt"
    "ZGF0AAAAJCgBrxmA93yFN//4oYf+a1r/r8FeK1rv/9x2tfrbNf+HE9GsmAAAAAZFeGlmAABNTQAqAAAACAABARIAAwAAAAEABgAA"
    "AAAAAA=="
)


def picture(format="PNG", size=(128, 64), orientation=None, colour="blue", **options):
    """Its left half is red. A phone that is held upright stores the orientation 6, and then the top is."""
    image, target = Image.new("RGB", size, colour), io.BytesIO()
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    if orientation:
        options["exif"] = exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
    image.save(target, format, **options)
    return target.getvalue()


def large_photo():
    """12 megapixels, and over 12 MB."""
    size, target = (4032, 3024), io.BytesIO()
    Image.frombytes("L", size, random.Random(1).randbytes(size[0] * size[1])).save(target, "JPEG", quality=97)
    return target.getvalue()


def sound():
    target = io.BytesIO()
    with wave.open(target, "wb") as written:
        written.setparams((1, 2, 8000, 0, "NONE", ""))
        written.writeframes(random.Random(1).randbytes(16_000))
    return target.getvalue()


def pdf(*pages):
    """A page is its text, or None for a scan."""
    target = io.BytesIO()
    canvas = Canvas(target, invariant=True)
    for text in pages:
        if text:
            canvas.drawString(72, 720, text)
        else:
            canvas.drawImage(ImageReader(io.BytesIO(picture())), 0, 0, 595, 842)
        canvas.showPage()
    canvas.save()
    return target.getvalue()
