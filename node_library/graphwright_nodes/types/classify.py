from collections import Counter
from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Json,
    Line,
    NodeType,
    Outcome,
    Port,
    Problem,
    Settings,
    StateField,
    Template,
    Text,
    Write,
    setting,
    writes,
)
from graphwright_nodes.support.models.chat import Chat
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.settings import MODEL_HELPERS, ModelSettings
from graphwright_nodes.support.models.shapes import choice_schema, read_choice


class Class(Settings):
    port: Port = setting("Port")
    description: Text = setting("When")


class _Sorting(Settings):
    prompt: Template | None = setting("Text to classify", "Put fields in with {{ name }}.", default=None)
    classes: list[Class] = setting(
        "Classes", "Describe each in plain words. The model picks one.", min_length=2
    )
    output: Annotated[str, writes("string")] | None = setting("Save the choice to", default=None)
    system: Template | None = setting("Instructions", "Sent before the classes.", default=None, advanced=True)


class ClassifyConfig(ModelSettings, _Sorting):
    pass


class Classify(NodeType[ClassifyConfig]):
    """Let a model choose the path.

    The model reads the text, or the history, with each class's description, and the run leaves by the port
    of the one that it picks. It must pick one, so add a class for everything else. Any other reply is
    `bad-output`, and is tried again.
    """

    name = "classify"
    title = "Classify"
    category = "Models"
    icon = "tags"
    Config = ClassifyConfig
    export_helpers = MODEL_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {
        "classes": [
            {"port": "question", "description": "It asks for information."},
            {"port": "other", "description": "Anything else."},
        ]
    }
    retries_by_default = True
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config, ports = self.config, self.ports()
        chat = await Chat.open(context, config)
        conversation = await chat.conversation(config.system, config.prompt, self._rule())
        chat.record(conversation)
        reply = await chat.ask(ModelRequest(conversation.messages, schema=choice_schema(ports), quiet=True))
        choice = read_choice(reply, ports)
        written = [Write(config.output, choice)] if config.output else []
        return Outcome(written, [choice], reply.get("marks", ()))

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        return [
            config.exported_model(code),
            f"classes = {code.literal(self.ports())}",
            config.exported_messages(code, config.system, config.prompt, code.literal(self._rule())),
            "reply = model.ask(messages, schema=choice_schema(classes))",
            "choice = read_choice(reply, classes)",
            code.leave(*([Write(config.output, "choice")] if config.output else []), chosen="choice"),
        ]

    def _rule(self) -> str:
        return "\n".join(
            [
                "Put the user's last message into exactly one of these classes. Don't answer it.",
                *(f"- {each.port}: {each.description}" for each in self.config.classes),
                'Reply with one JSON object and nothing else: {"choice": "the name of the class"}',
            ]
        )

    def ports(self) -> list[str]:
        return [each.port for each in self.config.classes]

    def saves_port_to(self) -> list[str]:
        return [self.config.output] if self.config.output else []

    def summary(self) -> list[Line]:
        config = self.config
        subject = [Line(config.prompt, "template")] if config.prompt else []
        return [
            *subject,
            *config.attachment_lines(),
            *(Line(each.description, port=each.port) for each in config.classes),
        ]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        found = [
            Problem(f"Two classes are named `{port}`. Merge them, or rename one.", ("classes",))
            for port, count in Counter(self.ports()).items()
            if count > 1
        ]
        if not (self.config.prompt or self.config.history or self.config.attachments):
            found.append(
                Problem("There is nothing to classify. Write a text, or pick a history.", ("prompt",))
            )
        return found + self.config.model_problems()
