"""Calling a chat model: its settings, its history and its errors."""

import asyncio
import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import SecretStr

from graphwright_nodes.kit.context import Connection, Context
from graphwright_nodes.kit.errors import NodeError
from graphwright_nodes.kit.services import refusal
from graphwright_nodes.kit.settings import Role
from graphwright_nodes.kit.values import MAX_VALUE_BYTES, Json

if TYPE_CHECKING:
    from langchain_openai import ChatOpenAI

ModelConnection = Annotated[str, Role("connection", kind="openai")]
ModelName = Annotated[str, Role("model")]
History = Annotated[str, Role("field", access="read", types=("messages",))]

_SILENCE_SECONDS = 300


async def chat_model(
    context: Context, connection: Connection, model: str | None, **options: Any
) -> "ChatOpenAI":
    if not (model or connection.model):
        message = f"No model is named. Set one on the node, or on the connection `{connection.name}`."
        raise NodeError("model-error", message)
    if not hasattr(sys.modules.get("langchain_openai"), "ChatOpenAI"):
        # The import takes seconds, so it is kept off the start-up path and off the event loop.
        await asyncio.to_thread(importlib.import_module, "langchain_openai")
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(
        model=model or connection.model,
        base_url=connection.base_url,
        # With no key at all the client would send the environment's to this service.
        api_key=SecretStr(connection.api_key or "none"),
        http_async_client=context.http,
        openai_proxy=None,
        default_headers=dict(connection.headers),
        max_retries=0,
        timeout=_SILENCE_SECONDS,
        stream_usage=True,
        use_responses_api=False,
        **options,
    )


async def stream_reply(
    context: Context, model: "ChatOpenAI", messages: Sequence[Json], **options: Any
) -> str:
    """The reply's text, shown to watchers as it comes."""
    parts: list[str] = []
    size, finished = 0, False
    async for chunk in model.astream(list(messages), **options):
        if text := str(chunk.text):
            parts.append(text)
            context.stream(text)
            if (size := size + len(text)) > MAX_VALUE_BYTES:
                raise NodeError("too-large", "The model's reply is longer than 10 MB.")
        if usage := chunk.usage_metadata:
            context.count_tokens(usage["input_tokens"], usage["output_tokens"])
        finished = finished or bool(chunk.response_metadata.get("finish_reason"))
    if not finished:
        message = "The model's reply was cut off midway. Try again."
        raise NodeError("model-error", message, type="StreamCutOff", transient=True)
    return "".join(parts)


def history_start(messages: Sequence[Json], max_messages: int | None, max_tokens: int | None) -> int:
    """Where the newest messages that fit begin. The last always stays, and a tool's result with its call."""
    start = max(0, len(messages) - max_messages) if max_messages else 0
    if max_tokens:
        tokens = 0
        for index in range(len(messages) - 1, start - 1, -1):
            tokens += _estimate_tokens(messages[index])
            if tokens > max_tokens:
                start = min(index + 1, len(messages) - 1)
                break
    whole = next((i for i in range(start, len(messages)) if messages[i]["role"] != "tool"), None)
    if whole is not None:
        return whole
    return next((i for i in range(start - 1, -1, -1) if messages[i]["role"] != "tool"), start)


def _estimate_tokens(message: Json) -> int:
    # Each service has its own tokenizer. Four bytes a token is near for English, and for Chinese too.
    return 3 + len(f"{message['content']}{message.get('tool_calls', '')}".encode()) // 4


@contextmanager
def model_errors(connection: Connection) -> Iterator[None]:
    """Turn the client's exceptions into errors that say what to do."""
    import httpx2
    import openai

    try:
        yield
    except openai.APIStatusError as error:
        said = error.body.get("message") if isinstance(error.body, dict) else None
        detail = connection.redact(str(said or error.message))[:500]
        message = f"{advice(error.status_code, detail, connection)} The service said: {detail}"
        raise refusal(
            "model-error", message, error.status_code, error.response.headers, type(error).__name__
        ) from None
    except (openai.APIError, httpx2.HTTPError, TimeoutError, ValueError) as error:
        if refused := next((e for e in _causes(error) if isinstance(e, NodeError)), None):
            raise NodeError("model-error", refused.message, type=refused.type) from None
        reason = connection.redact(str(error.__cause__ or error) or type(error).__name__)[:500]
        message = f"No whole answer came from {connection.base_url} ({reason}). Is the service up?"
        transient = not isinstance(error, ValueError)
        raise NodeError("model-error", message, type=type(error).__name__, transient=transient) from None


def _causes(error: BaseException) -> Iterator[BaseException]:
    while error.__cause__:
        yield (error := error.__cause__)


def advice(status: int, detail: str, connection: Connection) -> str:
    if status in (401, 403):
        return f"The key of the connection `{connection.name}` was refused. Enter a valid one."
    if status == 404:
        return f"The model wasn't found. Check its name, and the base URL of `{connection.name}`."
    if status == 429:
        return "The service's rate limit or quota was reached. Wait, or give the node more attempts."
    if status in (400, 413) and any(word in detail.lower() for word in ("context", "too long")):
        return "The input is too long for this model. Shorten the prompt, or limit the history."
    return f"The model's service answered with status {status}."
