import re
import zlib
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Annotated, Any, Literal

from anyascii import anyascii
from pydantic import ConfigDict

from graphwright_nodes.kit import Context, File, Files, Json, NodeError, Role, Settings, ToolCall, setting
from graphwright_nodes.support.loading import load
from graphwright_nodes.support.tools.calls import Tool, as_parameters


class McpTools(Settings):
    """The tools that an MCP server offers."""

    model_config = ConfigDict(title="MCP server", json_schema_extra={"x-icon": "plug"})

    kind: Literal["mcp"]
    connection: Annotated[str, Role("connection", kind="mcp")] = setting("Server", min_length=1)
    only: Annotated[list[str], Role("mcp-tools")] = setting(
        "Tools", "With none picked, the model gets them all.", default=[]
    )
    approval: bool = setting(
        "Ask a person first", "They can approve, edit or reject each call.", default=False
    )
    attach_files: bool = setting(
        "Attach its files to the answer",
        "Whoever gets the answer can then download them.",
        default=False,
        advanced=True,
    )


def with_server_tools(
    tools: list[Tool], server: str, listed: list[Json], picks: list[Json], run: Callable[[str, Any], Any]
) -> list[Tool]:
    """Adds the listed tools that a pick wants. One needs approval, or attaches files, if any pick says so."""
    tools, names = list(tools), [found["name"] for found in listed]
    if missing := [name for pick in picks for name in pick["only"] if name not in names]:
        message = (
            f"The MCP server `{server}` has no tool `{missing[0]}`. It has: {', '.join(names) or 'none'}."
        )
        raise NodeError("mcp-error", message)
    for name, found in zip(names, listed, strict=True):
        if not (own := [pick for pick in picks if not pick["only"] or name in pick["only"]]):
            continue
        called = _callable_name(server, name, {tool.name for tool in tools})
        about = found["description"] if name.isascii() else f"{name}: {found['description']}"
        parameters = as_parameters(found["parameters"])
        asks, attaches = (any(pick.get(key) for pick in own) for key in ("approval", "attach_files"))
        tools.append(Tool(called, about, parameters, partial(run, name), asks, attaches))
    return tools


def _callable_name(server: str, name: str, taken: set[str]) -> str:
    """Models take 64 ASCII letters, digits, underscores and hyphens. 查询 becomes ChaXun."""
    # Gemini also wants a letter or an underscore first.
    refused = re.compile(r"[^A-Za-z0-9_-]|^(?=[0-9-])")
    plain, longer = (refused.sub("_", anyascii(text)) for text in (name, f"{server}_{name}"))
    numbered = f"{longer[:55]}_{zlib.crc32(f'{server} {name}'.encode()):08x}"
    return next((free for free in (plain[:64], longer[:64]) if free and free not in taken), numbered)


async def open_server(
    context: Context, sessions: AsyncExitStack, tools: list[Tool], server: str, picks: list[Json]
) -> list[Tool]:
    """`tools` and those of an MCP server, whose session `sessions` closes."""
    await load("graphwright_nodes.support.mcp_session")
    from graphwright_nodes.support.mcp_session import McpSession

    async def save(name: str, data: bytes, type: str | None) -> File:
        return await context.service(Files).save(name, data, type)

    session = McpSession(context.http, await context.connection(server, "mcp"), context.timeout, save)
    sessions.push_async_callback(session.aclose)

    async def run(name: str, call: ToolCall) -> Json:
        request = {"name": name, "arguments": call.arguments}
        return await context.outside("tool", request, partial(session.call, name, call.arguments))

    listed = await context.once(f"mcp {server}", partial(context.outside, "tools", {}, session.tools))
    return with_server_tools(tools, server, listed, picks, run)
