"""Draws the scanned pages of a PDF, for a model that takes images but no PDFs."""

from collections.abc import Sequence
from pathlib import Path

from graphwright_nodes.support.documents.pdf import PDFIUM_LOCK, opened_pdf
from graphwright_nodes.support.models.image_conversion import encoded_within
from graphwright_nodes.support.models.images import FittedImage, UnusableImage

# So many pages of this size fit in a request of 50 MB.
_MOST_DRAWN_PAGES = 50
_DRAWN_PAGE_BYTES = 700_000
# An A4 page then has 170 dots an inch.
_DRAWN_PAGE_SIDE = 2000


def page_images(path: Path, numbers: Sequence[int]) -> list[FittedImage]:
    """With no `numbers`, every page."""
    with PDFIUM_LOCK, opened_pdf(path.read_bytes()) as document:
        numbers = numbers or range(1, len(document) + 1)
        if len(numbers) > _MOST_DRAWN_PAGES:
            raise UnusableImage(
                f"has {len(numbers)} scanned pages, and at most {_MOST_DRAWN_PAGES} can go as images. "
                "Split it, or pick a model that takes PDFs."
            )
        images = []
        for number in numbers:
            page = document[number - 1]
            drawn = page.render(scale=_DRAWN_PAGE_SIDE / max(page.get_size()))
            data, _, _ = encoded_within(drawn.to_pil(), 1, "JPEG", _DRAWN_PAGE_BYTES)
            images.append(FittedImage("image/jpeg", data=data))
            drawn.close()
            page.close()
        return images
