import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal
from urllib.parse import quote

from graphwright_nodes.kit import (
    Connection,
    Context,
    Expression,
    Json,
    Line,
    NodeError,
    NodeType,
    Outcome,
    Problem,
    Role,
    Settings,
    StateField,
    Template,
    Write,
    WrittenField,
    setting,
    writes,
)
from graphwright_nodes.kit.exchange import exchange
from graphwright_nodes.kit.services import refusal

if TYPE_CHECKING:
    from httpx2 import Request

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_ABSOLUTE = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_SILENCE_SECONDS = 300


class HttpConfig(Settings):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"] = setting(
        "Method", default="GET"
    )
    url: Template = setting("URL", "With a connection, a path under its base URL.", min_length=1)
    connection: Annotated[str, Role("connection", kind="http")] | None = setting(
        "Connection", "Holds a base URL and secret headers.", default=None
    )
    json_body: Expression | None = setting("JSON body", default=None, alias="json")
    output: WrittenField | None = setting("Save the body to", "Parsed, if it is JSON.", default=None)
    query: dict[str, Template] = setting("Query", default={}, advanced=True)
    headers: dict[str, Template] = setting(
        "Headers", "Keep secrets in a connection, not here.", default={}, advanced=True
    )
    form: Expression | None = setting("Form body", "Gives a dict.", default=None, advanced=True)
    response_to: Annotated[str, writes("object")] | None = setting(
        "Save the response to", "Receives status and headers.", default=None, advanced=True
    )


class Http(NodeType[HttpConfig]):
    """Call a web service.

    In the URL, a `{{ }}` at the very start goes in as it is, and any later one is percent-encoded. A status
    of 400 or more, or no answer, is `http-error`. The `Idempotency-Key` header stays the same through
    retries and crashes, so that the service can tell a repeat. A body may be up to 10 MB.
    """

    name = "http"
    title = "HTTP request"
    category = "Data"
    icon = "globe"
    Config = HttpConfig
    starter: ClassVar[Mapping[str, Json]] = {"url": ""}
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        connection = await context.connection(config.connection, "http") if config.connection else None
        request = await self._request(context, connection)
        facts: dict[str, Json] = {
            "method": request.method,
            "url": str(request.url.copy_with(userinfo=b"")),
            "headers": dict(request.headers),
            "body": request.content.decode() or None,
            "status": None,
        }
        try:
            reply = await exchange(context.http, request, connection)
            facts["status"] = reply.status
        finally:
            context.record("http", **facts)
        if reply.status >= 400:
            message = f"{request.url.host} answered with status {reply.status}: {reply.text[:300]}"
            raise refusal("http-error", message, reply.status, reply.headers, "HTTPStatusError")
        written = []
        if config.output:
            written.append(Write(config.output, reply.body(context.fields[config.output].type)))
        if config.response_to:
            written.append(Write(config.response_to, {"status": reply.status, "headers": reply.headers}))
        return Outcome(written)

    async def _request(self, context: Context, connection: Connection | None) -> "Request":
        import httpx2

        config = self.config
        address = (await context.render(config.url, quote=_quote_part)).strip()
        if connection and not _ABSOLUTE.match(address):
            address = f"{connection.base_url.rstrip('/')}/{address.lstrip('/')}"
        query = {name: await context.render(value) for name, value in config.query.items()}
        headers = httpx2.Headers({"Idempotency-Key": context.visit_key}, encoding="utf-8")
        content, form = None, None
        if config.json_body is not None:
            content = json.dumps(await context.evaluate(config.json_body), ensure_ascii=False)
            headers["Content-Type"] = "application/json"
        if config.form is not None and not isinstance(form := await context.evaluate(config.form), dict):
            raise NodeError("expression-error", "A form body must be a dict.", type="TypeError")
        for name, template in config.headers.items():
            headers[name] = value = (await context.render(template)).strip()
            if re.search(r"[\r\n\0]", value):
                raise NodeError(
                    "http-error", f"The header {name} can't hold a line break.", type="ValueError"
                )
        try:
            url = httpx2.URL(address)
            if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
                raise httpx2.InvalidURL("it must start with http:// or https:// and a host")
            url = url.copy_merge_params(query) if query else url
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise NodeError("http-error", f"{address!r:.200} is no URL: {error}", type="InvalidURL") from None
        return context.http.build_request(
            config.method, url, headers=headers, content=content, data=form, timeout=_SILENCE_SECONDS
        )

    def summary(self) -> list[Line]:
        return [Line(self.config.url, "template", label=self.config.method)]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        config = self.config
        found = [
            Problem(f"`{name}` can't be a header's name. Use letters, digits and hyphens.", ("headers", name))
            for name in config.headers
            if not _HEADER_NAME.fullmatch(name)
        ]
        if config.json_body is not None and config.form is not None:
            found.append(Problem("A request has one body. Clear the JSON or the form.", ("form",)))
        return found


def _quote_part(value: str) -> str:
    # Left as they are, "." and ".." would move along the path.
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")
