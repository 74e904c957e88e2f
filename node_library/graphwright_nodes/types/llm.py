import asyncio
from collections.abc import Mapping
from typing import ClassVar

from graphwright_nodes.kit import Context, Exporter, Json, Line, NodeType, Outcome, Problem, StateField, Write
from graphwright_nodes.support.models.chat import Chat
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.settings import MODEL_HELPERS, ModelSettings, ReplySettings
from graphwright_nodes.support.models.shapes import read_object, shape_rule, with_guide


class LlmConfig(ModelSettings, ReplySettings):
    pass


class Llm(NodeType[LlmConfig]):
    """Ask a language model.

    The instructions, the history and the prompt are sent in that order, and the reply streams. It is saved
    as text, as an assistant's message, or as an object, by the type of its field. An object is checked
    against the schema. A reply that breaks it, or is empty, is `bad-output`, and is tried again. Reasoning is
    never part of the reply. Text that was cut at the token limit is saved, and its step is marked.
    """

    name = "llm"
    title = "Model"
    category = "Models"
    icon = "sparkles"
    Config = LlmConfig
    export_helpers = MODEL_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {"prompt": "", "output": ""}
    retries_by_default = True
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config, schema = self.config, self.config.shape(context.fields)
        chat = await Chat.open(context, config)
        rule = with_guide(shape_rule(chat.connections, schema), context.guide_to(config.output))
        conversation = await chat.conversation(config.system, config.prompt, rule)
        chat.record(conversation)
        reply = await chat.ask(ModelRequest(conversation.messages, schema=schema))
        value = await asyncio.to_thread(read_object, reply, schema) if schema else reply["text"]
        if context.fields[config.output].type == "messages":
            value = {"role": "assistant", "content": value}
        return Outcome([Write(config.output, value)], marks=reply.get("marks", ()))

    def streams_to(self, fields: Mapping[str, StateField]) -> str | None:
        return self.config.output

    def export(self, code: Exporter) -> list[str]:
        config, schema = self.config, self.config.shape(code.fields)
        is_chat = code.fields[config.output].type == "messages"
        value = "{'role': 'assistant', 'content': reply['text']}" if is_chat else "reply['text']"
        rule = "shape_rule(model.connections, schema)" if schema else None
        return [
            config.exported_model(code),
            *([f"schema = {code.literal(schema)}"] if schema else []),
            config.exported_messages(code, config.system, config.prompt, rule),
            f"reply = model.ask(messages{', schema=schema' if schema else ''})",
            code.leave(Write(config.output, "read_object(reply, schema)" if schema else value)),
        ]

    def summary(self) -> list[Line]:
        return self.config.reply_lines(self.config.history) + self.config.attachment_lines()

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        return self.config.reply_problems(fields, self.config) + self.config.model_problems()
