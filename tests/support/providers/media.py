"""The images, PDFs and audio in a request, and what the services ask of them."""

import base64
import io
import re
from typing import NamedTuple

import filetype
from PIL import Image

from .base import require

MB = 1024**2
COMMON_IMAGES = ("image/jpeg", "image/png", "image/gif", "image/webp")


class Media(NamedTuple):
    type: str
    data: bytes

    @property
    def image(self):
        return Image.open(io.BytesIO(self.data))


def media(declared, encoded, allowed, most=50 * MB):
    """`most` counts the base64. A service looks at the bytes too (reported of Anthropic and OpenAI)."""
    require(declared in allowed, f"Unsupported MIME type: {declared}")
    require(len(encoded) <= most, f"file exceeds {most // MB} MB maximum: {len(encoded)} bytes")
    data = base64.b64decode(encoded, validate=True)
    found = filetype.guess_mime(data) or ""
    is_right = found.startswith("audio/") if declared.startswith("audio/") else found == declared
    require(is_right, f"The data does not match the provided media type {declared}")
    return Media(declared, data)


def from_url(url, allowed, most=50 * MB):
    found = re.fullmatch(r"data:([^;]*);base64,(.*)", url)
    require(found, "Expected a base64-encoded data URL, but got a value without the 'data:' prefix.")
    return media(*found.groups(), allowed, most)


def parts_of(message):
    return message["content"] if isinstance(message.get("content"), list) else []


def require_request_size(request, most):
    require(int(request.headers["Content-Length"]) <= most, "Request exceeds the maximum size", 413)
