"""What a model's service asks of an image, and whether a file meets that as it is."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

IMAGE_FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
PHOTO_FORMATS = ("JPEG", "HEIF", "AVIF")
# OpenAI refuses an image of over 30,000 squares of 32 pixels.
_MOST_PIXELS_AS_IS = 28_000_000


class ImageRules(NamedTuple):
    formats: Sequence[str]
    max_bytes: int
    max_side: int


class FittedImage(NamedTuple):
    media_type: str
    change: str = ""
    data: bytes = b""  # Empty if the file goes as it is.


class UnusableImage(Exception):
    """The message follows the file's name."""


def image_format(image: Image.Image) -> str:
    # Phones add a depth or brightness map to a JPEG, and Pillow then calls it MPO.
    return "JPEG" if image.format == "MPO" else str(image.format)


def is_turned(image: Image.Image) -> bool:
    """Services ignore the tag by which a phone says how it was held."""
    return "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)


def has_frames(image: Image.Image) -> bool:
    return image_format(image) not in PHOTO_FORMATS and getattr(image, "is_animated", False)


def fitting_as_is(path: Path, rules: ImageRules) -> FittedImage | None:
    """It reads only the header."""
    if path.stat().st_size > rules.max_bytes:
        return None
    with (
        suppress(Image.DecompressionBombError, *IMAGE_FAULTS),
        Image.open(path, formats=tuple(rules.formats)) as image,
    ):
        is_small = max(image.size) <= rules.max_side and image.width * image.height <= _MOST_PIXELS_AS_IS
        if is_small and not (is_turned(image) or has_frames(image)):
            return FittedImage(f"image/{image_format(image).lower()}")
    return None
