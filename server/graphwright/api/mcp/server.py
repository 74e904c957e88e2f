"""Answers one MCP request with the `mcp` package. Nothing is kept, so any server can answer the next."""

import asyncio
import logging
from importlib.metadata import version
from typing import Any

import httpx2
from flask import Response, request
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from graphwright.api.mcp import building, calling, files
from graphwright.api.mcp.rest import as_refused
from graphwright.api.mcp.tool import Tool, failure
from graphwright.api.permissions import caller
from graphwright_nodes.core.values import MAX_VALUE_BYTES

_VERSION = version("graphwright")

# The package logs the start and the end of each request's transport.
logging.getLogger("mcp.server").setLevel(logging.WARNING)


def _tools() -> list[Tool]:
    return calling.tools_of(key) if (key := caller()) else building.TOOLS


async def _list_tools(_context: object, _page: object) -> types.ListToolsResult:
    try:
        return types.ListToolsResult(tools=[tool.listing for tool in _tools()])
    except Exception as error:
        raise MCPError(types.INTERNAL_ERROR, str(as_refused(error))) from None


async def _call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        tools = {tool.listing.name: tool for tool in _tools()}
        if call.name not in tools:
            return failure(f"There is no tool `{call.name:.80}`. The tools are now: {', '.join(tools)}.")
        return files.with_links(tools[call.name].call(call.arguments or {}), context.protocol_version)
    except Exception as error:
        return failure(str(as_refused(error)))


async def _list_resources(_context: object, _page: object) -> types.ListResourcesResult:
    """Files aren't listed. Results link to them."""
    return types.ListResourcesResult(resources=[])


async def _read_resource(_context: object, read: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    try:
        return types.ReadResourceResult(contents=[files.contents(files.id_in(read.uri))])
    except Exception as error:
        raise MCPError(types.INVALID_PARAMS, str(as_refused(error))) from None


async def _exchange(body: bytes) -> httpx2.Response:
    server = Server(
        "graphwright",
        version=_VERSION,
        instructions=calling.INSTRUCTIONS if caller() else building.INSTRUCTIONS,
        get_tool_input_schema=lambda _: None,  # No argument is repeated in a header.
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        on_list_resources=_list_resources,
        on_read_resource=_read_resource,
    )
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_VALUE_BYTES
    )
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.headers]
    message = httpx2.Request(request.method, "http://localhost/mcp", headers=headers, content=body)
    async with manager.run():
        response = await httpx2.ASGITransport(manager.handle_request).handle_async_request(message)
        await response.aread()
    return response


def answer(body: bytes) -> Response:
    """The event loop is this request's own, in its thread. So a tool may block, and may use `request`."""
    response = asyncio.run(_exchange(body))
    return Response(response.content, response.status_code, response.headers.multi_items())
