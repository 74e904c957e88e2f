"""What a run did before it was resumed, with the names that its nodes and fields have now."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright.runtime.frame import Frame, Result
from graphwright_nodes.core.messages import without_made_up_ids
from graphwright_nodes.kit import Json

if TYPE_CHECKING:
    from graphwright.runtime.host import Call

# A service that answers with any other 4xx status has not acted on the request.
_UNSURE_STATUSES = (408, 409, 429)


def sameness(value: Json) -> str:
    """Equal for values that differ only in the order of their keys, or in generated message ids."""
    return digest(json.dumps(without_made_up_ids(value, []), sort_keys=True))


@dataclass(frozen=True)
class PastCall:
    """A call as it was last recorded. It keeps its `id` when a later visit repeats or keeps it."""

    id: str
    visit: str
    generation: int
    key: str
    kind: str
    request: dict[str, Json]
    # With `reply` or `error`; None if the call was cut short.
    result: dict[str, Json] | None
    idempotency_key: str | None
    hidden: str | None

    def asks_the_same(self, call: "Call") -> bool:
        """A call that the first release recorded has no `hidden`."""
        return (self.kind, self.request) == (call.kind, call.request) and self.hidden in (None, call.hidden)

    @property
    def is_done(self) -> bool:
        return self.result is not None and "reply" in self.result

    @property
    def was_refused(self) -> bool:
        status = (self.result or {}).get("error", {}).get("status") or 0
        return 400 <= status < 500 and status not in _UNSURE_STATUSES


@dataclass(frozen=True)
class PastVisit:
    key: str
    node: str
    result: Result | None
    # The seqs of the events that first started it, and that finished it.
    started_at: int
    finished_at: int | None = None


async def _no_frame(scope: str, before: int | None = None, *, first: bool = False) -> Frame:
    raise LookupError(scope)


@dataclass
class Past:
    # A scope's first frame, its last, or its last before an event.
    frame: Callable[..., Awaitable[Frame]] = _no_frame
    # By scope, in the order in which they started. Those that only kept another's result are apart.
    visits: dict[str, dict[str, PastVisit]] = field(default_factory=lambda: defaultdict(dict))
    kept: dict[str, dict[str, PastVisit]] = field(default_factory=lambda: defaultdict(dict))
    # By visit, the scopes of its inner runs.
    inner_scopes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The calls that change the outside world, by id, and their ids by visit.
    calls: dict[str, PastCall] = field(default_factory=dict)
    call_ids: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    # What the clock gave, by visit and by the call's key.
    moments: dict[tuple[str, str], Json] = field(default_factory=dict)
    # The scopes whose values a person has changed.
    edited: set[str] = field(default_factory=set)
    # The seqs of the events that changed values or the document.
    changed_at: list[int] = field(default_factory=list)

    def add_call(self, call: PastCall) -> None:
        self.calls[call.id] = call
        self.call_ids[call.visit][call.id] = None

    def calls_of(self, visits: Iterable[str]) -> list[PastCall]:
        return [self.calls[id] for visit in visits for id in self.call_ids.get(visit, ())]

    def calls_within(self, visit: str, but: Callable[[str], object] = lambda scope: False) -> list[PastCall]:
        """Those of the visit, and of its inner runs at any depth. `but` picks inner runs to leave out."""
        scopes = (scope for scope in self.inner_scopes[visit] if not but(scope))
        inner = (call for scope in scopes for key in self.visits[scope] for call in self.calls_within(key))
        return [*self.calls_of([visit]), *inner]
