from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    StateField,
    Write,
    WrittenField,
    setting,
    writes,
)
from graphwright_nodes.support.http.downloads import Saved
from graphwright_nodes.support.http.settings import HTTP_HELPERS, RequestSettings


class HttpConfig(RequestSettings):
    output: WrittenField | None = setting(
        "Save the body to", "Parsed, if it is JSON. A file field takes its bytes.", default=None
    )
    response_to: Annotated[str, writes("object")] | None = setting(
        "Save the response to", "Receives status and headers.", default=None, advanced=True
    )


class Http(NodeType[HttpConfig]):
    """Call a web service.

    In the URL, a `{{ }}` at the very start goes in as it is, and any later one is percent-encoded. A status
    of 400 or more, or no whole answer in 5 minutes, is `http-error`. The `Idempotency-Key` header stays the
    same through retries and crashes, so that the service can tell a repeat. Text may be up to 10 MB.
    To send a file, use `body` or `multipart`. To download one, make `output` a file field.
    """

    name = "http"
    title = "HTTP request"
    category = "Data"
    icon = "globe"
    Config = HttpConfig
    export_helpers = HTTP_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {"url": ""}
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        reply = await config.send(context, context.visit_key, self._saved(context.fields))
        written = []
        if config.output:
            written.append(Write(config.output, reply.body(context.fields[config.output].type)))
        if config.response_to:
            written.append(Write(config.response_to, {"status": reply.status, "headers": reply.headers}))
        return Outcome(written)

    def export(self, code: Exporter) -> list[str]:
        config, written = self.config, []
        if config.output:
            written.append(Write(config.output, f"response.body({code.fields[config.output].type!r})"))
        if config.response_to:
            written.append(
                Write(config.response_to, "{'status': response.status, 'headers': response.headers}")
            )
        return [
            f"{'response = ' if written else ''}{config.exported(code, self._saved(code.fields))}",
            code.leave(*written),
        ]

    def _saved(self, fields: Mapping[str, StateField]) -> Saved | None:
        return "all" if self.config.output and fields[self.config.output].type in ("file", "files") else None

    def summary(self) -> list[Line]:
        return [Line(self.config.url, "template", label=self.config.method)]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        return self.config.request_problems()
