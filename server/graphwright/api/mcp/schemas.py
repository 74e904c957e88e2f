"""The JSON Schemas of a workflow's tool. They hold no `default`, since a key may not read a field's."""

import jsonschema_rs

from graphwright.language.document import Document
from graphwright.language.state import unwritten_value
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.kit import Json, StateField
from graphwright_nodes.support.tools.schemas import schema_of_properties

# No field's name starts with an underscore, so these can't clash with one.
THREAD, HANDLE = "_thread", "_run"

_TEXT = {"type": "string"}
_STORED_FILE = {"id": _TEXT, "name": _TEXT, "type": _TEXT, "size": {"type": "integer"}}
_GIVEN_FILE = {
    "type": "object",
    "properties": {
        **_STORED_FILE,
        "name": {**_TEXT, "description": "With its ending, which tells the format."},
        "base64": {**_TEXT, "description": "The file's bytes."},
        "text": {**_TEXT, "description": "The content of a text file."},
    },
    "required": ["name"],
}
_FILE = {"type": "object", "properties": _STORED_FILE, "required": list(_STORED_FILE)}
_MESSAGE = {
    "type": "object",
    "properties": {"role": _TEXT, "content": _TEXT},
    "required": ["role", "content"],
}
_PLAIN: dict[str, Json] = {
    **{name: {"type": name} for name in ("string", "integer", "number", "boolean", "object")},
    "list": {"type": "array", "items": {}},
    "any": {},
}
# A user's schema describes these types as they are stored, which isn't how a caller gives or sees them.
_GIVEN: dict[str, Json] = {
    "file": _GIVEN_FILE,
    "files": {"type": "array", "items": _GIVEN_FILE},
    "messages": {
        "anyOf": [{**_TEXT, "description": "The user's message."}, {"type": "array", "items": _MESSAGE}]
    },
}
_SHOWN: dict[str, Json] = {
    "file": _FILE,
    "files": {"type": "array", "items": _FILE},
    "messages": {"type": "array", "items": _MESSAGE},
}
_THREAD = {
    **_TEXT,
    "description": "Calls with the same value continue one conversation, so send only the new message. "
    "Make up a unique value for a new conversation.",
}
_HANDLE = {
    "type": "object",
    "description": "Given in place of the output while the run isn't finished. Pass its `id` to get_run.",
    "properties": {"id": _TEXT, "status": _TEXT, "next": _TEXT},
    "required": ["id", "status"],
}
_CURRENT_DRAFT = "https://json-schema.org/draft/2020-12/schema"


def takes_messages(document: Document) -> bool:
    return any(field.type == "messages" for field in document.input_fields.values())


def input_schema(document: Document) -> Json:
    arguments = {name: _described(field, _given(field)) for name, field in document.input_fields.items()}
    return {
        "type": "object",
        **schema_of_properties(arguments | ({THREAD: _THREAD} if takes_messages(document) else {})),
        "required": document.required_input,
        "additionalProperties": False,
    }


def output_schema(document: Document) -> Json:
    """No field is required: a handle has none, and one that holds rejected text is withheld."""
    fields = {name: _described(field, _shown(field)) for name, field in document.output_fields.items()}
    return {"type": "object", "properties": {**fields, HANDLE: _HANDLE}}


def _described(field: StateField, schema: Json) -> Json:
    return {**schema, "description": field.description} if field.description else schema


def _given(field: StateField) -> Json:
    own = dict(field.json_schema or {})
    is_current = own.pop("$schema", _CURRENT_DRAFT) == _CURRENT_DRAFT and jsonschema_rs.meta.is_valid(own)
    schema = _GIVEN.get(field.type) or {**_PLAIN[field.type], **(own if is_current else _shape(own))}
    if not field.nullable:
        return schema
    if "$ref" in str(schema):  # A reference starts at the schema's top, so the schema can't go into a branch.
        schema = _shape(schema)
    return {"anyOf": [schema, {"type": "null"}]}


def _shown(field: StateField) -> Json:
    if field.program_key is not None:  # A program may hold other types than it declares.
        return {}
    schema = _SHOWN.get(field.type) or {**_PLAIN[field.type], **_shape(field.json_schema)}
    # A field that no node wrote has its empty value, whatever its schema says.
    empty = unwritten_value(field)
    return {"anyOf": [schema, {"const": empty}]} if misfit(empty, schema) else schema


def _shape(schema: Json) -> Json:
    """The part of a schema that all drafts and validators read alike. What fits the schema fits this.

    A client throws away a result that it finds unfit, and validators differ on formats and patterns.
    """
    if not isinstance(schema, dict) or "$ref" in schema:
        return {}
    shape = {key: schema[key] for key in ("type", "description", "enum") if key in schema}
    if isinstance(schema.get("properties"), dict):
        shape["properties"] = {name: _shape(part) for name, part in schema["properties"].items()}
    # A key isn't shown a message's `provider_data`.
    if required := [name for name in schema.get("required", ()) if name != "provider_data"]:
        shape["required"] = required
    if "items" in schema and "prefixItems" not in schema:
        shape["items"] = _shape(schema["items"])
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        shape["anyOf"] = list(map(_shape, branches))
    return shape
