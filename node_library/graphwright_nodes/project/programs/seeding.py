"""Starts a graph from values that the workflow holds, by making them its first checkpoint."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.memory import InMemorySaver

from graphwright_nodes.project.programs.saver import JournalSaver

# Later checkpoints refer to the seed's values by it. The saver's own versions have a random part.
_FIRST_VERSION = f"{1:032}.0"


class SeededSaver(JournalSaver):
    """The seed isn't logged: the visit gives the same one each time.

    With `one_step`, the checkpoint after the seed is dropped. The step's writes are all that count.
    """

    def __init__(
        self, append: Callable[[Any], object], thread: str, visit: str, values: Any, *, one_step: bool
    ) -> None:
        super().__init__(append)
        self._values, self._one_step, self.has_stepped = values, one_step, False
        # Ids are in order of time, and task ids are made from them.
        self._seed_id = str(UUID(f"{0:012}6000a{visit[:15]:0>15}"))
        self.config = {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
        versions: Any = dict.fromkeys(values, _FIRST_VERSION)
        seed: Any = {"id": self._seed_id, "v": 4, "channel_values": values, "channel_versions": versions}
        config: Any = self.config
        metadata: Any = {"source": "input", "step": -1, "parents": {}}
        InMemorySaver.put(self, config, empty_checkpoint() | seed, metadata, versions)

    def get_tuple(self, config: Any) -> Any:
        found = super().get_tuple(config)
        if found and found.checkpoint["id"] == self._seed_id:
            # The very objects, so that a change in place can be seen afterwards.
            found.checkpoint["channel_values"] = dict(self._values)
        return found

    def put(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        if self._one_step and not config["configurable"]["checkpoint_ns"]:
            self.has_stepped = True
            return config
        return super().put(config, checkpoint, metadata, new_versions)

    def first_writes(self) -> list[tuple[str, Any]]:
        """In the order in which LangGraph applies them: by the task's path, and then as they were made."""
        writes = self.writes[self.config["configurable"]["thread_id"], "", self._seed_id]
        in_order = sorted(writes.items(), key=lambda item: (item[1][3], item[0]))
        return [(key, self.serde.loads_typed(value)) for (_, n), (_, key, value, _) in in_order if n >= 0]
