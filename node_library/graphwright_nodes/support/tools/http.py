import hashlib
from typing import Annotated, Literal

from pydantic import ConfigDict
from pydantic_core import to_json

from graphwright_nodes.kit import Context, Exporter, Json, Problem, Role, ToolCall, setting
from graphwright_nodes.support.http.request import BODY_METHODS, reply_for_model
from graphwright_nodes.support.http.settings import HTTP_HELPERS, RequestSettings
from graphwright_nodes.support.tools.arguments import (
    bare_arguments,
    body_with_optional,
    placed_arguments,
    require_arguments,
    spare_arguments,
    with_optional,
)
from graphwright_nodes.support.tools.with_parameters import ARGUMENT_HELPERS, ToolWithParameters

_Template = Annotated[str, Role("template", names=("args",))]
_Expression = Annotated[str, Role("expression", names=("args",), json=True)]


class HttpTool(RequestSettings, ToolWithParameters):
    """A request to a web service."""

    model_config = ConfigDict(title="HTTP request", json_schema_extra={"x-icon": "globe"})
    export_helpers = (*HTTP_HELPERS, *ARGUMENT_HELPERS)

    kind: Literal["http"]
    url: _Template = setting("URL", "Put an argument in with {{ args['name'] }}.", min_length=1)
    json_body: _Expression | None = setting(
        "JSON body",
        "If empty, a POST, PUT or PATCH sends each argument that no other setting uses.",
        default=None,
        alias="json",
    )
    query: dict[str, _Template] = setting("Query", default={}, advanced=True)
    headers: dict[str, _Template] = setting(
        "Headers", "Secrets go in a connection.", default={}, advanced=True
    )
    form: _Expression | None = setting("Form body", "A dict, such as args.", default=None, advanced=True)
    multipart: _Expression | None = setting(
        "Multipart body", "Texts and files, as in {'file': args['file']}.", default=None, advanced=True
    )
    body: Annotated[str, Role("expression", names=("args",))] | None = setting(
        "Raw body", "Text or a file, sent as it is.", default=None, advanced=True
    )

    async def run(self, context: Context, call: ToolCall) -> Json:
        key = hashlib.sha256(to_json([context.visit_key, self.name, call])).hexdigest()[:32]
        args, placed = require_arguments(self.typed(call.arguments), self._needed()), self._placed()
        spare = None if placed is None else spare_arguments(args, placed)
        return reply_for_model(await self._lenient().send(context, key, "binary", {"args": args}, spare))

    def export(self, code: Exporter) -> str:
        args, placed = self.exported_arguments(code), self._placed()
        args = f"require_arguments({args}, {code.literal(needed)})" if (needed := self._needed()) else args
        spare = None if placed is None else f"spare_arguments(args, {code.literal(placed)})"
        request = self._lenient().exported(code, "binary" if code.has_files else None, ["args"], spare)
        reply = f"reply_for_model({request})"
        return reply if args == "args" else f"(lambda args: {reply})({args})"

    def _placed(self) -> list[str] | None:
        """The arguments that have a place in the request. None if the settings say where all of them go."""
        if self._bodies() or (self.query and self.method not in BODY_METHODS):
            return None
        return placed_arguments([self.url, *self.query.values(), *self.headers.values()])

    def _needed(self) -> list[str]:
        """Without its id, a DELETE of orders/ID would be one of all orders."""
        return [] if self.method in ("GET", "HEAD") else bare_arguments(self.url.partition("?")[0])

    def _lenient(self) -> "HttpTool":
        """A copy whose settings allow for optional arguments that were left out."""
        optional = self.optional()
        changed = {
            "url": with_optional(self.url, optional),
            "query": {name: with_optional(text, optional) for name, text in self.query.items()},
            "headers": {name: with_optional(text, optional) for name, text in self.headers.items()},
            "json_body": self.json_body and body_with_optional(self.json_body, optional),
            "form": self.form and body_with_optional(self.form, optional),
            "multipart": self.multipart and body_with_optional(self.multipart, optional),
        }
        return self.model_copy(update=changed)

    def problems(self) -> list[Problem]:
        return super().problems() + self.request_problems()
