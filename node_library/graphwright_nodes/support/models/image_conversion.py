"""Makes an image one that a model's service takes: upright, in a common format, and small enough."""

import io
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from graphwright_nodes.support.models.images import (
    IMAGE_FAULTS,
    PHOTO_FORMATS,
    FittedImage,
    ImageRules,
    UnusableImage,
    has_frames,
    image_format,
    is_turned,
)

_MAX_IMAGE_PIXELS = 80_000_000
# Services scale a larger image down themselves.
_USEFUL_IMAGE_PIXELS = 3072 * 2304
_OPENED_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")


def converted_image(path: Path, rules: ImageRules) -> FittedImage:
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    # We check the size ourselves, since a 200-megapixel JPEG can be decoded at a part of it.
    Image.MAX_IMAGE_PIXELS = 4 * _MAX_IMAGE_PIXELS
    try:
        with Image.open(path, formats=_OPENED_FORMATS) as image:
            return _converted(image, rules)
    except (Image.DecompressionBombError, MemoryError):
        raise UnusableImage(f"has over {_MAX_IMAGE_PIXELS // 10**6} megapixels. Scale it down.") from None
    except IMAGE_FAULTS:
        raise UnusableImage(
            "is damaged, or is no JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF image."
        ) from None


def _converted(image: Image.Image, rules: ImageRules) -> FittedImage:
    source, longest = image_format(image), max(image.size)
    if source == "TIFF" and has_frames(image):
        raise UnusableImage("has several pages, and a model would see one. Save it as a PDF.")
    changes = {"turned upright": is_turned(image), "cut to its first frame": has_frames(image)}
    image.draft(None, _scaled_size(image, _useful_scale(image, rules)))
    if image.width * image.height > _MAX_IMAGE_PIXELS:
        raise Image.DecompressionBombError
    ImageOps.exif_transpose(image, in_place=True)
    flat, scale = _on_white(image), _useful_scale(image, rules)
    target = "JPEG" if source in PHOTO_FORMATS else "PNG"  # The text in a screenshot stays sharp.
    data, scale, target = encoded_within(flat, scale, target, rules.max_bytes)
    width, height = _scaled_size(flat, scale)
    changes[f"converted from {source} to {target}"] = source != target
    changes[f"scaled to {width} × {height} pixels"] = max(width, height) < longest
    change = ", ".join(words for words, applies in changes.items() if applies) or "compressed"
    return FittedImage(f"image/{target.lower()}", change, data)


def encoded_within(image: Image.Image, scale: float, format: str, most: int) -> tuple[bytes, float, str]:
    """At most `most` bytes, and the scale and the format that this took."""
    while len(data := _encoded(image, scale, format)) > most:
        format, scale = "JPEG", scale * (0.75 if format == "JPEG" else 1)
    return data, scale, format


def _useful_scale(image: Image.Image, rules: ImageRules) -> float:
    by_area: float = (_USEFUL_IMAGE_PIXELS / (image.width * image.height)) ** 0.5
    return min(1, by_area, rules.max_side / max(image.size))


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16 bits of grey to white.
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def _scaled_size(image: Image.Image, scale: float) -> tuple[int, int]:
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _encoded(image: Image.Image, scale: float, format: str) -> bytes:
    target, scaled = io.BytesIO(), image.resize(_scaled_size(image, scale), reducing_gap=2)
    scaled.save(target, format, quality=88, icc_profile=None)
    return target.getvalue()
