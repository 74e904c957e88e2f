"""Uploading and downloading files."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO
from urllib.parse import quote

from anyascii import anyascii
from flask import Response, request
from pydantic import BaseModel, Field
from werkzeug.exceptions import ClientDisconnected, RequestedRangeNotSatisfiable

from graphwright.api.file_access import require_readable
from graphwright.api.permissions import sender
from graphwright.api.shapes import ById, Query, blueprint, use
from graphwright.errors import OverLimit, Unavailable, bad_input
from graphwright.files.references import note_upload
from graphwright.files.store import FileStore, MissingBytes
from graphwright_nodes.core.file_drafts import ANY_BYTES, TYPES_BY_ENDING
from graphwright_nodes.core.files import file_too_large, plain_name
from graphwright_nodes.kit import File, NodeError

routes = blueprint("files")

_BYTES = {"content": {ANY_BYTES: {"schema": {"type": "string", "format": "binary"}}}}
_PIECE_BYTES = 128 * 1024
# Any other type is sent as plain bytes, so that no page can use it as a script, a style or a frame.
_INERT_TYPES = re.compile(r"(image|audio|video)/[a-z0-9.-]+|application/pdf")
_INERT_DOCUMENTS = {
    TYPES_BY_ENDING[ending] for ending in (".csv", ".docx", ".json", ".pptx", ".txt", ".xlsx")
}

log = logging.getLogger(__name__)


class StoredFile(BaseModel):
    id: str = Field(description="The SHA-256 of the bytes.")
    name: str
    type: str
    size: int


class UploadQuery(Query):
    name: str = Field(min_length=1, description="The file's name. Its ending tells the format.")


class DownloadQuery(Query):
    name: str | None = Field(None, description="The name to save it under.")


def pieces_from(stream: IO[bytes]) -> Iterator[bytes]:
    try:
        yield from iter(partial(stream.read, _PIECE_BYTES), b"")
    except ConnectionResetError:
        raise ClientDisconnected from None


@contextmanager
def using_the_store() -> Iterator[FileStore]:
    try:
        yield use(FileStore)
    except OSError as error:
        log.error("The file store failed: %s", error)
        cause = error if isinstance(error, MissingBytes) else "the server's log has the details"
        raise Unavailable("storage", f"The file store failed: {cause}.") from None


def store_upload(name: str, pieces: Iterable[bytes], declared_type: str | None) -> File:
    """Stores a file that the request's sender may then read, and give to runs."""
    # Some clients send the whole path.
    with using_the_store() as store, store.draft(re.split(r"[/\\]", name)[-1]) as draft:
        try:
            draft.add(pieces)
        except NodeError as error:
            raise OverLimit(error.code, error.message) from None
        return store.add(draft, declared_type, partial(note_upload, sender()))


def store_body(name: str) -> File:
    if (request.content_length or 0) > (limit := use(FileStore).max_bytes):
        raise OverLimit("too-large", file_too_large(plain_name(name), limit).message)
    if request.content_encoding not in (None, "identity"):
        raise bad_input("Send the file's own bytes, with no Content-Encoding.")
    return store_upload(name, pieces_from(request.stream), request.content_type)


@routes.post("/files", responses={201: StoredFile}, openapi_extensions={"requestBody": _BYTES})
def upload_file(query: UploadQuery) -> tuple[File, int]:
    """Store the body as a file, which a run's input then takes"""
    if request.mimetype == "multipart/form-data":
        raise bad_input("Send the file's bytes as the body, not a form: `curl --data-binary @FILE`.")
    return store_body(query.name), 201


@routes.get("/files/<id>", responses={200: _BYTES, 206: _BYTES, 304: None})
def download_file(path: ById, query: DownloadQuery) -> Response:
    """A file's bytes, as a download that no browser runs"""
    file = require_readable(path.id)
    is_inert = _INERT_TYPES.fullmatch(file["type"]) or file["type"] in _INERT_DOCUMENTS
    response = Response(content_type=file["type"] if is_inert else ANY_BYTES)
    name = plain_name(query.name or file["name"])
    spellings = {"filename": plain_name(anyascii(name)), "filename*": f"UTF-8''{quote(name, safe='')}"}
    response.headers.set("Content-Disposition", "attachment", **spellings)
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    # A browser keeps it, and asks each time whether it may still show it.
    response.headers["Cache-Control"] = "private, no-cache"
    response.set_etag(path.id)
    if path.id in request.if_none_match:
        response.status_code = 304
    else:
        _send_range(response, file)
    return response


def _send_range(response: Response, file: File) -> None:
    """Safari plays audio only if it can ask for a part. werkzeug's way would fetch all before that too."""
    span = 0, file["size"]
    if request.range and len(request.range.ranges) == 1 and file["size"]:
        if (asked := request.range.range_for_length(file["size"])) is None:
            raise RequestedRangeNotSatisfiable(file["size"])
        span, response.status_code = asked, 206
        response.headers["Content-Range"] = f"bytes {span[0]}-{span[1] - 1}/{file['size']}"
    with using_the_store() as store:
        response.response = store.pieces(file["id"], *span)
    response.accept_ranges, response.content_length = "bytes", span[1] - span[0]
