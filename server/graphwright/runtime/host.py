"""What a running graph needs from whoever runs it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from graphwright.runtime.citations import Citations
from graphwright.runtime.past import Past
from graphwright.runtime.side_by_side import Wakes
from graphwright_nodes.core.budget import Usage
from graphwright_nodes.kit import Deciders, Json
from graphwright_nodes.kit.services import Services

PauseKind = Literal["approval", "wait", "breakpoint", "timeout"]


class HostError(Exception):
    """The run can't be recorded. It is no fault of a node, so no policy or error port sees it."""


class Draining(HostError):
    """The process is stopping, and the run is between two steps."""


@dataclass(frozen=True)
class Call:
    """Something that a visit gets from outside the run. `key` tells it from the visit's other calls."""

    visit: str
    key: str
    kind: str
    request: dict[str, Json]
    idempotency_key: str | None = None
    # A hash of what `request` leaves out because it may be secret.
    hidden: str | None = None
    # The id of the call from before a resume that this one sends again, or whose reply it keeps.
    same_as: str | None = None

    def with_result(self, result: dict[str, Json] | None) -> dict[str, Json]:
        known = {name: value for name, value in vars(self).items() if value is not None and name != "visit"}
        return {**known, "result": result}


@dataclass(frozen=True)
class Pause:
    """Something that a run waits for. `key` is the same each time that its step comes to it."""

    key: str
    kind: PauseKind
    node: str
    request: dict[str, Json]
    seconds: float | None = None
    # What its end is recorded as.
    call: Call | None = None
    # For a breakpoint: the path of each node that it stops before, and the data of its `node.paused`.
    paused_nodes: Sequence[tuple[str, dict[str, Json]]] = ()


@dataclass(frozen=True)
class Resolution:
    """How a pause ended: `answer` is None if its time ran out."""

    answer: Json


@dataclass(frozen=True)
class Edit:
    """The values that people changed in one answer."""

    pause: str
    visit: str
    values: dict[str, Json]


# The `name` and `email` of the account that started a run, as they were then.
Starter = dict[str, str | None]


def run_facts(id: str, thread: str, starter: Starter | None) -> dict[str, Json]:
    """What an expression sees as `_run`."""
    person = starter or {}
    return {"id": id, "thread": thread, "starter": person.get("name"), "starter_email": person.get("email")}


class Host(Protocol):
    """Whatever is emitted or remembered without an await in between is stored together or not at all."""

    run_id: str
    thread: str
    workflow: str
    starter: Starter | None
    # Without accounts, whoever is there answers.
    has_accounts: bool
    # Rises with each pass.
    generation: int
    # Whether the run pauses before every step.
    is_stepping: bool
    # Whether it is stepping, or has a breakpoint anywhere.
    has_breakpoints: bool
    # What the run has spent so far.
    usage: Usage
    services: Services
    # The edits that can reach the steps which this pass has come to. A graph's are in order, oldest first.
    edits: Sequence[Edit]
    wakes: Wakes

    @property
    def is_draining(self) -> bool:
        """Whether the process is stopping, so that no further step should start."""

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None: ...

    def replayed(self, call: Call) -> Resolution | None:
        """In a test's replay, the call's recorded reply; or it raises the recorded error."""

    def record_call(self, call: Call, result: dict[str, Json] | None) -> None:
        """`result` has the call's `reply` or `error`, and is None if it was cut short."""

    def spend(self, usage: Usage) -> None: ...

    async def citations(self, state: Mapping[str, Json]) -> Citations:
        """The same object for the whole pass. `state` may hold numbered passages from earlier runs."""

    async def flush(self) -> None:
        """Returns once everything so far is on disk."""

    async def load_frame(self, scope: str) -> dict[str, Json] | None: ...

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        """It is stored with whatever follows it. A scope's first frame may be much like that of `like`."""

    def release(self, scope: str) -> None:
        """This pass is done with the scope."""

    def recall(self, step: str, key: str) -> Json:
        """What was remembered, or None."""

    def memos(self, step: str) -> Mapping[str, Json]: ...

    def remember(self, step: str, key: str, value: Json) -> None: ...

    def forget(self, step: str) -> None: ...

    def woken_items(self, visit: str) -> Collection[int] | None:
        """The only items of this map that may have anything to do in this pass. None if any may."""

    async def load_items(self, step: str) -> None:
        """Call it before recalling an item's result, unless `woken_items` has named that item."""

    async def find_assignees(self, named: list[str], deciders: Deciders) -> list[str]:
        """The names, with each address replaced by its account's. Raises if they can never decide."""

    def pause(self, pause: Pause) -> Resolution | None:
        """How the pause ended, or None while it is open. Opens it the first time."""

    def end_of(self, pause: str) -> Resolution | None:
        """How a pause ended, if it has. This opens none."""

    async def past(self) -> Past:
        """What the run did before this pass. The same object for the whole pass."""

    def is_open(self, pause: str) -> bool: ...

    def close_pauses(self, prefix: str) -> None: ...

    async def waits_for_person(self, prefix: str) -> bool:
        """Whether an approval or a breakpoint whose key starts like this is open."""

    def breaks_at(self, path: str) -> bool: ...

    async def cache_stamp(self, connections: Sequence[str], bases: Sequence[str]) -> str:
        """Changes with whatever can change an answer of these connections and knowledge bases."""

    async def cached(self, key: str) -> Json: ...

    def cache(self, key: str, value: Json, seconds: float) -> None: ...
