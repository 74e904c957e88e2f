"""Turns the body of a webhook's call into a run's input: JSON, a multipart form, or a file."""

import mimetypes
from contextlib import suppress

from flask import request
from werkzeug.http import parse_options_header

from graphwright.api.files import store_body, store_upload
from graphwright.api.json_app import json_object, request_body
from graphwright.api.multipart import form_parts
from graphwright.api.shapes import database, use
from graphwright.errors import bad_input
from graphwright.language.document import BadDocument, read_json
from graphwright.language.state import Fields
from graphwright.publishing.versions import Versions
from graphwright.triggers.credentials import Caller
from graphwright.workflows.store import require_workflow
from graphwright_nodes.core.file_drafts import TYPES_BY_ENDING
from graphwright_nodes.core.files import is_file
from graphwright_nodes.core.values import without_half_pairs
from graphwright_nodes.kit import Json, StateField

_MAX_OBJECTS_BYTES = 256 * 1024
_ENDINGS = {kind: ending for ending, kind in reversed(TYPES_BY_ENDING.items())} | {"text/plain": ".txt"}


def webhook_input(webhook: Caller) -> dict[str, Json]:
    is_form, name = request.mimetype == "multipart/form-data", webhook.field
    if not (is_form or name):
        return json_object(without_half_pairs(request_body()))
    fields = _live_fields(webhook)
    if not name:
        return {key: _field_value(key, parts, fields.get(key)) for key, parts in form_parts().items()}
    if name not in fields or fields[name].type not in ("file", "files"):
        return {name: _form_object() if is_form else read_json(without_half_pairs(request_body()))}
    if not is_form:
        return {name: _body_as_file()}
    parts = form_parts()
    if texts := [key for key, values in parts.items() if not all(map(is_file, values))]:
        raise bad_input(f"`{name}` takes only files, and the form's `{texts[0]:.80}` is text.", field=name)
    return {name: _field_value(name, [file for files in parts.values() for file in files], fields[name])}


def _live_fields(webhook: Caller) -> Fields:
    """A repeated call gets its run even after the workflow went offline."""
    workflow = database().fetch(require_workflow, webhook.workflow)
    version = workflow.live or workflow.last_live
    return use(Versions).find(webhook.workflow, version or "live")[0].document.input_fields


def _body_as_file() -> Json:
    """The body is the file, unless it is the JSON of earlier uploads."""
    is_small = 0 < (request.content_length or 0) <= _MAX_OBJECTS_BYTES
    if request.content_encoding or not (request.is_json and is_small):
        file = store_body(_name_of_body())
    else:
        with suppress(BadDocument):
            value = read_json(request_body())
            if value and all(map(is_file, value if isinstance(value, list) else [value])):
                return value
        file = store_upload(_name_of_body(), [request_body()], request.content_type)
    if not file["size"]:
        raise bad_input("The body is empty. Send the file's bytes as the body, or in a multipart form.")
    return file


def _name_of_body() -> str:
    named = parse_options_header(request.headers.get("Content-Disposition"))[1].get("filename")
    return named or "body" + (
        _ENDINGS.get(request.mimetype) or mimetypes.guess_extension(request.mimetype) or ""
    )


def _form_object() -> Json:
    return {name: _one_or_all(parts) for name, parts in form_parts().items()}


def _one_or_all(parts: list[Json]) -> Json:
    return parts[0] if len(parts) == 1 else parts


def _field_value(name: str, parts: list[Json], field: StateField | None) -> Json:
    """A form has only text, so that is read as JSON for a field of another type."""
    if field is None or field.type in ("string", "messages", "any", "file"):
        return _one_or_all(parts or [None])
    is_one_text = len(parts) == 1 and not is_file(parts[0])
    if field.type == "files" or (field.type == "list" and not (is_one_text and parts[0].lstrip()[:1] == "[")):
        return parts
    if not is_one_text:
        return _one_or_all(parts)
    try:
        return read_json(parts[0])
    except BadDocument:
        raise bad_input(f"`{name}` is of type {field.type}, so its part must be JSON.", field=name) from None
