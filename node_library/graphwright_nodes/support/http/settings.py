"""An HTTP request as settings describe it, for the `http` node and an agent's tool."""

import ast
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

import httpx2

from graphwright_nodes.kit import (
    Connection,
    Context,
    Exporter,
    Expression,
    Files,
    Json,
    Problem,
    Role,
    Settings,
    Template,
    setting,
)
from graphwright_nodes.support.http.credentials import is_credential, masked_headers, masked_url
from graphwright_nodes.support.http.downloads import Saved
from graphwright_nodes.support.http.exchange import exchange
from graphwright_nodes.support.http.reply import HttpReply
from graphwright_nodes.support.http.request import (
    build_request,
    require_success,
    require_under_base,
    slot_value,
    url_part,
    url_path,
)
from graphwright_nodes.support.http.transfer import transfer
from graphwright_nodes.support.http.uploads import split_upload

HTTP_HELPERS = ("graphwright_nodes.support.http.for_export", "graphwright_nodes.support.http.request")

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_Body = Annotated[str, Role("expression", json=True)]


class RequestSettings(Settings):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"] = setting(
        "Method", default="GET"
    )
    url: Template = setting("URL", "With a connection, a path under its base URL.", min_length=1)
    connection: Annotated[str, Role("connection", kind="http")] | None = setting(
        "Connection", "Holds a base URL and secret headers.", default=None
    )
    json_body: _Body | None = setting(
        "JSON body", 'Put values in like this: {"text": "Hi {{ name }}"}', default=None, alias="json"
    )
    query: dict[str, Template] = setting("Query", default={}, advanced=True)
    headers: dict[str, Template] = setting(
        "Headers",
        "These are part of the workflow's file. A connection holds secret ones.",
        default={},
        advanced=True,
    )
    form: _Body | None = setting("Form body", "An object, as for the JSON body.", default=None, advanced=True)
    multipart: _Body | None = setting(
        "Multipart body",
        "Texts and files, as in {'file': invoice, 'note': note}.",
        default=None,
        advanced=True,
    )
    body: Expression | None = setting(
        "Raw body", "Text or a file, sent as it is.", default=None, advanced=True
    )
    keep_slashes: bool = setting(
        "Keep slashes in the URL's values", "For a value such as acme/app.", default=False, advanced=True
    )

    async def send(
        self,
        context: Context,
        key: str,
        saved: Saved | None,
        names: Mapping[str, Json] | None = None,
        spare: Json = None,
    ) -> HttpReply:
        """`key` is the idempotency key. The templates also see `names`. `spare` is for `build_request`."""
        connection = await context.connection(self.connection, "http") if self.connection else None
        parts, upload = split_upload(self.method, {**await self._parts(context, names), "spare": spare})
        if context.allowance and not context.allowance.any_url:
            require_under_base(parts["url"])
        request = build_request(context.http, self.method, connection, key, parts)
        url = masked_url(str(request.url.copy_with(userinfo=b"")))
        summary = (
            self._summary(request, url, connection) | upload | ({"download": True} if saved == "all" else {})
        )
        hidden = [request.url.query.decode(), parts["headers"]]
        key_to_send = await context.idempotency_key("http", summary, key, hidden)
        if request.headers["Idempotency-Key"] == key:  # The node's own headers may have set another.
            request.headers["Idempotency-Key"] = key_to_send

        async def work() -> Json:
            body, status = next(iter(upload.values()), request.content.decode() or None), None
            through: Callable[..., Awaitable[HttpReply]] = exchange
            if upload or saved:
                through = partial(transfer, files=context.service(Files), upload=upload, saved=saved)
            try:
                reply = await through(context.http, request, connection, context.timeout)
                status = reply.status
            finally:
                headers = masked_headers(request.headers)
                context.record(
                    "http", method=request.method, url=url, headers=headers, body=body, status=status
                )
            return {
                name: fact for name, fact in vars(require_success(request, reply)).items() if fact is not None
            }

        return HttpReply(**await context.outside("http", summary, work))

    async def _parts(self, context: Context, names: Mapping[str, Json] | None) -> dict[str, Json]:
        render = partial(context.render, names=names)

        async def value_of(template: str) -> Json:
            return (
                slot_value(await render(listed)) if (listed := _in_list(template)) else await render(template)
            )

        return {
            "url": await render(self.url, quote=url_path if self.keep_slashes else url_part),
            "query": {name: await value_of(template) for name, template in self.query.items()},
            **{part: await context.evaluate(source, names=names) for part, source in self._bodies().items()},
            "headers": {name: await value_of(template) for name, template in self.headers.items()},
        }

    def _bodies(self) -> dict[str, str]:
        sources = {"json": self.json_body, "form": self.form, "multipart": self.multipart, "body": self.body}
        return {part: source for part, source in sources.items() if source is not None}

    def _summary(self, request: httpx2.Request, url: str, connection: Connection | None) -> dict[str, Json]:
        """The request as a test keeps it: without what the connection gives, and without credentials."""
        base = str(httpx2.URL(connection.base_url).copy_with(userinfo=b"")).rstrip("/") if connection else ""
        names = [name for name in self.headers if name in request.headers and not is_credential(name)]
        summary = {
            "method": request.method,
            "connection": self.connection,
            "url": url.removeprefix(base),
            "headers": {name: request.headers[name] for name in names},
            "body": request.content.decode(),
        }
        return {part: value for part, value in summary.items() if value}

    def exported(
        self, code: Exporter, saved: Saved | None, names: Sequence[str] = (), spare: str | None = None
    ) -> str:
        """The Python that sends the request, and gives its reply."""

        def value_of(template: str) -> str:
            text = code.template((listed := _in_list(template)) or template, names=names)
            return f"slot_value({text})" if listed else text

        parts = [code.literal(self.method)]
        parts += [code.connection(self.connection, "http")] if self.connection else []
        quote = "url_path" if self.keep_slashes else "url_part"
        parts.append(f"url={code.template(self.url, names=names, quote=quote)}")
        for part, templates in {"query": self.query, "headers": self.headers}.items():
            entries = [f"{name!r}: {value_of(template)}" for name, template in templates.items()]
            parts += [f"{part}={{{', '.join(entries)}}}"] if entries else []
        parts += [f"spare={spare}"] if spare else []
        parts += [f"{part}={code.expression(source, names=names)}" for part, source in self._bodies().items()]
        parts += [f"saved={saved!r}"] if saved else []
        uses_files = (
            saved or self.multipart is not None or (code.has_files and self._bodies().keys() - {"json"})
        )
        return f"{'transfer_files' if uses_files else 'send_request'}({', '.join(parts)})"

    def request_problems(self) -> list[Problem]:
        found = [
            Problem(f"`{name}` can't be a header's name. Use letters, digits and hyphens.", ("headers", name))
            for name in self.headers
            if not _HEADER_NAME.fullmatch(name)
        ]
        if len(bodies := list(self._bodies())) > 1:
            found.append(
                Problem(f"A request has one body. Clear `{bodies[0]}` or `{bodies[1]}`.", (bodies[1],))
            )
        return found


def _in_list(template: str) -> str | None:
    """For a template that is one whole slot: one that gives its value in a list, so that None survives."""
    if slot := re.fullmatch(r"\s*\{\{(?!\{)(.*)\}\}\s*", template, re.DOTALL):
        with suppress(SyntaxError, ValueError):
            value = ast.parse(f"(\n{slot[1]}\n)", mode="eval").body
            return f"{{{{ {ast.unparse(ast.List([value]))} }}}}"
    return None
