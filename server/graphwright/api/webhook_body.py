"""Turns the body of a webhook's call into a run's input: JSON, a multipart form, or a file."""

import mimetypes
from collections import defaultdict

from flask import request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from graphwright.api.files import pieces_from, store_body, store_upload
from graphwright.api.json_app import json_object, request_body
from graphwright.api.refusals import Malformed
from graphwright.api.shapes import use
from graphwright.errors import OverLimit, bad_input
from graphwright.files.store import FileStore
from graphwright.language.document import BadDocument, read_json
from graphwright.language.state import Fields
from graphwright.publishing.versions import Versions
from graphwright.triggers.credentials import Caller
from graphwright_nodes.core.file_drafts import TYPES_BY_ENDING
from graphwright_nodes.core.files import is_file
from graphwright_nodes.core.values import MAX_VALUE_BYTES, without_half_pairs
from graphwright_nodes.kit import Json, StateField

_MAX_PARTS = 1000
_ENDINGS = {kind: ending for ending, kind in reversed(TYPES_BY_ENDING.items())} | {"text/plain": ".txt"}


def webhook_input(webhook: Caller) -> dict[str, Json]:
    is_form, name = request.mimetype == "multipart/form-data", webhook.field
    if not (is_form or name):
        return json_object(without_half_pairs(request_body()))
    fields = _live_fields(webhook)
    if not name:
        return {key: _field_value(key, parts, fields.get(key)) for key, parts in _form_parts().items()}
    if name not in fields or fields[name].type not in ("file", "files"):
        return {name: _form_object() if is_form else read_json(without_half_pairs(request_body()))}
    if not is_form:
        return {name: store_body(_name_of_body())}
    parts = _form_parts()
    if texts := [key for key, values in parts.items() if not all(map(is_file, values))]:
        raise bad_input(f"`{name}` takes only files, and the form's `{texts[0]:.80}` is text.", field=name)
    return {name: _field_value(name, [file for files in parts.values() for file in files], fields[name])}


def _live_fields(webhook: Caller) -> Fields:
    return use(Versions).find(webhook.workflow, "live")[0].document.input_fields


def _name_of_body() -> str:
    named = parse_options_header(request.headers.get("Content-Disposition"))[1].get("filename")
    return named or "body" + (
        _ENDINGS.get(request.mimetype) or mimetypes.guess_extension(request.mimetype) or ""
    )


def _form_parts() -> dict[str, list[Json]]:
    """The texts and stored files under each name. The parser keeps large parts on disk."""
    limit = use(FileStore).max_bytes + MAX_VALUE_BYTES
    request.max_content_length = limit
    parser = FormDataParser(max_form_memory_size=MAX_VALUE_BYTES, max_form_parts=_MAX_PARTS, silent=False)
    try:
        _, texts, uploads = parser.parse(
            request.stream, request.mimetype, request.content_length, request.mimetype_params
        )
    except RequestEntityTooLarge:
        message = (
            f"A form may have {_MAX_PARTS:,} parts and {limit / 1024**2:g} MB, of which 10 MB for a text."
        )
        raise OverLimit("too-large", message) from None
    except ValueError as error:
        raise Malformed("bad-form", f"The multipart form can't be read: {error}.") from None
    parts = defaultdict[str, list[Json]](list, texts.lists())
    for name, upload in uploads.items(multi=True):
        with upload.stream as stream:
            # A browser sends an empty part with no name for a file that wasn't picked.
            is_picked = upload.filename or stream.read(1)
            stream.seek(0)
            if is_picked:
                parts[name].append(
                    store_upload(upload.filename or name, pieces_from(stream), upload.content_type)
                )
    return parts


def _form_object() -> Json:
    return {name: _one_or_all(parts) for name, parts in _form_parts().items()}


def _one_or_all(parts: list[Json]) -> Json:
    return parts[0] if len(parts) == 1 else parts


def _field_value(name: str, parts: list[Json], field: StateField | None) -> Json:
    """A form has only text, so that is read as JSON for a field of another type."""
    if field is None or field.type in ("string", "messages", "any", "file"):
        return _one_or_all(parts or [None])
    if field.type == "files" or len(parts) > 1 or is_file(parts[0]):
        return parts if field.type in ("files", "list") else _one_or_all(parts)
    try:
        return read_json(parts[0])
    except BadDocument:
        raise bad_input(f"`{name}` is of type {field.type}, so its part must be JSON.", field=name) from None
