"""In an exported file: which node is running, and in which run. The server has a `Context` for this."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.values import Json


@dataclass
class NodeVisit:
    """The node that is running. `parent` is the visit to the subgraph or map around it."""

    path: str
    run: dict[str, Json]  # The run's id, thread and usage.
    fields: Mapping[str, Field]
    parent: Any
    has_paused: bool = False
    timeout: float | None = None
    last_error: Any = None  # Of the attempt before this one.
    items_at_once: int = 1  # Of all the maps around it.

    def note_pause(self) -> None:
        """After a pause, `max_steps` counts from zero again."""
        self.has_paused = True
        if self.parent:
            self.parent.note_pause()


VISIT: ContextVar[NodeVisit] = ContextVar("VISIT")
