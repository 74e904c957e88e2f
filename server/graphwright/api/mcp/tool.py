"""A tool, and its results."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp import types
from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json

from graphwright.api.mcp.rest import Refused
from graphwright.language.document import dotted, plain_words
from graphwright_nodes.kit import Json
from graphwright_nodes.support.tools.schemas import with_each_part

Result = types.CallToolResult


@dataclass(frozen=True)
class Tool:
    listing: types.Tool
    call: Callable[[dict[str, Json]], Result]


def text(*texts: str) -> Result:
    return Result(content=[types.TextContent(text=each) for each in texts])


def data(value: dict[str, Json], *notes: str) -> Result:
    """Some clients show the model only the structured result, and others only the text."""
    return Result(content=text(to_json(value).decode(), *notes).content, structured_content=value)


def failure(message: str) -> Result:
    return Result(content=text(message).content, is_error=True)


def tool_from(function: Callable[..., Result], *, is_read_only: bool = True) -> Tool:
    """The function's name, docstring and parameters describe the tool."""
    parameters: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(function).parameters.items()
    }
    model = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **parameters)

    def call(arguments: dict[str, Json]) -> Result:
        try:
            checked = model.model_validate(arguments)
        except ValidationError as error:
            faults = (f"`{dotted(fault['loc']):.80}`: {plain_words(fault)}." for fault in error.errors()[:5])
            raise Refused(f"bad-input: {' '.join(faults)}") from None
        return function(**dict(checked))

    listing = types.Tool(
        name=function.__name__,
        description=" ".join((function.__doc__ or "").split()),
        input_schema=_plain(model.model_json_schema()),
        annotations=types.ToolAnnotations(read_only_hint=is_read_only),
    )
    return Tool(listing, call)


def _plain(schema: Json) -> Json:
    """Without Pydantic's titles, and its null for an argument that may be left out."""
    kept = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if branches := kept.pop("anyOf", None):
        kept |= branches[0]
    return with_each_part(kept, _plain)
