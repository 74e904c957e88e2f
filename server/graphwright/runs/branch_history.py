"""Where a run's independent branches stood over time. Its events alone don't say that."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from sqlmodel import Session, col, select

from graphwright.runs.checkpoints import CheckpointReader, load
from graphwright.runs.tables import CheckpointRow
from graphwright.runtime.frame import Frame
from graphwright_nodes.core.branches import history_of
from graphwright_nodes.kit import Json


@dataclass(frozen=True)
class Position:
    """A scope's checkpoint, which came after the event `seq`. Its frame has no values."""

    checkpoint: str
    seq: int
    scope: str
    frame: Frame
    # The field and the node of each write that isn't yet handed on. A subgraph's log names no node.
    writers: set[tuple[str, str]]


def _position(id: str, seq: int, scope: str, stored: dict[str, Json]) -> Position:
    kept = {key: stored[key] for key in ("step", "next", "arrivals", "branches") if key in stored}
    writers = {(w[0], w[3]) for part in stored.get("parts", {}).values() for w in part["writes"]}
    writers |= {(write[0], "") for write in stored.get("log") or ()}
    return Position(id, seq, scope, Frame({}, **deepcopy(kept)), writers)


def positions(session: Session, run: str) -> Iterator[Position]:
    """In the order in which they were saved."""
    query = select(CheckpointRow.id, CheckpointRow.seq, CheckpointRow.scope).filter_by(run=run)
    reader = CheckpointReader(session)
    for id, seq, scope in session.exec(
        query.order_by(col(CheckpointRow.seq), col(CheckpointRow.number))
    ).all():
        yield _position(id, seq, scope, reader.frame(scope, id))


def replaced_value(session: Session, position: Position, branch: str | None, name: str) -> Json:
    """What a `replace` field holds there for one branch, or else for all that they start from."""
    checkpoint = load(session, position.checkpoint)
    assert checkpoint
    frame = Frame(**checkpoint.data)
    parts = history_of(frame.parts, [frame.branches[branch]["part"]] if branch else [])
    written = [write[1] for id in parts for write in frame.parts[id]["writes"] if write[0] == name]
    return written[-1] if written else frame.values.get(name)
