from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    Files,
    Json,
    Line,
    NodeType,
    Outcome,
    Role,
    Settings,
    Template,
    Write,
    setting,
    writes,
)
from graphwright_nodes.support.loading import load
from graphwright_nodes.support.models.chat import shown_files
from graphwright_nodes.support.models.meter import Meter
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.transcription import (
    Transcription,
    audio_to_transcribe,
    speech_connection,
)


class TranscribeConfig(Settings):
    file: Expression = setting("Recording", "An audio file.", min_length=1)
    output: Annotated[str, writes("string")] = setting("Save the text to")
    connection: Annotated[str, Role("connection", kind="openai")] = setting("Connection", default="default")
    model: Annotated[str, Role("model")] | None = setting(
        "Model", "Leave empty for the provider's usual one, or else the connection's.", default=None
    )
    language: Template | None = setting(
        "Language", "A code such as en or de. Leave empty to have it detected.", default=None
    )


class Transcribe(NodeType[TranscribeConfig]):
    """Turn speech into text.

    It uses the transcription route of a model connection or, where the service has none, asks a model that
    takes audio. A recording with no speech gives empty text.
    """

    name = "transcribe"
    title = "Transcribe"
    category = "Models"
    icon = "mic"
    Config = TranscribeConfig
    export_helpers = ("graphwright_nodes.support.models.transcription_for_export",)
    starter: ClassVar[Mapping[str, Json]] = {"file": "", "output": ""}
    retries_by_default = True
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        file = audio_to_transcribe(await context.evaluate(config.file))
        model, language = [
            await context.render(text) if text else "" for text in (config.model, config.language)
        ]
        connection = speech_connection(await context.connection(config.connection, "openai"), model)
        transcription = Transcription(connection, file, language.strip(), context.timeout)

        async def ask(request: ModelRequest) -> Json:
            await load("graphwright_nodes.support.models.ask")
            from graphwright_nodes.support.models.ask import ask_model

            request = replace(request, files=await shown_files(context, [file]))
            return await ask_model(context.http, [connection], request, context, Meter(context))

        async def work() -> Json:
            return await transcription.reply(context.http, context.service(Files), ask, context)

        sent = {"role": "user", "content": "", "attachments": [file]}
        context.record("model", model=connection.model, messages=[sent])
        request = {"model": connection.model, "attachments": [file], "language": transcription.language}
        reply = await context.outside("model", request, work)
        return Outcome([Write(config.output, reply["text"])], marks=reply["marks"])

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        options = {
            "model": config.model and code.template(config.model),
            "language": config.language and code.template(config.language),
            "budget": code.budget,
        }
        given = [code.expression(config.file), code.connection(config.connection, "openai")]
        given += [f"{name}={source}" for name, source in options.items() if source]
        return [code.leave(Write(config.output, f"transcript_of({', '.join(given)})"))]

    def summary(self) -> list[Line]:
        return [Line(self.config.file, "code")]
