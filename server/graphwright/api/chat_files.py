"""The images, files and audio in a chat completion request."""

from base64 import b64decode
from urllib.parse import unquote_to_bytes

import filetype
from pydantic import BaseModel, Field

from graphwright.api.file_access import require_readable
from graphwright.api.files import store_upload
from graphwright.errors import NotFound, Refusal, bad_input
from graphwright_nodes.core.file_drafts import TYPES_BY_ENDING
from graphwright_nodes.kit import File

_UPLOAD_FIRST = "upload it to /api/files, and send its id as the `file_id` of a `file` part"


class ChatImage(BaseModel):
    url: str = Field(description="A `data:` URL. No other is fetched.")

    def stored(self, number: int) -> File:
        if not _is_data_url(self.url):
            raise _bad_part(f"An image isn't fetched from a URL. Send a data: URL, or {_UPLOAD_FIRST}.")
        return _stored(None, f"image-{number}", self.url)


class ChatAudio(BaseModel):
    data: str
    format: str = Field("", max_length=20)

    def stored(self, number: int) -> File:
        return _stored(None, f"audio-{number}", self.data, f"audio/{self.format}")


class ChatFile(BaseModel):
    filename: str | None = None
    file_data: str | None = Field(None, description="A `data:` URL, or base64.")
    file_id: str | None = Field(None, description="The id of an upload to /api/files.")

    def stored(self, number: int) -> File:
        if self.file_data is not None:
            return _stored(self.filename, f"file-{number}", self.file_data)
        try:
            return require_readable(self.file_id or "")
        except NotFound:
            raise _bad_part(f"This file is unknown. Send its `file_data`, or {_UPLOAD_FIRST}.") from None


def _bad_part(message: str) -> Refusal:
    return bad_input(message, field="messages")


def _is_data_url(text: str) -> bool:
    return text[:5].lower() == "data:"


def _from_base64(text: str) -> bytes:
    """Empty if it is none. Clients wrap its lines, and drop its padding."""
    digits = "".join(text.split()).rstrip("=")
    try:
        return b64decode(digits + "=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        return b""


def _stored(name: str | None, stem: str, text: str, declared: str = "") -> File:
    """A file with no name is named by its place, which stays the same as the conversation grows."""
    is_base64 = True
    if _is_data_url(text):
        head, _, text = text[5:].partition(",")
        declared, is_base64 = head.partition(";")[0].lower() or declared, head.lower().endswith(";base64")
    data = _from_base64(text) if is_base64 else unquote_to_bytes(text)
    if not data:
        raise _bad_part(f"`{name or stem:.200}` is empty, or is not valid base64.")
    ending = next((end for end, kind in TYPES_BY_ENDING.items() if kind == declared), None)
    ending = ending or (f".{guessed}" if (guessed := filetype.guess_extension(data)) else "")
    return store_upload(name or stem + ending, [data], declared)
