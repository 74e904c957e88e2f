"""Transcribes speech in an exported file."""

from typing import Any

from anyio.from_thread import start_blocking_portal

from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Connection, Json
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.http.exchange import new_client
from graphwright_nodes.support.models.attachments_for_export import ModelWithFiles
from graphwright_nodes.support.models.meter import Meter
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.transcription import (
    Transcription,
    audio_to_transcribe,
    speech_connection,
)


def transcript_of(
    file: Json, connection: Connection, model: str = "", language: str = "", budget: Any = None
) -> str:
    connection = speech_connection(connection, model)
    work = Transcription(connection, audio_to_transcribe(file), language.strip(), VISIT.get().timeout)
    chat = ModelWithFiles(connection, meter=budget and Meter(budget))

    async def ask(request: ModelRequest) -> Json:
        chat.attach(list(request.messages))
        return await chat.send(request)

    async def transcribe() -> Json:
        async with new_client() as http:
            return await work.reply(http, FILES, ask, budget)

    with start_blocking_portal() as portal:
        return str(portal.call(transcribe)["text"])
