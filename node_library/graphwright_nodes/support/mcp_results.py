"""What a model is given of an MCP server's tools and results."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from mcp.types import (
    AudioContent,
    CallToolResult,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    TextContent,
    TextResourceContents,
)
from pydantic_core import to_json

from graphwright_nodes.core.values import Json, parse_json
from graphwright_nodes.kit import Connection, NodeError
from graphwright_nodes.support.tools.schemas import usable_schema


async def mend_tool_list(message: Any, call_next: Any) -> Any:
    """A middleware. The SDK would refuse the whole list for one odd tool."""
    result = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    tools = [
        {
            "name": tool["name"],
            "description": str(tool.get("description") or ""),
            "inputSchema": usable_schema(tool.get("inputSchema")),
        }
        for tool in result["tools"]
        if isinstance(tool, dict) and isinstance(tool.get("name"), str)
    ]
    return {**result, "tools": tools}


def mcp_files(result: CallToolResult, connection: Connection) -> Iterator[tuple[str, bytes, str | None]]:
    """The name, the bytes and the declared type of each image, sound and embedded resource."""
    for block in result.content:
        if isinstance(block, ImageContent | AudioContent):
            yield _with_ending(block.type, block.mime_type), _mcp_bytes(block.data), block.mime_type
        elif isinstance(block, EmbeddedResource):
            part, kind = block.resource, block.resource.mime_type
            address = connection.redact(str(part.uri)).partition("?")[0].rstrip("/")
            name = unquote(address.rpartition("/")[2]) or "resource"
            if isinstance(part, TextResourceContents):
                data, kind = connection.redact(part.text).encode(errors="replace"), kind or "text/plain"
            else:
                data = _mcp_bytes(part.blob)
            yield _with_ending(name, kind), data, kind


def _with_ending(name: str, media_type: str | None) -> str:
    # Only Python's own table is the same on every machine.
    kind = (media_type or "").partition(";")[0]
    ending = mimetypes.MimeTypes().guess_extension(kind) or re.sub(r".*(/|-)", ".", kind)
    return name if "." in name or not re.fullmatch(r"\.\w{1,4}", ending) else name + ending


def _mcp_bytes(encoded: str) -> bytes:
    try:
        return base64.b64decode(encoded)
    except ValueError:
        raise NodeError("mcp-error", "The tool ran, but a file in its result is no valid base64.") from None


def mcp_text(result: CallToolResult, *, keeps_files: bool = False) -> str:
    parts = []
    for block in result.content:
        if isinstance(block, TextContent):
            parts.append(block.text)
        elif isinstance(block, EmbeddedResource) and isinstance(block.resource, TextResourceContents):
            parts.append(block.resource.text)
        elif isinstance(block, ResourceLink):
            parts.append(str(block.uri))
        elif not keeps_files:
            parts.append(f"[{block.type} left out: only text is passed on]")
    # The text may be the same data, or only a summary such as "Found 3 orders".
    if result.structured_content is not None and not _is_told(result.structured_content, parts):
        parts.append(to_json(result.structured_content).decode())
    return "\n".join(parts)


def _is_told(data: Json, parts: list[str]) -> bool:
    def says(text: str, value: Json) -> bool:
        try:
            return bool(text == value or parse_json(text) == value)
        except ValueError:
            return False

    # Servers wrap a value that is no object in one, and give a list as one text for each item.
    inner = data["result"] if isinstance(data, dict) and list(data) == ["result"] else data
    if isinstance(inner, list) and len(inner) == len(parts) > 0 and all(map(says, parts, inner)):
        return True
    return any(says(text, value) for text in parts for value in (data, inner))
