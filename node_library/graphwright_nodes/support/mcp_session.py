"""A session with an MCP server, through the official SDK. Import this with `load`."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from pydantic_core import from_json, to_json

from graphwright_nodes.core.values import MAX_VALUE_BYTES, Json, without_half_pairs
from graphwright_nodes.kit import Connection, NodeError
from graphwright_nodes.support.http.exchange import request_seconds
from graphwright_nodes.support.mcp_results import mcp_files, mcp_text, mend_tool_list

MAX_TOOLS = 500
_OPENING_SECONDS = 60
_PROBE_SECONDS = 5

# Its faults reach the user as errors, and what it would log may quote a secret.
logging.getLogger("mcp.client").setLevel(logging.CRITICAL)


class _LimitedBody(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, too_large: Callable[[], None] = lambda: None) -> None:
        self._response, self._too_large = response, too_large

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, line = 0, bytearray()
        async for chunk in self._response.aiter_bytes():
            if (size := size + len(chunk)) > MAX_VALUE_BYTES:
                self._too_large()
                raise httpx2.ReadError("its answer is larger than 10 MB")
            # The SDK refuses half an emoji. No escape spans two lines.
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
            if end:
                yield without_half_pairs(bytes(line) + chunk[:end])
                line.clear()
            line += chunk[end:]
        yield without_half_pairs(bytes(line))

    async def aclose(self) -> None:
        await self._response.aclose()


class _SharedTransport(httpx2.AsyncBaseTransport):
    """The SDK wants a client with the session's headers, and this sends its requests by the shared one."""

    def __init__(self, shared: httpx2.AsyncClient) -> None:
        self._shared = shared
        self.status = 0
        # The SDK hides why a body broke off.
        self.too_large = asyncio.Event()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await self._shared.send(request, stream=True, follow_redirects=False)
        if request.method == "POST":
            self.status = response.status_code
        headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
        return httpx2.Response(
            response.status_code, headers=headers, stream=_LimitedBody(response, self.too_large.set)
        )


class McpSession:
    """Connects on first use, and again after a fault. Close it when done."""

    def __init__(
        self,
        http: httpx2.AsyncClient,
        connection: Connection,
        node_timeout: float | None = None,
        save: Any = None,
    ) -> None:
        """`save` is that of `Files`. Without it, a result's files are left out."""
        self._http, self._connection, self._transport = http, connection, _SharedTransport(http)
        self._node_timeout, self._save = node_timeout, save
        self._owners: list[asyncio.Task[None]] = []
        self._client: asyncio.Future[Client] | None = None
        self._closing = asyncio.Event()

    async def tools(self) -> list[Json]:
        """Each tool's name, description and parameters."""

        async def read(client: Client) -> list[Json]:
            found: list[Json] = []
            cursor = None
            for _ in range(MAX_TOOLS):
                page = await client.list_tools(cursor=cursor)
                found += [
                    {
                        "name": tool.name,
                        "description": tool.description or "",
                        "parameters": tool.input_schema,
                    }
                    for tool in page.tools
                ]
                if len(found) <= MAX_TOOLS and not (cursor := page.next_cursor):
                    return list(from_json(self._connection.redact(to_json(found).decode())))
            raise NodeError("too-large", f"An MCP server may list at most {MAX_TOOLS} tools.")

        return list(await self._use(read))

    async def call(self, name: str, arguments: dict[str, Json]) -> Json:
        """The result's text or, if it has files, a list of the text and those."""
        result = await self._use(lambda client: client.call_tool(name, arguments))
        text = self._connection.redact(mcp_text(result, keeps_files=bool(self._save and not result.is_error)))
        if result.is_error:
            raise NodeError("mcp-error", text or "It gave no reason.", type="ToolError")
        found = mcp_files(result, self._connection) if self._save else ()
        files = [await self._save(*file) for file in found]
        return [text, *files] if files else text

    async def aclose(self) -> None:
        self._closing.set()
        if self._client and not self._client.done():
            self._owners[-1].cancel()
        if self._owners:
            await asyncio.wait(self._owners)

    async def _use(self, work: Callable[[Client], Awaitable[Json]]) -> Json:
        try:
            async with asyncio.timeout(request_seconds(self._node_timeout)):
                # A server that has forgotten the session did not run the request, so it is safe to repeat.
                with suppress(SessionNotFoundError):
                    return await self._in_session(work)
                return await self._in_session(work)
        except Exception as fault:  # noqa: BLE001
            raise await self._explained(fault) from None

    async def _in_session(self, work: Callable[[Client], Awaitable[Json]]) -> Json:
        if self._client is None or self._owners[-1].done():
            self._client = asyncio.get_running_loop().create_future()
            self._owners.append(asyncio.create_task(self._own_client(self._client)))
        opened = self._client
        try:
            async with asyncio.timeout(_OPENING_SECONDS):
                client = await asyncio.shield(opened)
            return await work(client)
        except (ConnectionClosedError, SessionNotFoundError):
            if self._client is opened:
                self._client = None
            raise

    async def _own_client(self, opened: "asyncio.Future[Client]") -> None:
        # The SDK cancels the task that opened it when its transport fails, so it gets one of its own.
        try:
            async with AsyncExitStack() as stack:
                opened.set_result(await stack.enter_async_context(await self._new_client(stack)))
                await self._closing.wait()
        except Exception as fault:  # noqa: BLE001
            if not opened.done():
                opened.set_exception(fault)

    async def _new_client(self, stack: AsyncExitStack) -> Client:
        # A call that has run must not fail for its output's schema, or the model would repeat it.
        client_for = partial(Client, middleware=[mend_tool_list], validate_tool_results=False)
        connection = self._connection
        if connection.command:
            command, *args = connection.command
            program = StdioServerParameters(command=command, args=args, env=dict(connection.environment))
            return client_for(program)
        http = httpx2.AsyncClient(transport=self._transport, headers=dict(connection.headers), timeout=None)
        transport = streamable_http_client(
            connection.url(),
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=MAX_VALUE_BYTES,
        )
        return client_for(transport)

    async def _speaks_only_sse(self) -> bool:
        """A server of the older transport answers a GET with an `endpoint` event."""
        url, headers = self._connection.url(), {**self._connection.headers, "Accept": "text/event-stream"}
        with suppress(httpx2.HTTPError, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS), self._http.stream("GET", url, headers=headers) as got:
                async for chunk in _LimitedBody(got):
                    if chunk.strip() and not chunk.startswith(b":"):
                        return bool(re.search(rb"^event: ?endpoint", chunk, re.MULTILINE))
        return False

    async def _explained(self, fault: BaseException) -> NodeError:
        while isinstance(fault, BaseExceptionGroup):
            fault = fault.exceptions[0]
        if isinstance(fault, NodeError):
            return fault
        server, status = f"The MCP server `{self._connection.name}`", self._transport.status
        kind = type(fault).__name__
        if self._transport.too_large.is_set():
            self._transport.too_large.clear()
            return NodeError("too-large", f"{server} sent an answer that is larger than 10 MB.")
        if isinstance(fault, TimeoutError):
            message = f"{server} didn't answer in time. A call may still have taken effect."
        elif status in (400, 404, 405) and await self._speaks_only_sse():
            message = (
                f"{server} speaks only the older HTTP+SSE transport at this URL. Use its Streamable HTTP "
                "URL, which often ends in /mcp instead of /sse."
            )
        elif isinstance(fault, SessionNotFoundError):
            message = f"{server} forgets each session at once. Does it run on several machines?"
        elif status in (401, 403):
            message = f"{server} refused its connection's headers. Enter valid ones."
        elif status in (404, 405):
            message = f"{server} answered with status {status}. Check its URL, which often ends in /mcp."
        else:
            message = f"{server} failed: {self._connection.redact(str(fault))[:500] or kind}"
        transient = status in (0, 200, 408, 429) or status >= 500
        return NodeError(
            "mcp-error", message, type=kind, status=status if status >= 400 else None, transient=transient
        )
