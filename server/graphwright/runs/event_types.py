"""The events of a whole run, and of its approvals and waits. `runtime/events.py` has those of its nodes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from graphwright.runs.approval_view import Approval, ApprovalStatus, GivenAnswer, Handover
from graphwright.runtime.events import ErrorValue, EventData, NodeEvent


@dataclass(frozen=True)
class RunQueued(EventData):
    """The run waits for an earlier run of its thread. `run.started` follows later."""

    type = "run.queued"


@dataclass(frozen=True)
class RunStarted(EventData):
    """The run was given its first job."""

    type = "run.started"


@dataclass(frozen=True)
class RunResumed(EventData):
    """The run continues. `recovered` is true after a crash, a shutdown or a restore."""

    type = "run.resumed"
    recovered: bool | None = None


@dataclass(frozen=True)
class RunMoved(EventData):
    """The run goes on with another document: the published `version`, or with null the draft.

    `skipped` has the new nodes that it had already passed. `renames` is that of the document that it left.
    """

    type = "run.moved"
    version: int | None
    skipped: list[str]
    renames: list[dict[str, str]]


@dataclass(frozen=True)
class RunWaiting(EventData):
    """The run waits for a person, a time or an event."""

    type = "run.waiting"


@dataclass(frozen=True)
class RunPaused(EventData):
    """The run stopped at a breakpoint."""

    type = "run.paused"


@dataclass(frozen=True)
class RunReleased(EventData):
    """An admin ended the hold on this restored run."""

    type = "run.released"


@dataclass(frozen=True)
class RunSignalled(EventData):
    """An event was posted to the run."""

    type = "run.signalled"
    name: str


@dataclass(frozen=True)
class RunSucceeded(EventData):
    """The run ended, and its output is final."""

    type = "run.succeeded"


@dataclass(frozen=True)
class RunCancelled(EventData):
    """The run was cancelled."""

    type = "run.cancelled"


@dataclass(frozen=True)
class RunFailed(EventData):
    """The run ended with an error."""

    type = "run.failed"
    error: ErrorValue


@dataclass(frozen=True)
class StateEdited(EventData):
    """A resume or a fork set these values, in the graph `scope`."""

    type = "state.edited"
    values: dict[str, Any]
    scope: str


@dataclass(frozen=True)
class NodeWaiting(NodeEvent):
    """A node waits for an event, until a time, or both."""

    type = "node.waiting"
    event: str | None
    until: datetime | None


@dataclass(frozen=True)
class ApprovalRequested(NodeEvent):
    """A node asks for an approval. The data is that approval."""

    type = "approval.requested"
    more_shape = Approval
    more: dict[str, Any]


@dataclass(frozen=True)
class ApprovalVoted(NodeEvent):
    """One person answered, and more people are needed."""

    type = "approval.voted"
    more_shape = GivenAnswer
    id: str
    more: dict[str, Any]


@dataclass(frozen=True)
class ApprovalHandedOver(NodeEvent):
    """One person's vote went to another."""

    type = "approval.handed_over"
    more_shape = Handover
    id: str
    more: dict[str, Any]


@dataclass(frozen=True)
class ApprovalAnswered(NodeEvent):
    """The approval was decided."""

    type = "approval.answered"
    more_shape = GivenAnswer
    id: str
    more: dict[str, Any]


@dataclass(frozen=True)
class ApprovalClosed(NodeEvent):
    """The approval expired, its run ended first, or an edit changed what it asks."""

    type = "approval.closed"
    id: str
    status: ApprovalStatus
