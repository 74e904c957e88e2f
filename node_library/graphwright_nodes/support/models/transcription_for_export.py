"""Transcribes speech in an exported file."""

from dataclasses import replace
from typing import Any

from anyio.from_thread import start_blocking_portal

from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Connection, Json
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.http.exchange import new_client
from graphwright_nodes.support.models.attachments import ShownFiles
from graphwright_nodes.support.models.file_forms import FileForms
from graphwright_nodes.support.models.for_export import Model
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
    chat = Model(connection, meter=budget and Meter(budget))
    unused: Any = None  # Audio needs neither the readers nor image conversion, which an export would copy.

    async def ask(request: ModelRequest) -> Json:
        return await chat.send(
            replace(request, files=ShownFiles(FileForms(FILES, unused, unused, unused), [work.file]))
        )

    async def transcribe() -> Json:
        async with new_client() as http:
            return await work.reply(http, FILES, ask, budget)

    with start_blocking_portal() as portal:
        return str(portal.call(transcribe)["text"])
