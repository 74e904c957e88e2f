"""How a node fails."""

import dataclasses
from dataclasses import KW_ONLY, dataclass
from typing import Any


class TooLarge(ValueError):
    """Something is past a stated limit, which the message names."""


class NotExportable(Exception):
    """A workflow can't be written as Python. The message says why, and what to do."""


@dataclass(eq=False)
class NodeError(Exception):
    """A failure that a workflow can see, retry and route on."""

    code: str
    message: str
    _: KW_ONLY
    type: str = "NodeError"
    status: int | None = None
    transient: bool = False  # Trying again may help.
    retry_after: float | None = None  # The seconds that a service asked us to wait.
    node: str | None = None
    fatal: bool = False  # No retry and no error port may take it.
    about: dict[str, Any] = dataclasses.field(default_factory=dict)

    def __str__(self) -> str:
        return self.message

    def as_value(self) -> dict[str, Any]:
        """The `error` that expressions see."""
        keys = ("code", "type", "message", "node", "status")
        value = {key: getattr(self, key) for key in keys}
        return value | {key: self.about[key] for key in self.about.keys() & {"diagnostics"}}
