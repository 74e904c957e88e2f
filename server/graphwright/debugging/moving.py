"""Moving waiting runs to another published version."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlmodel import col, select

from graphwright.accounts.person import Person
from graphwright.debugging.outlook import Outlooks
from graphwright.debugging.resuming import Resumer, require_callers_names, require_movable
from graphwright.debugging.voiding import asks_otherwise
from graphwright.errors import Conflict, Refusal, not_found
from graphwright.runs.pinning import PinnedDocument
from graphwright.runs.tables import RunRow
from graphwright.runs.views import open_pauses, require_run
from graphwright.runtime import keys
from graphwright.storage.database import Database

MOST_RUNS = 200


class Move(BaseModel):
    run: str
    version: int | None = Field(description="The version that it ran before.")
    waits_at: list[str]
    misfit: str | None = Field(description="Why it stays as it is. Null if it fits.")
    restarted: list[str] = Field(
        description="The approvals that are asked again, and the waits that start again."
    )
    skipped: list[str] = Field(description="New nodes that it has already passed.")


class Moves(BaseModel):
    version: int
    items: list[Move]
    next: str | None


@dataclass(frozen=True)
class Mover:
    database: Database
    resumer: Resumer
    outlooks: Outlooks

    def candidates(self, workflow: str, version: int, cursor: int) -> tuple[list[str], str | None]:
        """A page of the waiting runs of other published versions, and the next cursor."""
        query = select(RunRow.id, RunRow.number).filter_by(workflow=workflow, status="waiting")
        query = query.where(col(RunRow.version) != version, col(RunRow.number) > cursor)
        with self.database.read() as session:
            found = session.exec(query.order_by(col(RunRow.number)).limit(MOST_RUNS + 1)).all()
        page = found[:MOST_RUNS]
        return [id for id, _ in page], str(page[-1][1]) if len(found) > MOST_RUNS else None

    def move(
        self, workflow: str, runs: list[str], pinned: PinnedDocument, version: int, by: Person | None
    ) -> list[Move]:
        """Moves each run that fits. Without `by`, it only looks."""
        own = select(RunRow.id).filter_by(workflow=workflow).where(col(RunRow.id).in_(runs))
        with self.database.read() as session:
            if set(runs) - set(session.exec(own)):
                raise not_found("run of this workflow")
        return [self._move(id, pinned, version, by) for id in dict.fromkeys(runs)]

    def _move(self, run_id: str, pinned: PinnedDocument, version: int, by: Person | None) -> Move:
        move = Move(run=run_id, version=None, waits_at=[], misfit=None, restarted=[], skipped=[])
        try:
            with self.database.read() as session:
                run, pauses = require_run(session, run_id), open_pauses(session, run_id)
                move.version, move.waits_at = run.version, _paths(pause.node for pause in pauses)
                require_movable(run, version)
                mending = self.resumer.mending(session, run, pinned)
                require_callers_names(run, mending)
                mending.apply({}, is_new_document=True)
            if approval := next((each.node for each in mending.skipped if each.is_approval), None):
                raise Conflict(
                    "skips-approval", f"It has already passed the place of the new approval `{approval}`."
                )
            calls, rehearsal = self.outlooks.rehearse(run, mending, pinned)
            if calls:
                raise Conflict(
                    "repeats-call", f"It might repeat a call of `{keys.visit_path(calls[0].visit)}`."
                )
            left = (*map(keys.inside, mending.handed_over), *(f"{scope}/" for scope in rehearsal.replaced))
            move.skipped = [each.node for each in mending.skipped]
            move.restarted = _paths(
                pause.node
                for pause in pauses
                if pause.key.startswith(left) or (pause.kind == "approval" and asks_otherwise(mending, pause))
            )
            if by:
                self.resumer.move(run_id, pinned, version, by=by, at=run.last_seq)
        except Refusal as refusal:
            move.misfit = refusal.message
        return move


def _paths(nodes: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(keys.without_indexes, nodes)))
