"""Sends a request from an exported file."""

from functools import partial
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from anyio.from_thread import start_blocking_portal
from langgraph.config import get_config

from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Connection, Json
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.http.downloads import Saved
from graphwright_nodes.support.http.exchange import exchange, new_client
from graphwright_nodes.support.http.reply import HttpReply
from graphwright_nodes.support.http.request import build_request, require_success
from graphwright_nodes.support.http.transfer import transfer
from graphwright_nodes.support.http.uploads import split_upload


def send_request(
    method: str, connection: Connection | None = None, through: Any = exchange, **parts: Json
) -> HttpReply:
    # The task's namespace is the same through retries, and new for each visit.
    key = uuid5(NAMESPACE_URL, get_config()["configurable"]["checkpoint_ns"]).hex
    timeout = VISIT.get().timeout

    async def send() -> HttpReply:
        async with new_client() as client:
            request = build_request(client, method, connection, key, parts)
            return require_success(request, await through(client, request, connection, timeout))

    with start_blocking_portal() as portal:
        return portal.call(send)


def transfer_files(
    method: str, connection: Connection | None = None, saved: Saved | None = None, **parts: Json
) -> HttpReply:
    parts, upload = split_upload(method, parts)
    through = partial(transfer, files=FILES, upload=upload, saved=saved)
    return send_request(method, connection, through, **parts)
