"""Reads a request's multipart form. Each file streams into the store as it arrives."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from flask import request
from w3lib.encoding import resolve_encoding
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from graphwright.api.files import pieces_from, store_upload
from graphwright.api.refusals import Malformed
from graphwright.api.shapes import use
from graphwright.errors import OverLimit
from graphwright.files.store import FileStore
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Json

_MAX_PARTS = 1000


def form_parts() -> dict[str, list[Json]]:
    """The texts and stored files under each name."""
    limit = use(FileStore).max_bytes + MAX_VALUE_BYTES
    request.max_content_length = limit
    parts, events, text_room = defaultdict[str, list[Json]](list), _events(), MAX_VALUE_BYTES
    try:
        for part in events:
            if not isinstance(part, multipart.Field | multipart.File):
                continue
            name, pieces, type = part.name or "", _content(events), part.headers.get("Content-Type")
            if isinstance(part, multipart.Field):
                data = _at_most(text_room, pieces)
                text_room -= len(data)
                parts[name].append(_text(name, data, type))
            # A browser sends an empty part with no name for a file that wasn't picked.
            elif (first := next(pieces, b"")) or part.filename:
                parts[name].append(store_upload(part.filename or name, chain([first], pieces), type))
    except RequestEntityTooLarge:
        message = f"A form may have {_MAX_PARTS:,} parts and {limit / 1024**2:g} MB, of which 10 MB of text."
        raise OverLimit("too-large", message) from None
    return parts


def _events() -> Iterator[multipart.Event]:
    if not (boundary := request.mimetype_params.get("boundary")):
        raise Malformed("bad-form", "The multipart form's Content-Type has no boundary.")
    decoder = multipart.MultipartDecoder(boundary.encode(), MAX_VALUE_BYTES, max_parts=_MAX_PARTS)
    for piece in chain(pieces_from(request.stream), [None]):
        decoder.receive_data(piece)
        try:
            while not isinstance(event := decoder.next_event(), multipart.NeedData | multipart.Epilogue):
                yield event
        except ValueError as error:
            raise Malformed("bad-form", f"The multipart form can't be read: {error}.") from None


def _content(events: Iterator[multipart.Event]) -> Iterator[bytes]:
    """Of the part that has just begun. No piece is empty."""
    for event in events:
        assert isinstance(event, multipart.Data)
        if event.data:
            yield event.data
        if not event.more_data:
            return


def _at_most(room: int, pieces: Iterator[bytes]) -> bytes:
    data = bytearray()
    for piece in pieces:
        data += piece
        if len(data) > room:
            raise RequestEntityTooLarge
    return bytes(data)


def _text(name: str, data: bytes, type: str | None) -> str:
    """werkzeug's own form parser would replace the bytes that it can't decode."""
    charset = parse_options_header(type)[1].get("charset", "UTF-8")
    with suppress(ValueError, LookupError):
        if encoding := resolve_encoding(charset):
            return data.decode(encoding)
    message = f"The part `{name:.80}` isn't {charset:.40} text. State its charset, or a filename for a file."
    raise Malformed("bad-form", message)
