"""What a request takes along through a redirect: its method, its body, its credentials and cookies."""

from typing import Any
from urllib.parse import unquote

import httpx2

from graphwright_nodes.core.secrets import MASK
from graphwright_nodes.kit import Connection
from graphwright_nodes.support.http.credentials import is_credential


def body_of(request: httpx2.Request) -> Any:
    """Its bytes, or a stream that can be sent again."""
    return request.read() if isinstance(request.stream, httpx2.ByteStream) else request.stream


def redirected(request: httpx2.Request, status: int, url: httpx2.URL) -> httpx2.Request:
    """The next request. As in a browser, only a 303, or a 301 or 302 after a POST, makes it a GET."""
    old, headers = request.url, request.headers.copy()
    is_upgrade = (old.scheme, url.scheme, old.netloc) == ("http", "https", url.netloc)
    if _origin(url) != _origin(old) and not is_upgrade:
        for name in ["host", *filter(is_credential, request.headers)]:
            headers.pop(name, None)
    # A service that only corrects the address has not acted on the POST, and a GET would hide that.
    is_corrected = (is_upgrade or status == 301) and old.path.rstrip("/") == url.path.rstrip("/")
    was_handled = status == 303 or (status < 303 and request.method == "POST" and not is_corrected)
    method, content = request.method, body_of(request)
    if was_handled and method != "HEAD":
        method, content = "GET", b""
        for name in [name for name in headers if name.startswith("content-")]:
            del headers[name]
    return httpx2.Request(method, url, headers=headers, content=content, extensions=request.extensions)


def with_credentials(
    request: httpx2.Request, connection: Connection | None, cookies: httpx2.Cookies
) -> httpx2.Request:
    """A copy with the cookies of earlier redirects and, within its origin, with what the connection adds."""
    url, headers = request.url, request.headers.copy()
    if connection and _origin(url) == _origin(httpx2.URL(connection.base_url)):
        headers.update(connection.headers)
        if "boundary=" in (own_type := request.headers.get("content-type", "")):
            headers["Content-Type"] = own_type  # No other type can describe a multipart body.
        url = _with_query_of(connection, url)
    if received := httpx2.Request("GET", url, cookies=cookies).headers.get("cookie"):
        names = {pair.partition("=")[0] for pair in received.split("; ")}
        own = [pair.strip() for pair in headers.get("cookie", "").split(";") if pair.strip()]
        headers["Cookie"] = "; ".join([*(p for p in own if p.partition("=")[0] not in names), received])
    return httpx2.Request(
        request.method, url, headers=headers, content=body_of(request), extensions=request.extensions
    )


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _with_query_of(connection: Connection, url: httpx2.URL) -> httpx2.URL:
    """The request's own parameter wins, unless it is a key that we masked in a link to the next page."""
    if not connection.query:
        return url
    own = [pair for pair in url.query.decode().split("&") if pair and MASK not in unquote(pair)]
    names = {pair.partition("=")[0] for pair in own}
    pairs = httpx2.URL(connection.url()).query.decode().split("&")
    added = [pair for pair in pairs if pair.partition("=")[0] not in names]
    return url.copy_with(query="&".join([*added, *own]).encode())
