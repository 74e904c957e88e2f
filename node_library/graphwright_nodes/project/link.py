"""How a task talks to the server while it runs."""

from pathlib import Path
from typing import Any, Protocol


class Link(Protocol):
    """Both methods are safe from any thread, and the server gets the messages in order."""

    def tell(self, kind: str, data: Any) -> None:
        """Sends JSON, and waits for no answer."""

    def ask(self, kind: str, data: Any) -> Any:
        """Sends JSON, and blocks until the server answers."""


class ChildLink(Link, Protocol):
    # A folder, not yet made, that is deleted when the child ends in any way.
    scratch: Path


class Refusal(Exception):
    """Fails the node with this code and message, and no traceback."""

    def __init__(self, code: str, message: str, type: str = "NodeError") -> None:
        super().__init__(message)
        self.code, self.message, self.type = code, message, type
