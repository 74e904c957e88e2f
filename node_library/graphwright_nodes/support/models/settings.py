"""The settings that the nodes that call a model share, and the Python that an export has for them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from graphwright_nodes.kit import (
    Connection,
    Exporter,
    Expression,
    Json,
    JsonSchema,
    Line,
    NodeError,
    Problem,
    Role,
    Settings,
    StateField,
    Template,
    setting,
    writes,
)
from graphwright_nodes.support.models.shapes import has_empty_enum

MODEL_HELPERS = tuple(
    f"graphwright_nodes.support.models.{name}"
    for name in ("attachments_for_export", "for_export", "history", "meter", "shapes")
)
EMPTY_ENUM = "The schema has a list of choices with no choice in it, so nothing fits. Add one, or remove it."
# We build these parts of a request, and must be able to read the answer.
_OWN_PARAMETERS = ("model", "messages", "input", "contents", "tools", "stream", "n")

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


def with_model(connection: Connection, model: str | None) -> Connection:
    """The connection, with the node's model in place of its own."""
    if not (model := (model or "").strip() or connection.model):
        message = f"No model is named. Set one on the node, or on the connection `{connection.name}`."
        raise NodeError("model-error", message)
    return replace(connection, model=model)


class ModelSettings(Settings):
    """Name this first among a config's bases, and its settings come last in the form."""

    attachments: Expression | None = setting(
        "Attachments", "A file, or a list of files, that the model gets with the prompt.", default=None
    )
    history: Annotated[str, Role("field", access="read", types=("messages",))] | None = setting(
        "History", "Messages sent before the prompt.", default=None
    )
    connection: Annotated[str, Role("connection", kind="openai")] = setting("Connection", default="default")
    model: Annotated[str, Role("model")] | None = setting(
        "Model", "Leave empty for the connection's. It can hold {{ fields }}.", default=None
    )
    fallback: Annotated[str, Role("connection", kind="openai")] | None = setting(
        "Fallback connection", "Its model is asked when the first service fails.", default=None, advanced=True
    )
    reasoning_effort: Effort | None = setting(
        "Reasoning effort", "Leave empty for the model's default.", default=None, advanced=True
    )
    temperature: float | None = setting("Temperature", default=None, ge=0, le=2, advanced=True)
    max_tokens: int | None = setting("Longest reply", "In tokens.", default=None, ge=1, advanced=True)
    history_messages: int | None = setting(
        "Most messages of history", "The newest are kept.", default=None, ge=1, advanced=True
    )
    history_tokens: int | None = setting(
        "Most tokens of history", "Estimated at four bytes a token.", default=None, ge=1, advanced=True
    )
    extra: Annotated[dict[str, Json], Role("json")] = setting(
        "Extra parameters",
        "Added to the request's JSON, in the service's own names.",
        default={},
        advanced=True,
    )

    def request_options(self) -> dict[str, Json]:
        """The settings that a `ModelRequest` takes, where they are set."""
        names = {"temperature", "max_tokens", "reasoning_effort", "extra"}
        return self.model_dump(include=names, exclude_defaults=True)

    def model_problems(self) -> list[Problem]:
        return [
            Problem(f"The node sets `{name}` itself. Remove it from the extra parameters.", ("extra",))
            for name in self.extra
            if name in _OWN_PARAMETERS
        ]

    def exports_files(self, code: Exporter) -> bool:
        """The code for files is long and needs more packages, so only a workflow with files gets it."""
        return bool(self.attachments or (self.history and code.has_files))

    def attachment_lines(self) -> list[Line]:
        return [Line(self.attachments, "code", label="files")] if self.attachments else []

    def exported_model(self, code: Exporter) -> str:
        """The line that sets `model`."""
        options = [code.connection(self.connection, "openai")]
        options += [f"name={code.template(self.model)}"] if self.model else []
        options += [f"fallback={code.connection(self.fallback, 'openai')}"] if self.fallback else []
        options += [f"meter=Meter({code.budget})"] if code.budget else []
        options += [f"{key}={code.literal(value)}" for key, value in self.request_options().items()]
        return f"model = Model{'WithFiles' * self.exports_files(code)}({', '.join(options)})"

    def exported_messages(
        self,
        code: Exporter,
        system: str | None,
        prompt: str | None,
        rule: str | None = None,
        needed: str = "",
    ) -> str:
        """The line that sets `messages`. `rule` and `needed` are Python."""
        parts = {
            "system": system and code.template(system),
            "history": self.history and code.read(self.history),
            "prompt": prompt and code.template(prompt),
            "rule": rule,
            "count": self.history_messages,
            "tokens": self.history_tokens,
        }
        messages = f"conversation({', '.join(f'{k}={part}' for k, part in parts.items() if part)})"
        if not self.exports_files(code):
            return f"messages = {messages}"
        given = [
            messages,
            self.attachments and code.expression(self.attachments),
            needed and f"needed={needed}",
        ]
        return f"messages = model.attach({', '.join(filter(None, given))})"


class ReplySettings(Settings):
    system: Template | None = setting("Instructions", "Sent first, as the system message.", default=None)
    prompt: Template | None = setting("Prompt", "Put fields in with {{ name }}.", default=None)
    output: Annotated[str, writes("string", "messages", "object")] = setting("Save the reply to")
    reply_schema: JsonSchema | None = setting(
        "Shape of the reply", "For an object field.", default=None, alias="schema", advanced=True
    )

    def shape(self, fields: Mapping[str, StateField]) -> Json:
        """The schema that the reply must fit, or None if it is text."""
        field = fields[self.output]
        return (
            (self.reply_schema or field.json_schema or {"type": "object"}) if field.type == "object" else None
        )

    def reply_lines(self, history: str | None) -> list[Line]:
        if text := self.prompt or self.system:
            return [Line(text, "template")]
        return [Line(history, "code", label="history")] if history else []

    def reply_problems(self, fields: Mapping[str, StateField], model: ModelSettings) -> list[Problem]:
        found = []
        if not (self.prompt or model.history or model.attachments or self.system):
            found.append(Problem("There is nothing to send. Write a prompt, or pick a history.", ("prompt",)))
        if self.reply_schema and self.output in fields and fields[self.output].type != "object":
            message = f"A shaped reply is an object, and `{self.output}` isn't. Save it to an object field."
            found.append(Problem(message, ("output",)))
        if self.output in fields and has_empty_enum(self.shape(fields)):
            found.append(Problem(EMPTY_ENUM, ("schema" if self.reply_schema else "output",)))
        return found
