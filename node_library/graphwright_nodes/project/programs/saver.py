"""A checkpointer whose writes go into the run's journal, so that the run's lease fences them.

Each write is an entry in the visit's log. Another process gets the same checkpoints by playing the log again.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from graphwright_nodes.project.programs.marking import NotData, marked, revived

_PLACE = ("thread_id", "checkpoint_ns", "checkpoint_id")


class MarkingSerializer(JsonPlusSerializer):
    """It keeps a tuple a tuple. LangGraph's own form serves for what has no mark, such as a NumPy array."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        try:
            return "marked", json.dumps(marked(obj)).encode()
        except NotData as refusal:
            try:
                return super().dumps_typed(obj)
            except TypeError:
                raise refusal from None

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return revived(json.loads(data[1])) if data[0] == "marked" else super().loads_typed(data)


class JournalSaver(InMemorySaver):
    """`append` returns once the entry is on disk."""

    def __init__(self, append: Callable[[Any], object]) -> None:
        super().__init__(serde=MarkingSerializer())
        self._append, self._in_order = append, Lock()

    def play(self, log: Iterable[Any]) -> None:
        for method, place, *parts in log:
            if method == "put":
                checkpoint, metadata, versions, values = *map(self._unpacked, parts[:3]), parts[3]
                checkpoint["channel_values"] = {key: self._unpacked(value) for key, value in values.items()}
                super().put({"configurable": place}, checkpoint, metadata, versions)
            elif method == "put_writes":
                writes = [(key, self._unpacked(value)) for key, value in parts[0]]
                super().put_writes({"configurable": place}, writes, *parts[1:])
            elif method == "delete_thread":
                super().delete_thread(place["thread_id"])

    def put(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        values = checkpoint["channel_values"]
        changed = {key: self._packed(values[key]) for key in new_versions if key in values}
        parts = map(self._packed, ({**checkpoint, "channel_values": {}}, metadata, new_versions))
        with self._in_order:
            self._append(["put", _place_of(config), *parts, changed])
            return super().put(config, checkpoint, metadata, new_versions)

    def put_writes(self, config: Any, writes: Sequence[Any], task_id: str, task_path: str = "") -> None:
        packed = [[key, self._packed(value)] for key, value in writes]
        with self._in_order:
            self._append(["put_writes", _place_of(config), packed, task_id, task_path])
            super().put_writes(config, writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        with self._in_order:
            self._append(["delete_thread", {"thread_id": thread_id}])
            super().delete_thread(thread_id)

    def _packed(self, value: Any) -> list[str]:
        form, data = self.serde.dumps_typed(value)
        return [form, base64.b64encode(zlib.compress(data, 1)).decode()]

    def _unpacked(self, packed: list[str]) -> Any:
        return self.serde.loads_typed((packed[0], zlib.decompress(base64.b64decode(packed[1]))))


def _place_of(config: Any) -> dict[str, Any]:
    return {key: config["configurable"][key] for key in _PLACE if key in config["configurable"]}
