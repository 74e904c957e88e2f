"""Builds a request from the values of a node's settings."""

import json
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote, urlencode

import httpx2

from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.exchange import refusal
from graphwright_nodes.support.http.reply import HttpReply

BODY_METHODS = ("POST", "PUT", "PATCH")


def url_part(value: str) -> str:
    # Without encoding, "." and ".." would move along the path.
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")


def url_path(value: str) -> str:
    """Keeps the slashes. Some servers decode %2E before they resolve a path, so ".." is refused."""
    if {".", ".."} & set(re.split(r"[/\\]", value)):
        message = f"{value!r:.200} can't go into a URL, because it has the part `.` or `..`."
        raise NodeError("http-error", message, type="InvalidURL")
    return quote(value, safe="/")


def require_under_base(address: str) -> None:
    """For a path that nobody drew. Servers differ in what they take for `..`, so any spelling is refused."""
    path = unquote(re.split(r"[?#]", address.strip())[0])
    if ".." in re.split(r"[/\\;]", path):
        message = f"{address!r:.200} would leave the connection's base URL, because it has the part `..`."
        raise NodeError("http-error", message, type="InvalidURL")


def slot_value(listed: str) -> Json:
    """The value of a slot, from the text of a template that puts it into a list."""
    return json.loads(listed)[0]


def build_request(
    client: httpx2.AsyncClient,
    method: str,
    connection: Connection | None,
    key: str,
    parts: Mapping[str, Json],
) -> httpx2.Request:
    """`parts` has `url`, and maybe `query`, `headers`, `json`, `form`, `body`, and a tool's `spare`."""
    url = _request_url(parts["url"].strip(), connection, parts.get("query", {}))
    if (spare := parts.get("spare")) and method in BODY_METHODS:
        parts = {**parts, "json": spare}
    elif spare:
        url = _with_arguments(url, connection, spare)
    headers, content = httpx2.Headers({"Idempotency-Key": key}, encoding="utf-8"), None
    if "json" in parts:
        content, headers["Content-Type"] = _json_body(parts["json"]), "application/json"
    elif "form" in parts:
        content, headers["Content-Type"] = _form_body(parts["form"]), "application/x-www-form-urlencoded"
    elif "body" in parts:
        if not isinstance(content := parts["body"], str):
            raise bad_body("`body` must give text or one file", content)
        headers["Content-Type"] = "text/plain; charset=utf-8"
    for name, value in parts.get("headers", {}).items():
        if re.search(r"[\r\n\0]", text := as_text(value).strip()):
            raise NodeError("http-error", f"The header {name} can't hold a line break.", type="ValueError")
        if value is not None:
            headers[name] = text
    # `exchange` limits the time of the whole request.
    return client.build_request(method, url, headers=headers, content=content, timeout=None)


def _request_url(address: str, connection: Connection | None, query: Mapping[str, Json]) -> httpx2.URL:
    if connection and not re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", address):
        slash = "" if address.startswith("?") else "/"
        address = f"{connection.base_url}{slash}{address.lstrip('/')}"
    try:
        url = httpx2.URL(address)
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise httpx2.InvalidURL("it must start with http:// or https:// and a host")
        return _with_query(url, query)
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise NodeError("http-error", f"{address!r:.200} is no URL: {error}", type="InvalidURL") from None


def _with_query(url: httpx2.URL, query: Mapping[str, Json]) -> httpx2.URL:
    """The URL's own query stays as it was written."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in query.items()}
    pairs = [(name, as_text(item)) for name, items in lists.items() for item in items if item is not None]
    return (
        url.copy_with(query=b"&".join(filter(None, [url.query, urlencode(pairs).encode()]))) if pairs else url
    )


def _with_arguments(url: httpx2.URL, connection: Connection | None, spare: Mapping[str, Json]) -> httpx2.URL:
    """A model must not override what the workflow's author has fixed."""
    if fixed := spare.keys() & {*url.params, *(connection.query_parameters() if connection else ())}:
        message = f"This tool takes no argument `{min(fixed)}`, because its URL already sets that."
        raise NodeError("http-error", message, type="ValueError")
    return _request_url(str(url), None, spare)


def bad_body(rule: str, given: Json) -> NodeError:
    return NodeError("expression-error", f"{rule}. It gave {given!r:.80}.", type="TypeError")


def _json_body(value: Json) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise NodeError("expression-error", "JSON has no NaN or infinity.", type="ValueError") from None


def _form_body(form: Json) -> str:
    if not isinstance(form, dict):
        raise NodeError("expression-error", "A form body must be a dict.", type="TypeError")
    return urlencode([pair for name, value in form.items() for pair in _form_pairs(name, value, top=True)])


def _form_pairs(name: str, value: Json, *, top: bool = False) -> Iterator[tuple[str, str]]:
    """Nested values get brackets, as in items[0][price]. A plain list at the top is a repeated key."""
    if not isinstance(value, dict | list):
        yield name, as_text(value)
    elif top and isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        yield from ((name, as_text(item)) for item in value)
    else:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _form_pairs(f"{name}[{key}]", item)


def require_success(request: httpx2.Request, reply: HttpReply) -> HttpReply:
    if reply.status >= 400:
        message = f"{request.url.host} answered with status {reply.status}: {reply.text[:300]}"
        raise refusal("http-error", message, reply.status, reply.headers, "HTTPStatusError")
    return reply


def reply_for_model(reply: HttpReply) -> Json:
    done = f"Done, with status {reply.status}."
    return reply.file or (f"{done} {reply.not_text()}" if reply.is_binary else reply.text or done)
