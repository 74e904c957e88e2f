"""Sends one HTTP request. It follows redirects, keeps secrets to their origin and limits the body."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2

from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Connection, NodeError
from graphwright_nodes.support.http.redirects import body_of, redirected, with_credentials
from graphwright_nodes.support.http.reply import HttpReply, body_text

MAX_REDIRECTS = 10
REQUEST_SECONDS = 300


def new_client(**options: Any) -> httpx2.AsyncClient:
    """A client that keeps no cookies, so that no request depends on an earlier one."""
    jar = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    past_any_proxy = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])
    return httpx2.AsyncClient(cookies=jar, mounts=past_any_proxy, **options)


def request_seconds(node_timeout: float | None) -> float:
    """The seconds for one request. A node's own timeout ends it first, so then this is only a backstop."""
    return node_timeout + 1 if node_timeout else REQUEST_SECONDS


def refusal(code: str, message: str, status: int, headers: Mapping[str, str], type: str) -> NodeError:
    """The error for an HTTP status of 400 or more."""
    error = NodeError(code, message, type=type, status=status)
    error.transient = status in (408, 429) or status >= 500
    retry_after = headers.get("retry-after", "")
    if retry_after.replace(".", "", 1).isdecimal():
        error.retry_after = float(retry_after)
    elif (date := parsedate_tz(retry_after)) and date[0] < 10_000:
        error.retry_after = mktime_tz(date) - time.time()
    return error


def shown_headers(response: httpx2.Response, redact: Callable[[str], str]) -> dict[str, str]:
    return {name: redact(value) for name, value in response.headers.items()}


def answer_too_large(response: httpx2.Response) -> NodeError:
    return NodeError("too-large", f"The answer from {response.url.host} is larger than 10 MB.")


async def read_reply(
    response: httpx2.Response, redact: Callable[[str], str], *, redacts_body: bool = True
) -> HttpReply:
    body, headers = bytearray(), shown_headers(response, redact)
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_VALUE_BYTES:
            raise answer_too_large(response)
    text = body_text(headers.get("content-type", ""), bytes(body))
    shown = redact(text) if text and redacts_body else text or ""
    return HttpReply(response.status_code, headers, shown, text is None)


async def exchange(
    client: httpx2.AsyncClient,
    request: httpx2.Request,
    connection: Connection | None,
    node_timeout: float | None = None,
    *,
    read: Callable[[httpx2.Response, Callable[[str], str]], Awaitable[HttpReply]] = read_reply,
) -> HttpReply:
    redact = connection.redact if connection else str
    if isinstance(body := body_of(request), bytes) and len(body) > MAX_VALUE_BYTES:
        raise NodeError("too-large", "A request's body may be at most 10 MB.")
    hop, cookies, seconds = request, httpx2.Cookies(), request_seconds(node_timeout)
    try:
        async with asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                sent = with_credentials(hop, connection, cookies)
                response = await client.send(sent, stream=True, follow_redirects=False)
                try:
                    if response.next_request is None:
                        return await read(response, redact)
                finally:
                    await response.aclose()
                cookies.extract_cookies(response)
                hop = redirected(hop, response.status_code, response.next_request.url)
    except TimeoutError:
        message = f"{hop.url.host} didn't finish in {seconds:g} s. To wait longer, give the node a timeout."
        raise NodeError("http-error", message, type="TimeoutError", transient=True) from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        transient = isinstance(
            error, httpx2.NetworkError | httpx2.TimeoutException | httpx2.RemoteProtocolError
        )
        message = f"No answer from {hop.url.host}: {redact(str(error)) or type(error).__name__}"
        raise NodeError("http-error", message, type=type(error).__name__, transient=transient) from None
    message = f"{request.url.host} redirected more than {MAX_REDIRECTS} times."
    raise NodeError("http-error", message, type="TooManyRedirects")
