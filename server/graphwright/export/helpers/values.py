"""Values on their way between users' Python, LangChain and the state."""

import json
from collections import deque
from collections.abc import Callable, Iterator, MappingView
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_openai_messages
from langgraph.errors import GraphBubbleUp

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.messages import MessagesField
from graphwright_nodes.core.visit import VISIT


def as_json(value: Any) -> Any:
    """A copy, with tuples, ranges and the like as lists, and with text for keys."""

    def listed(other: Any) -> list[Any]:
        # A file is an iterator too, but only over the lines after its position.
        if isinstance(other, range | deque | MappingView | Iterator) and not hasattr(other, "read"):
            return list(other)  # type: ignore[arg-type]
        message = f"Values are JSON, and a {type(other).__name__} is not."
        raise NodeError("bad-write", message, type="TypeError")

    return json.loads(json.dumps(value, default=listed))


@contextmanager
def failing_as(code: str, node: str | None = None) -> Iterator[None]:
    """Turn any exception into a NodeError with this code."""
    try:
        yield
    except GraphBubbleUp:  # An interrupt is not a failure.
        raise
    except NodeError as error:
        error.node = error.node or node
        raise
    except (Exception, SystemExit) as error:
        kind = type(error).__name__
        raise NodeError(code, f"{kind}: {error}", type=kind, node=node) from error


def run_code(function: Callable[..., Any], state: Any, params: Any = ()) -> Any:
    with failing_as("code-error"):
        return as_json(function(deepcopy(state), **dict(params)))


class AttrDict(dict[str, Any]):
    """A dict whose keys are attributes too, as in `message.content`."""

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self else object.__getattribute__(self, name)


def run_info() -> AttrDict:
    run = VISIT.get().run
    return AttrDict({key: run.get(key) for key in ("id", "thread", "starter", "starter_email")})


def plain_messages(value: Any) -> Any:
    def plain(item: Any) -> Any:
        if isinstance(item, BaseMessage | tuple):
            return convert_to_openai_messages([item], include_id=True)[0]
        return item

    return list(map(plain, value)) if isinstance(value, list) else plain(value)


class ChatField(MessagesField):
    """Also takes LangChain's messages and ("user", "text") pairs."""

    def accept(self, value: Any, *, whole: bool = False) -> Any:
        return self.shown(super().accept(plain_messages(value), whole=whole))

    def accept_input(self, value: Any, *, whole: bool) -> Any:
        messages = self.accept(value, whole=whole)
        for attached in (message.get("attachments") or [] for message in messages or ()):
            if str in map(type, attached if isinstance(attached, list) else [attached]):
                raise self.error("can't take paths. Export it again with a field of type `files`")
        return messages

    def shown(self, messages: Any) -> Any:
        return messages and list(map(AttrDict, messages))
