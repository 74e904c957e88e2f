"""The keys of a program's state: what kind each is, how its values are stored, and its reducer."""

from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages, message_chunk_to_message
from langgraph.channels import BinaryOperatorAggregate, LastValue
from langgraph.graph import add_messages
from langgraph.types import Overwrite

from graphwright_nodes.core.marks import TYPE
from graphwright_nodes.core.messages import new_message_id
from graphwright_nodes.project.link import Link, Refusal
from graphwright_nodes.project.programs.loading import changed_since_import, load_program
from graphwright_nodes.project.programs.marking import NotData, marked, revived
from graphwright_nodes.project.programs.messages import MESSAGE_ROLES, is_stored_message, message_of


def has_reducer(channel: Any) -> bool:
    return type(channel) is BinaryOperatorAggregate or type(channel).__name__ == "DeltaChannel"


def is_kept(channel: Any) -> bool:
    """Whether a field can hold it from step to step."""
    return type(channel) is LastValue or has_reducer(channel)


def holds_messages(channel: Any) -> bool:
    reducer = getattr(channel, "operator", None)
    # With a `format`, it is a partial of the function that `add_messages` wraps.
    return (
        reducer is add_messages or getattr(getattr(reducer, "func", None), "__name__", "") == "add_messages"
    )


def stored_value(channel: Any, value: Any) -> Any:
    """Where every item is a message, the usual ones need no mark."""
    if not (holds_messages(channel) and isinstance(value, list)):
        return marked(value)
    return [
        {key: part for key, part in marked(item).items() if key != TYPE}
        if type(item) in MESSAGE_ROLES
        else marked(item)
        for item in value
    ]


def live_value(channel: Any, stored: Any) -> Any:
    value = revived(stored)
    if not holds_messages(channel):
        return value
    items = value if isinstance(value, list) else [value]
    return [message_of(item) if is_stored_message(item) else item for item in items]


def stored_write(channel: Any, write: Any) -> tuple[Any, bool]:
    """The value, and whether it skips the reducer."""
    overwrites = has_reducer(channel) and _is_overwrite(write)
    if overwrites:
        write = (
            write.value if isinstance(write, Overwrite) else write.get("__overwrite__", write.get("value"))
        )
    return stored_value(channel, _with_ids(write) if holds_messages(channel) else write), overwrites


def _is_overwrite(write: Any) -> bool:
    if isinstance(write, dict):
        return list(write) == ["__overwrite__"] or (write.get("type") == "__overwrite__" and "value" in write)
    return isinstance(write, Overwrite)


def _with_ids(write: Any) -> list[BaseMessage]:
    """Caches and saved tests know the ids that we make up, and not those that `add_messages` would."""
    messages = map(
        message_chunk_to_message, convert_to_messages(write if isinstance(write, list) else [write])
    )
    return [m if m.id is not None else m.model_copy(update={"id": new_message_id()}) for m in messages]


async def reduce_key(link: Link, program: str, key: str, old: list[Any], writes: list[Any]) -> Any:
    """`old` is empty if nothing was written yet."""
    channel = (await load_program(program)).builder.channels.get(key)
    if channel is None or not has_reducer(channel):
        raise changed_since_import(f"`{program}` has no reducer for `{key}`.")
    channel = channel.from_checkpoint(live_value(channel, old[0])) if old else channel.copy()
    values = [live_value(channel, write) for write in writes]
    channel.update(list(map(_with_ids, values)) if holds_messages(channel) else values)
    try:
        return stored_value(channel, channel.get())
    except NotData as error:
        raise Refusal("bad-write", f"It gave {error}, which can't be stored.") from None
