"""Sends a request that may carry files, and whose answer may become one."""

from collections.abc import Mapping
from contextlib import nullcontext

import httpx2

from graphwright_nodes.kit import Connection, Files, Json
from graphwright_nodes.support.http.downloads import Download, Saved
from graphwright_nodes.support.http.exchange import exchange, read_reply
from graphwright_nodes.support.http.reply import HttpReply
from graphwright_nodes.support.http.uploads import with_upload


async def transfer(
    client: httpx2.AsyncClient,
    request: httpx2.Request,
    connection: Connection | None,
    timeout: float | None,
    *,
    files: Files,
    upload: Mapping[str, Json],
    saved: Saved | None,
) -> HttpReply:
    read = Download(files, saved, request.url) if saved else read_reply
    async with with_upload(request, upload, files) if upload else nullcontext(request) as sent:
        request.headers = sent.headers  # The step shows them, with the body's type and length.
        return await exchange(client, sent, connection, timeout, read=read)
