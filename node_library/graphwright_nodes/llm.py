import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic_core import from_json

from graphwright_nodes.kit import (
    Context,
    Json,
    JsonSchema,
    Line,
    NodeError,
    NodeType,
    Outcome,
    Problem,
    Settings,
    StateField,
    Template,
    Write,
    setting,
    writes,
)
from graphwright_nodes.kit.chat import (
    History,
    ModelConnection,
    ModelName,
    chat_model,
    history_start,
    model_errors,
    stream_reply,
)
from graphwright_nodes.kit.values import misfit

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class LlmConfig(Settings):
    system: Template | None = setting("Instructions", "Sent first, as the system message.", default=None)
    prompt: Template | None = setting("Prompt", "Put fields in with {{ name }}.", default=None)
    output: Annotated[str, writes("string", "messages", "object")] = setting("Save the reply to")
    history: History | None = setting("History", "Messages sent before the prompt.", default=None)
    connection: ModelConnection = setting("Connection", default="default")
    model: ModelName | None = setting("Model", "Leave empty for the connection's.", default=None)
    reply_schema: JsonSchema | None = setting(
        "Shape of the reply", "For an object field.", default=None, alias="schema", advanced=True
    )
    temperature: float | None = setting("Temperature", default=None, ge=0, le=2, advanced=True)
    max_tokens: int | None = setting("Longest reply", "In tokens.", default=None, ge=1, advanced=True)
    history_messages: int | None = setting(
        "Most messages of history", "The newest are kept.", default=None, ge=1, advanced=True
    )
    history_tokens: int | None = setting(
        "Most tokens of history", "Estimated at four bytes a token.", default=None, ge=1, advanced=True
    )


class Llm(NodeType[LlmConfig]):
    """Ask a language model.

    The instructions, the history and the prompt are sent in that order, and the reply streams. It is saved
    as text, as an assistant's message, or as an object, by the type of its field. An object is checked
    against the schema; a reply that breaks it is `bad-output`, and is tried again.
    """

    name = "llm"
    title = "Model"
    category = "Models"
    icon = "sparkles"
    Config = LlmConfig
    starter: ClassVar[Mapping[str, Json]] = {"prompt": "", "output": ""}
    retries_by_default = True
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config, field = self.config, context.fields[self.config.output]
        connection = await context.connection(config.connection, "openai")
        # The client would rename max_tokens to max_completion_tokens, which many services ignore.
        openai_itself = "api.openai.com" in connection.base_url
        limit = {"max_completion_tokens" if openai_itself else "max_tokens": config.max_tokens}
        model = await chat_model(
            context,
            connection,
            config.model,
            temperature=config.temperature,
            extra_body=limit if config.max_tokens else None,
        )
        messages = await self._messages(context, model.model_name)
        schema = config.reply_schema or field.json_schema or {"type": "object"}
        options: dict[str, Any] = {}
        if field.type == "object":
            # Given as extra_body, the reply streams as plain text, and is judged here alone.
            shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
            options["extra_body"] = {**(model.extra_body or {}), "response_format": shape}
        with model_errors(connection):
            text = await stream_reply(context, model, messages, **options)
        if field.type == "object":
            return Outcome([Write(config.output, _parse(text, schema))])
        value = {"role": "assistant", "content": text} if field.type == "messages" else text
        return Outcome([Write(config.output, value)])

    async def _messages(self, context: Context, model: str) -> list[Json]:
        config = self.config
        system = [{"role": "system", "content": await context.render(config.system)}] if config.system else []
        prompt = [{"role": "user", "content": await context.render(config.prompt)}] if config.prompt else []
        history = (context.state[config.history] if config.history else None) or []
        start = history_start(history, config.history_messages, config.history_tokens)
        # The history is recorded by reference: a copy at each turn would grow with the square of a chat.
        reference = [{"history": config.history, "start": start}] if history else []
        context.record("model", model=model, messages=[*system, *reference, *prompt])
        return [*system, *history[start:], *prompt]

    def summary(self) -> list[Line]:
        config = self.config
        if text := config.prompt or config.system:
            return [Line(text, "template")]
        return [Line(config.history, "code", label="history")] if config.history else []

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        config, found = self.config, []
        if not (config.prompt or config.history or config.system):
            found.append(Problem("There is nothing to send. Write a prompt, or pick a history.", ("prompt",)))
        if config.reply_schema and config.output in fields and fields[config.output].type != "object":
            message = f"A shaped reply is an object, and `{config.output}` isn't. Save it to an object field."
            found.append(Problem(message, ("output",)))
        return found


def _parse(text: str, schema: Json) -> Json:
    fenced = _FENCED.fullmatch(text.strip())
    try:
        value = from_json(fenced[1] if fenced else text, allow_inf_nan=False)
        fault = misfit(value, schema) if isinstance(value, dict) else "it is not an object"
    except ValueError:
        fault = f"it is not JSON, and starts {text[:80]!r}"
    if fault:
        message = f"The model's reply doesn't have the shape asked for: {fault}."
        raise NodeError("bad-output", message, type="ValueError", transient=True)
    return value
