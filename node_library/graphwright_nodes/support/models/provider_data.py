"""What a service wants back with its own reply: reasoning, signatures and the like.

It is stored in the assistant's message as `provider_data`. Its `seal` is a hash of the message and of the
model that wrote it. So after an edit, or for another model, only the message's text and calls are sent.
"""

import hashlib
import json
from typing import Any

from langchain_core.messages import convert_to_messages
from langchain_core.messages.ai import add_ai_message_chunks

from graphwright_nodes.core.values import as_text, whole_characters
from graphwright_nodes.kit import Json
from graphwright_nodes.support.models.adapters import Adapter
from graphwright_nodes.support.models.reply import StreamedReply


class Seals:
    """Gives the seal of each message of a conversation, in order."""

    def __init__(self, adapter: Adapter) -> None:
        connection, self._binds = adapter.connection, adapter.binds_reasoning
        writer = [
            connection.provider,
            connection.name,
            connection.model,
            self._binds and adapter.request.tools,
            *(["audio"] if adapter.request.has_audio else []),  # It may go through another API.
        ]
        self._hash = hashlib.sha256(json.dumps(writer, sort_keys=True).encode())

    def next(self, content: Json, calls: Json) -> str:
        sealed = self._hash if self._binds else self._hash.copy()
        sealed.update(json.dumps([content, [call["id"] for call in calls or ()]], sort_keys=True).encode())
        return sealed.hexdigest()[:16]


def langchain_messages(adapter: Adapter, seals: Seals) -> list[Any]:
    messages = []
    for message in adapter.request.messages:
        usual = {k: v for k in ("role", "name", "tool_calls", "tool_call_id") if (v := message.get(k))}
        [converted] = convert_to_messages([{**usual, "content": sendable_content(message)}])
        seal, data = seals.next(message["content"], message.get("tool_calls")), message.get("provider_data")
        if isinstance(data, dict) and data.get("seal") == seal:
            data = json.loads(json.dumps(data))  # The clients change what they are given.
            converted.content = data["blocks"] or converted.content
            converted.additional_kwargs = data["keys"]
            converted.response_metadata = {"model_provider": data["dialect"]}
        if converted.content or converted.type != "ai" or message.get("tool_calls"):
            messages.append(converted)
    return adapter.messages(messages)


def sendable_content(message: Json) -> Json:
    """Text, or a list of parts. Some models put blank lines before a call, which others refuse."""
    content = message["content"]
    parts = content if isinstance(content, list) else []
    if parts and all(isinstance(part, str) or (isinstance(part, dict) and "type" in part) for part in parts):
        return parts
    return "" if message["role"] == "assistant" and as_text(content).isspace() else as_text(content)


def provider_data(reply: StreamedReply, seals: Seals) -> Json:
    whole = add_ai_message_chunks(*reply.chunks)
    keys = {k: v for k, v in whole.additional_kwargs.items() if k not in ("function_call", "tool_calls")}
    keys |= {"call_keys": reply.call_keys} if any(reply.call_keys) else {}
    blocks = whole.content if isinstance(whole.content, list) else None
    if not (keys or blocks):
        return None
    dialect = whole.response_metadata.get("model_provider")
    data = {"seal": seals.next(reply.text, reply.calls), "dialect": dialect, "blocks": blocks, "keys": keys}
    return json.loads(whole_characters(json.dumps(data, ensure_ascii=False)))
