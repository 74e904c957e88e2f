"""Turns speech into text, by a service's transcription route or by a model that takes audio."""

import asyncio
import base64
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import httpx2

from graphwright_nodes.core.files import is_file
from graphwright_nodes.core.values import MAX_VALUE_BYTES, parse_json, whole_characters
from graphwright_nodes.kit import Connection, File, Files, Json, NodeError
from graphwright_nodes.support.http.exchange import request_seconds
from graphwright_nodes.support.models.errors import UNSUPPORTED_FILE, quotable, service_error
from graphwright_nodes.support.models.file_limits import FILE_LIMITS, audio_format
from graphwright_nodes.support.models.prices import cost_of, price_source
from graphwright_nodes.support.models.providers import PROVIDERS, model_headers, model_url
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.settings import with_model

_SPEECH_MODEL = re.compile("whisper|transcribe|asr", re.I)
# For a node that names no model, where the connection's own is one for chat.
_USUAL_SPEECH_MODELS = {"openai": "gpt-transcribe", "dashscope": "qwen3-asr-flash"}
_MOST_AUDIO_MB = {"openai": 25, "azure": 25, "openrouter": 25}
_OPENAI_AUDIO_FORMATS = ("flac", "mp3", "m4a", "ogg", "wav", "webm")
_NO_SPEECH = "[no speech]"


def audio_to_transcribe(value: Json) -> File:
    if not is_file(value):
        message = f"`file` must give one audio file, and gave {value!r:.80}."
        raise NodeError("expression-error", message, type="TypeError")
    family, _, format = value["type"].partition("/")
    # By its bytes, a browser's recording looks like a video.
    if family != "audio" and value["type"] not in ("video/mp4", "video/webm"):
        message = f"`{value['name']}` is not audio. Its type is {value['type']}."
        raise NodeError("model-error", message, type=UNSUPPORTED_FILE)
    return {**value, "type": f"audio/{format}"}


def speech_connection(connection: Connection, model: str | None) -> Connection:
    if not ((model or "").strip() or _SPEECH_MODEL.search(connection.model)):
        model = _USUAL_SPEECH_MODELS.get(connection.provider)
    return with_model(connection, model)


@dataclass(frozen=True)
class Transcription:
    connection: Connection
    file: File
    language: str = ""
    node_timeout: float | None = None

    async def reply(
        self,
        http: httpx2.AsyncClient,
        files: Files,
        ask: Callable[[ModelRequest], Awaitable[Json]],
        budget: Any,
    ) -> Json:
        """{text, marks}. `ask` asks the connection's model, and shows it the request's files."""
        connection = self.connection
        if "audio" not in FILE_LIMITS[connection.provider].forms:
            message = f"{PROVIDERS[connection.provider].title} can't transcribe. Pick another connection."
            raise NodeError("model-error", message, type=UNSUPPORTED_FILE)
        if connection.provider in ("gemini", "dashscope"):
            return await self._by_chat(ask)
        try:
            return await self._by_route(http, files, budget)
        except NodeError as error:
            # The route is missing, or is not for this model, which may still take audio in a chat.
            if error.status not in (400, 404, 405, 501) or _SPEECH_MODEL.search(connection.model):
                raise
            refused = error
        try:
            return await self._by_chat(ask)
        except NodeError as error:
            error.message = f"{refused} Asking the model in a chat failed too: {error}"
            raise

    async def _by_chat(self, ask: Callable[[ModelRequest], Awaitable[Json]]) -> Json:
        spoken = f" Its language is {self.language}." if self.language else ""
        prompt = (
            f"Transcribe this recording word for word.{spoken} Don't translate it, and don't answer it. "
            f"Reply with only the transcript or, if nobody speaks, with {_NO_SPEECH}"
        )
        extra = {}
        if self.connection.provider == "dashscope" and "-asr" in self.connection.model:
            prompt, extra = "", {"asr_options": {"language": self.language}} if self.language else {}
        message = {"role": "user", "content": prompt, "attachments": [self.file]}
        reply = await ask(ModelRequest([message], extra=extra, node_timeout=self.node_timeout, quiet=True))
        text = reply["text"].strip()
        return {"text": "" if text == _NO_SPEECH else text, "marks": reply.get("marks", [])}

    async def _by_route(self, http: httpx2.AsyncClient, files: Files, budget: Any) -> Json:
        self._require_fit()
        if budget:
            budget.check_budget(priced=self._cost({}) is not None)
        async with files.on_disk(self.file) as path:
            answer = await self._answer(http, path)
        if not (isinstance(answer, dict) and isinstance(answer.get("text"), str)):
            raise NodeError("model-error", f"{self.connection.base_url} answered with no transcript.")
        text, usage = whole_characters(answer["text"]).strip(), _reported_usage(answer)
        if budget:
            tokens = int(usage.get("input_tokens", 0)), int(usage.get("output_tokens", 0))
            budget.count_tokens(*tokens, cost=self._cost(usage) if usage else None, estimated=not usage)
        return {"text": text, "marks": []}

    def _require_fit(self) -> None:
        provider, name = self.connection.provider, self.file["name"]
        if (most := _MOST_AUDIO_MB.get(provider)) and self.file["size"] > most * 1024**2:
            message = (
                f"`{name}` is over {most} MB, the limit of `{self.connection.name}`. Compress or split it."
            )
            raise NodeError("too-large", message, type=UNSUPPORTED_FILE)
        if (
            provider in ("openai", "azure")
            and (format := audio_format(self.file)) not in _OPENAI_AUDIO_FORMATS
        ):
            message = f"`{name}` is {format}. Save it as one of: {', '.join(_OPENAI_AUDIO_FORMATS)}."
            raise NodeError("model-error", message, type=UNSUPPORTED_FILE)

    async def _answer(self, http: httpx2.AsyncClient, path: Path) -> Json:
        connection, seconds = self.connection, request_seconds(self.node_timeout)
        url, headers = model_url(connection, "/audio/transcriptions"), model_headers(connection)
        fields, format, body = self._fields(), audio_format(self.file), bytearray()
        with await asyncio.to_thread(path.open, "rb") as audio:
            # Services tell the format by the name's ending.
            content: Json = {"data": fields, "files": {"file": (f"audio.{format}", audio, self.file["type"])}}
            if connection.provider == "openrouter":
                content = {"content": await asyncio.to_thread(_audio_as_json, fields, path, format)}
                headers["content-type"] = "application/json"
            try:
                async with http.stream("POST", url, headers=headers, timeout=seconds, **content) as response:
                    async for piece in response.aiter_bytes():
                        body += piece
                        if len(body) > MAX_VALUE_BYTES:
                            break
            except NodeError as error:  # The outbound rules refuse an address with `http-error`.
                raise replace(error, code=error.code.replace("http-error", "model-error")) from None
            except httpx2.HTTPError as fault:
                reason = quotable(connection, str(fault) or type(fault).__name__)[:500]
                message = f"No answer came from {connection.base_url} ({reason}). Is the service up?"
                raise NodeError("model-error", message, type=type(fault).__name__, transient=True) from None
        text = body.decode(errors="replace")
        if not response.is_success:
            raise service_error(connection, response.status_code, text, response.headers)
        with suppress(ValueError):
            return parse_json(text)

    def _fields(self) -> dict[str, str]:
        model = self.connection.model
        language = "languages[]" if model.startswith("gpt-transcribe") else "language"
        return {"model": model, **({language: self.language} if self.language else {})}

    def _cost(self, usage: dict[str, float]) -> float | None:
        import genai_prices

        connection = self.connection
        sent, got = int(usage.get("input_tokens", 0)), int(usage.get("output_tokens", 0))
        if connection.model in connection.prices:
            return cost_of(connection, sent, got)
        if "cost" in usage or connection.provider == "openrouter":  # It says what each request cost.
            return usage.get("cost", 0)
        used: Json = {"input_tokens": sent, "input_audio_tokens": sent, "output_tokens": got}
        if "seconds" in usage:
            used = dict.fromkeys(("audio_seconds", "input_audio_seconds"), usage["seconds"])
        with suppress(LookupError, ValueError):
            price = genai_prices.calc_price(
                genai_prices.Usage(**used), connection.model, **price_source(connection)
            )
            return float(price.total_price)
        return None


def _audio_as_json(fields: Json, path: Path, format: str) -> bytes:
    audio = {"data": base64.b64encode(path.read_bytes()).decode(), "format": format}
    return json.dumps({**fields, "input_audio": audio}).encode()


def _reported_usage(answer: Json) -> dict[str, float]:
    usage = answer["usage"] if isinstance(answer.get("usage"), dict) else {}
    return {key: amount for key, amount in usage.items() if isinstance(amount, int | float) and amount >= 0}
