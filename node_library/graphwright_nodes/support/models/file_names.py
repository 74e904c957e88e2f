"""The files that a node gives a model, and what the model calls them."""

from collections.abc import Sequence
from itertools import takewhile

from graphwright_nodes.core.files import File, file_list
from graphwright_nodes.core.values import Json
from graphwright_nodes.support.models.history import attached


def short_name(file: File) -> str:
    """It tells two files of one name apart, and stays the same however the history is trimmed."""
    return f"{file['name']}#{file['id'][:6]}"


def with_attachments(messages: Sequence[Json], given: Json) -> list[Json]:
    """The files go on the last message if that is the user's, and else on a new one."""
    if not (files := file_list(given, "attachments")):
        return list(messages)
    if not (messages and messages[-1].get("role") == "user"):
        messages = [*messages, {"role": "user", "content": ""}]
    own = attached(messages[-1])
    return [*messages[:-1], {**messages[-1], "attachments": own + [f for f in files if f not in own]}]


def newest_files(messages: Sequence[Json]) -> list[File]:
    """Those that no model has answered yet."""
    unanswered = takewhile(lambda message: message["role"] != "assistant", reversed(messages))
    return [file for message in unanswered for file in attached(message)]
