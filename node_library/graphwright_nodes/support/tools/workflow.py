from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import ConfigDict

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Json,
    Role,
    StateField,
    ToolCall,
    ToolKind,
    setting,
)
from graphwright_nodes.support.models.history import attached
from graphwright_nodes.support.tools.schemas import schema_of_properties, usable_schema

# A conversation is started with one message, so a model gives it as text.
_JSON_TYPES = {"list": "array", "messages": "string", "file": "string", "files": "array"}
_FILE_TYPES: Json = {"file": {"format": "file"}, "files": {"items": {"type": "string", "format": "file"}}}


class WorkflowTool(ToolKind):
    """Another workflow, which may hold an agent of its own."""

    model_config = ConfigDict(title="Saved workflow", json_schema_extra={"x-icon": "boxes"})
    acts_outside = False
    export_helpers = (__name__,)

    kind: Literal["workflow"]
    workflow: Annotated[str, Role("workflow")] = setting(
        "Workflow", "The model fills in its inputs, and sees its outputs.", min_length=1
    )

    def offer(self, source: Context | Exporter) -> tuple[str, Json]:
        saved = source.workflow(self.name)
        schema = schema_of_properties({name: _parameter(field) for name, field in saved.inputs.items()})
        schema |= {"required": list(saved.required), "additionalProperties": False}
        return self.description or saved.description, usable_schema(schema)

    async def run(self, context: Context, call: ToolCall) -> Json:
        saved = context.workflow(self.name)
        return workflow_answer(await saved.run(call.arguments, call.number), _chats(saved.outputs))

    def export(self, code: Exporter) -> str:
        saved = code.workflow(self.name)
        return f"workflow_answer({saved.function}(args), {code.literal(_chats(saved.outputs))})"


def workflow_answer(output: Mapping[str, Json], chats: list[str]) -> Json:
    """Of a conversation the model sees the last message, and of one field the value."""
    last = {name: _last_said(output[name][-1]) if output[name] else "" for name in chats}
    shown = {**output, **last}
    return next(iter(shown.values())) if len(shown) == 1 else shown


def _last_said(message: Json) -> Json:
    return [message["content"], *files] if (files := attached(message)) else message["content"]


def _chats(fields: Mapping[str, StateField]) -> list[str]:
    return [name for name, field in fields.items() if field.type == "messages"]


def _parameter(field: StateField) -> Json:
    schema: dict[str, Json] = {"description": field.description} if field.description else {}
    if field.type != "any":
        kind = _JSON_TYPES.get(field.type, field.type)
        schema["type"] = [kind, "null"] if field.nullable else kind
    if field.type in _FILE_TYPES:
        return {**schema, **_FILE_TYPES[field.type]}
    return schema if field.type == "messages" else {**schema, **(field.json_schema or {})}
