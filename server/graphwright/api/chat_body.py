"""A chat completion request: what the workflow gets of it, and what no workflow can honour."""

from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from graphwright.api.chat_files import ChatAudio, ChatFile, ChatImage
from graphwright.errors import bad_input
from graphwright_nodes.kit import Json

_NO_CALLS = "A workflow calls only its own tools, so it can't be made to call yours."


class ChatPart(BaseModel):
    type: str
    text: str = ""
    refusal: str = ""
    image_url: ChatImage | None = None
    file: ChatFile | None = None
    input_audio: ChatAudio | None = None

    @property
    def media(self) -> ChatImage | ChatFile | ChatAudio | None:
        return {"image_url": self.image_url, "file": self.file, "input_audio": self.input_audio}.get(
            self.type
        )


class ChatFunction(BaseModel):
    name: str = ""
    arguments: Any = ""


class ChatToolCall(BaseModel):
    id: str | None = None
    function: ChatFunction | None = None


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[ChatPart] | None = None
    name: str | None = None
    tool_calls: list[ChatToolCall] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        parts = [part for part in self.content if not part.media]
        if any(part.type not in ("text", "refusal") for part in parts):
            message = "A part must be `text`, `image_url`, `file` or `input_audio`, with a key of that name."
            raise bad_input(message, field="messages")
        return "\n".join(part.text or part.refusal for part in parts)

    @property
    def media(self) -> list[ChatImage | ChatFile | ChatAudio]:
        return [part.media for part in self.content if part.media] if isinstance(self.content, list) else []


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str


class ChatBody(BaseModel):
    """Other keys, such as `temperature` and `tools`, are ignored. The workflow sets those."""

    model: str = Field(description="The workflow's id, or its name.")
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    stop: str | Annotated[list[str], Field(max_length=16)] | None = Field(
        None, description="The reply is cut before the first of these texts."
    )
    user: str | None = Field(None, description="Equal requests from different users start separate runs.")
    input: dict[str, Any] = Field({}, description="The workflow's other inputs.")
    n: int | None = Field(None, description="Only 1.")
    tool_choice: str | dict[str, Any] | None = Field(None, description="Refused if it demands a call.")
    function_call: str | dict[str, Any] | None = Field(None, description="Refused if it demands a call.")
    response_format: ResponseFormat | None = Field(None, description="Only `text`.")
    modalities: list[str] | None = Field(None, description="Only `text`.")
    logprobs: bool | None = Field(None, description="Only false.")
    moderation: dict[str, Any] | None = Field(None, description="Refused.")

    def require_answerable(self) -> None:
        """Refuses the options without which a plain text reply would be a wrong answer."""
        shape = self.response_format.type if self.response_format else "text"
        for field, is_refused, reason in [
            ("n", self.n not in (None, 1), "A run gives one reply. Send a request for each."),
            ("tool_choice", _demands_call(self.tool_choice), _NO_CALLS),
            ("function_call", _demands_call(self.function_call), _NO_CALLS),
            ("response_format", shape != "text", "The workflow decides the form of its reply."),
            ("modalities", set(self.modalities or ()) - {"text"}, "A workflow replies only in text."),
            ("logprobs", self.logprobs, "A workflow's reply has no log probabilities."),
            ("moderation", self.moderation, "The workflow decides what is moderated."),
        ]:
            if is_refused:
                raise bad_input(f"`{field}` can't be honoured. {reason}", field=field)

    @property
    def stop_texts(self) -> list[str]:
        return [text for text in ([self.stop] if isinstance(self.stop, str) else self.stop or ()) if text]

    def conversation(self) -> list[dict[str, Json]]:
        """The messages as plain text. Their files are stored, and become their `attachments`.

        A result of the client's own tool becomes the user's words. With the role `tool`, a caller could
        pass it off as a result of the workflow's tools.
        """
        calls: dict[str | None, str] = {}
        messages, numbers = list[dict[str, Json]](), count(1)
        for message in self.messages:
            role, text = "system" if message.role == "developer" else message.role, message.text
            for call in message.tool_calls or ():
                if call.function:
                    calls[call.id] = f"{call.function.name}({call.function.arguments})"
            if role in ("tool", "function"):
                source = calls.get(message.tool_call_id) or message.name or "a tool"
                role, text = "user", f"I ran {source} myself, and got:\n{text}"
            if files := [media.stored(next(numbers)) for media in message.media]:
                messages.append({"role": role, "content": text, "attachments": files})
            elif text or role != "assistant":
                messages.append({"role": role, "content": text})
        return messages


def _demands_call(choice: str | dict[str, Any] | None) -> bool:
    match choice:
        case None | "none" | "auto" | {"type": "allowed_tools", "allowed_tools": {"mode": "auto"}}:
            return False
    return True
