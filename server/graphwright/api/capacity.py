"""Limits the sockets, event streams and requests that wait, because each may stay open for long."""

import threading
from collections import Counter
from dataclasses import dataclass

from flask import g, request

from graphwright.errors import Unavailable

PLACE = "graphwright.place"
PLAIN, WAITING, STREAMING = "plain requests", "requests that wait", "sockets and event streams"
_SPARE_THREADS = 100


class Capacity:
    def __init__(self, cap: int) -> None:
        self.cap, self._closed = cap, False
        self.threads = 2 * cap + _SPARE_THREADS
        self._taken: Counter[str] = Counter()
        self._changed = threading.Condition()

    def require_room(self, kind: str, *, is_caller: bool = False) -> None:
        """API keys and webhooks leave a tenth of the places to people."""
        if self._closed:
            raise Unavailable("stopping", "This server is stopping. Nothing was changed, so try again.")
        if kind != PLAIN and self._taken[kind] >= self.cap - (self.cap // 10 if is_caller else 0):
            message = f"This server has its limit of {self.cap} {kind} (GRAPHWRIGHT_MAX_SOCKETS)."
            raise Unavailable("too-many-connections", f"{message} Try again shortly.")

    def enter(self, kind: str = PLAIN, *, is_caller: bool = False) -> "Place":
        with self._changed:
            self.require_room(kind, is_caller=is_caller)
            self._taken[kind] += 1
        return Place(self, kind)

    def leave(self, kind: str) -> None:
        with self._changed:
            self._taken[kind] -= 1
            self._changed.notify_all()

    def close(self, seconds: float) -> None:
        """Refuses new requests and waits for open ones, except streams: their clients reconnect."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not (self._taken[PLAIN] or self._taken[WAITING]), seconds)


@dataclass
class Place:
    capacity: Capacity
    kind: str

    def __enter__(self) -> "Place":
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()

    def leave(self) -> None:
        self.capacity.leave(self.kind)

    def change_to(self, kind: str, *, is_caller: bool) -> None:
        if kind != self.kind:
            self.capacity.enter(kind, is_caller=is_caller)
            self.leave()
            self.kind = kind


def admit(kind: str) -> None:
    """Counts this request as one of that kind. It may refuse, so call it before changing data."""
    place: Place = request.environ[PLACE]
    place.change_to(kind, is_caller="caller" in g)


def admit_if_waiting() -> None:
    """Runs after the sender is known, so that a stranger takes no place."""
    if request.args.get("wait", 0.0, float) > 0 and ("person" in g or "caller" in g):
        admit(WAITING)
