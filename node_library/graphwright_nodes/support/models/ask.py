"""Asks a model, or its fallback, for one reply. Import this with `load`."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from typing import Any

import httpx2
from cachetools import LRUCache
from langchain_core.messages import AIMessageChunk

from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.exchange import request_seconds
from graphwright_nodes.support.loading import in_loading_thread
from graphwright_nodes.support.models.adapters import Adapter, adapter_for
from graphwright_nodes.support.models.errors import REFUSAL, UNSUPPORTED_FILE, error_at_end, quotable
from graphwright_nodes.support.models.provider_data import Seals, langchain_messages, provider_data
from graphwright_nodes.support.models.relay import EXCHANGE, CannotStream, ModelExchange
from graphwright_nodes.support.models.reply import StreamedReply, cut_off
from graphwright_nodes.support.models.request import ModelRequest

REPLY_SECONDS = 900

_clients: LRUCache[Any, Any] = LRUCache(32)


async def ask_model(
    http: httpx2.AsyncClient,
    connections: Sequence[Connection],
    request: ModelRequest,
    watcher: Any = None,
    meter: Any = None,
) -> Json:
    """The reply as {text, calls, marks, data}. A second connection is the fallback.

    `watcher` is the node's `Context`, and `meter` is a `Meter`.
    """
    first, *fallback = connections
    try:
        return await _ask_one(http, first, request, watcher, meter)
    except NodeError as error:
        may_differ = error.code in ("model-error", "timeout") or error.type == UNSUPPORTED_FILE
        if not (fallback and may_differ) or error.type == REFUSAL:
            raise
        failure, [second] = error, fallback
    if watcher:
        watcher.record("fallback", connection=second.name, model=second.model, reason=failure.message)
    extra = request.extra if second.provider == first.provider else {}
    request = replace(request, extra=extra, marks=[*request.marks, "fallback"])
    try:
        return await _ask_one(http, second, request, watcher, meter)
    except NodeError as error:
        error.message = f"{failure} The fallback `{second.name}` failed too: {error}"
        error.transient = error.transient or failure.transient
        raise


async def _ask_one(
    http: httpx2.AsyncClient, connection: Connection, request: ModelRequest, watcher: Any, meter: Any
) -> Json:
    if not request.files:
        return await _ask_prepared(http, connection, request, watcher, meter)
    client = await _client(adapter_for(connection, request))
    while True:
        async with AsyncExitStack() as opened:
            prepared = await request.files.prepared(request, connection, client.profile, opened)
            try:
                return await _ask_prepared(http, connection, prepared, watcher, meter)
            except NodeError as error:
                if not request.files.gives_way(connection, error):
                    raise


async def _ask_prepared(
    http: httpx2.AsyncClient, connection: Connection, request: ModelRequest, watcher: Any, meter: Any
) -> Json:
    request = meter.fit(connection, request) if meter else request
    adapter = adapter_for(connection, request)
    reply = StreamedReply(watcher, quiet=request.quiet, usage_is_total=adapter.usage_is_total)
    seals, silence = Seals(adapter), request_seconds(request.node_timeout)
    limit = asyncio.timeout(silence if request.node_timeout else REPLY_SECONDS)
    try:
        client = await _client(adapter)
        async with limit, AsyncExitStack() as responses:
            patches = [adapter.body(client), request.extra]
            exchange = ModelExchange(http, connection, patches, responses, silence, request.fill)
            await _receive(client, langchain_messages(adapter, seals), adapter, exchange, reply)
    except Exception as fault:  # noqa: BLE001
        if limit.expired():
            message = (
                f"The model's reply took over {REPLY_SECONDS} s. To wait longer, give the node a timeout."
            )
            raise NodeError("timeout", message, type="TimeoutError", transient=True) from None
        raise _explained(fault, connection, reply) from None
    finally:
        if meter:
            meter.count(connection, request, reply)
    result = reply.result()
    result["marks"] += request.marks
    result["data"] = provider_data(reply, seals) if request.tools else None
    return {key: value for key, value in result.items() if value or key in ("text", "calls")}


async def _client(adapter: Adapter) -> Any:
    settings = {"model": adapter.connection.model, "temperature": adapter.request.temperature}
    key = (type(adapter), *settings.values())
    if (client := _clients.get(key)) is None:
        try:
            client = _clients[key] = await in_loading_thread(lambda: adapter.client(**settings))
        except ImportError as error:
            package = adapter.package.replace("_", "-")
            message = f"The connection `{adapter.connection.name}` needs `pip install {package}` ({error})."
            raise NodeError("no-connection", message) from None
    return client


async def _receive(
    client: Any, messages: list[Any], adapter: Adapter, exchange: ModelExchange, reply: StreamedReply
) -> None:
    EXCHANGE.set(exchange)
    arguments = adapter.arguments(client)
    try:
        async with aclosing(client.astream(messages, **arguments)) as chunks:
            async for chunk in chunks:
                reply.add(chunk)
    except Exception as fault:  # noqa: BLE001
        exchange.failure = exchange.failure or fault
    if isinstance(exchange.failure, CannotStream):
        exchange.streams, exchange.failure = False, None
        try:
            reply.add(_as_chunk(await client.ainvoke(messages, stream=False, **arguments)))
            reply.finish = reply.finish or "stop"
        except Exception as fault:  # noqa: BLE001
            exchange.failure = exchange.failure or fault
    if not (reply.finish or isinstance(exchange.failure, NodeError)):
        exchange.failure = error_at_end(adapter.connection, exchange.last_lines) or exchange.failure
    if exchange.failure:
        raise exchange.failure


def _as_chunk(message: Any) -> AIMessageChunk:
    return AIMessageChunk(**message.model_dump(exclude={"type"}))


def _explained(fault: Exception, connection: Connection, reply: StreamedReply) -> NodeError:
    if isinstance(fault, NodeError):  # The outbound rules refuse an address with `http-error`.
        return replace(fault, code=fault.code.replace("http-error", "model-error"))
    kind = type(fault).__name__
    reason = quotable(connection, str(fault) or kind)[:500]
    if reply.size:
        return cut_off(f" ({reason})")
    if isinstance(fault, httpx2.HTTPError):
        message = f"No answer came from {connection.base_url} ({reason}). Is the service up?"
        return NodeError("model-error", message, type=kind, transient=True)
    message = f"The request to `{connection.name}` failed: {reason}"
    return NodeError("model-error", message, type=kind, transient="No generation chunks" in reason)
