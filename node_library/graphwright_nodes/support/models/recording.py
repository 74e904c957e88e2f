"""What a run records of a request to a model, so that a test can tell when it has changed."""

import hashlib
from collections.abc import Sequence
from itertools import takewhile

from pydantic_core import to_json

from graphwright_nodes.core.values import Json
from graphwright_nodes.support.models.history import attached

_MOST_NEW_MESSAGES = 10
_DESCRIPTION_CHARACTERS = 200


def request_summary(messages: Sequence[Json], tools: Sequence[Json], **settings: Json) -> dict[str, Json]:
    """Earlier messages are only a digest: a copy for each request would make a long chat very large."""
    first = int(bool(messages) and messages[0]["role"] == "system")
    latest = reversed(messages[first:][-_MOST_NEW_MESSAGES:])
    new = [*takewhile(lambda message: message["role"] != "assistant", latest)][::-1]
    earlier = [
        [m["role"], m["content"], m.get("tool_calls"), *attached(m)]
        for m in messages[first : len(messages) - len(new)]
    ]
    said = [message["content"] for message in new]
    summary = {
        "instructions": messages[0]["content"] if first else None,
        "prompt": said[0] if len(said) == 1 else said,
        "attachments": [file for message in [*messages[:first], *new] for file in attached(message)],
        **settings,
        "tools": {f["name"]: f"{f['description'][:_DESCRIPTION_CHARACTERS]} (#{_digest(f)})" for f in tools},
        "history": earlier and f"{len(earlier)} earlier (#{_digest(earlier)})",
    }
    return {part: value for part, value in summary.items() if value not in (None, [], {})}


def _digest(value: Json) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:8]
