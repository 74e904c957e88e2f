"""In an exported file: which node is running, and in which run. The server has a `Context` for this."""

import time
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
    paused_until: float = 0
    timeout: float | None = None
    last_error: Any = None  # Of the attempt before this one.
    items_at_once: int = 1  # Of all the maps around it.

    def note_pause(self, seconds: float = 0) -> None:
        """After a pause, `max_steps` and timeouts count from zero again."""
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)
        if self.parent:
            self.parent.note_pause(seconds)


VISIT: ContextVar[NodeVisit] = ContextVar("VISIT")
