"""Draws the pages of a PDF or an image as JPEG, which every browser shows and none runs."""

from io import BytesIO
from typing import IO, Any

import pypdfium2
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from graphwright_nodes.support.documents.results import Unreadable

MAX_PAGES = 2000
MAX_PIXELS = 16_000_000
_MAX_SIDE = 16_000
# Pillow knows more, but it hands some to other programs.
_IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "ICO")
_ON_ITS_SIDE = (5, 6, 7, 8)


def page_sizes(file: IO[bytes]) -> dict[str, Any]:
    opened = _open(file)
    count = _count(opened)
    return {"count": count, "sizes": [_size(opened, index) for index in range(min(count, MAX_PAGES))]}


def page_picture(file: IO[bytes], page: int, width: int) -> bytes:
    opened = _open(file)
    if page > _count(opened):
        raise Unreadable(f"This file has no page {page}.")
    across, down = _size(opened, page - 1)
    scale = min(width / across, (MAX_PIXELS / across / down) ** 0.5, _MAX_SIDE / down)
    if isinstance(opened, Image.Image):
        picture = _scaled(opened, min(scale, 1))
    else:
        picture = opened[page - 1].render(scale=scale).to_pil()
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=85, subsampling=0, icc_profile=picture.info.get("icc_profile"))
    return jpeg.getvalue()


def _open(file: IO[bytes]) -> Image.Image | pypdfium2.PdfDocument:
    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    try:
        return Image.open(file, formats=_IMAGE_FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable("This image has too many pixels for a preview.") from None
    except UnidentifiedImageError:
        file.seek(0)
    if b"%PDF" not in file.read(1024):
        raise Unreadable("This file is damaged, or in a format that has no preview.")
    try:
        pdf = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Unreadable("This PDF needs a password." if is_locked else "This PDF is damaged.") from None
    pdf.init_forms()  # Otherwise a filled form looks empty.
    return pdf


def _count(opened: Image.Image | pypdfium2.PdfDocument) -> int:
    if isinstance(opened, Image.Image):
        # A scanner's TIFF has pages. Other images' frames are an animation or a depth map.
        return getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1
    return len(opened)


def _size(opened: Image.Image | pypdfium2.PdfDocument, index: int) -> tuple[float, float]:
    """Upright, in pixels or points. It also turns an image to that page."""
    if not isinstance(opened, Image.Image):
        across, down = opened.get_page_size(index)
        return round(across, 2), round(down, 2)
    opened.seek(index)
    # Pillow turns a TIFF by itself.
    is_turned = opened.format != "TIFF" and opened.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
    return (opened.height, opened.width) if is_turned else opened.size


def _scaled(image: Image.Image, scale: float) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    elif image.mode in ("1", "P"):  # These can't be scaled smoothly.
        image = image.convert("RGBA")
    image.thumbnail((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    page = Image.new("RGB", upright.size, "white")
    page.paste(upright, mask=upright)
    if image.mode in ("RGB", "RGBA"):
        page.info["icc_profile"] = image.info.get("icc_profile")
    return page
