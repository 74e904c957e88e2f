"""Resuming a stopped run, and moving one that waits to another version."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from sqlmodel import Session, select

from graphwright.accounts.person import Person
from graphwright.debugging import storing
from graphwright.debugging.changes import Changes, starters, version_of
from graphwright.debugging.mending import Mending
from graphwright.debugging.stand import Stand
from graphwright.debugging.voiding import void_approvals
from graphwright.errors import Conflict, bad_input
from graphwright.files.references import hold
from graphwright.runs import checkpoints, status
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import RunResumed
from graphwright.runs.handovers import void_those_of_the_barred
from graphwright.runs.hold import release_run, require_may_rerun, require_run_released
from graphwright.runs.inputs import check_breakpoints
from graphwright.runs.locking import lock_run
from graphwright.runs.memory import load_memos
from graphwright.runs.past import frame_of, read_past
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.tables import TEAM, PauseRow, RunRow
from graphwright.runs.threads import lock_thread, newest_on_thread, thread_of
from graphwright.runs.views import current_values, open_pauses, require_run
from graphwright.runtime import keys
from graphwright.runtime.frame import opening_frame, opening_values
from graphwright.runtime.ledger import Link, MemoTable
from graphwright.sandbox import Sandbox
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit import NodeError

Mended = TypeVar("Mended")

_MENDING_ATTEMPTS = 3


def require_resumable(session: Session, run: RunRow) -> None:
    if run.in_line:
        raise Conflict("not-resumable", "This run never started on its thread, so it can't be resumed.")
    newest = newest_on_thread(session, thread_of(run))
    if newest and newest.id != run.id:
        message = "A newer run has used this thread. Fork this one instead."
        raise Conflict("superseded", message, run=newest.id)
    if run.status not in ("paused", "failed", "cancelled"):
        message = f"Only a paused, failed or cancelled run can be resumed. This one's status is {run.status}."
        raise Conflict("not-resumable", message)


def require_movable(run: RunRow, version: int) -> None:
    require_run_released(run)
    if run.status != "waiting":
        raise Conflict("not-movable", f"Only a waiting run can be moved. This one's status is {run.status}.")
    if run.version == version:
        raise Conflict("not-movable", "It already runs this version.")


def require_callers_names(run: RunRow, mending: Mending) -> None:
    """What a caller may see of its run is decided by the names that the run began with."""
    names = mending.renaming.fields(mending.before.plan.fields)
    if run.thread_owner != TEAM and any(now not in (old, None) for old, now in names.items()):
        message = "A field was renamed after a caller started this run. Let it go on as it was, or fork it."
        raise Conflict("not-resumable", message)


def _start_again(session: Session, run: RunRow, mending: Mending) -> None:
    """After a failure or a cancel, interrupted visits start again, and a passed deadline is set anew."""
    before, after = mending.before, mending.after
    for scope in before.frames:
        for step, node in map(keys.split_visit, before.interrupted(scope)):
            after.memos.remember(step, node + keys.STARTED, False)
    expired = session.exec(select(PauseRow).filter_by(run=run.id, status="expired")).all()
    for (path, visit), count in Counter((pause.node, pause.request["visit"]) for pause in expired).items():
        scope = keys.parent_scope(visit)
        graph, waiting = after.graph_of(scope), after.graphs.node(scope, path)
        if graph and waiting and "expired" in waiting.ports and not graph.targets(waiting.id, "expired"):
            after.memos.remember(keys.split_visit(visit)[0], waiting.id + keys.EXPIRIES, count)
    if run.error and "field" in run.error:
        _follow_refused_step(after, run.error["node"] or "")


def _follow_refused_step(stand: Stand, failed: str) -> None:
    """A step whose writes couldn't be merged runs again under the next number, and keeps its calls."""
    for scope in (each for each in stand.unfinished() if keys.scope_path(each) == failed.rpartition("/")[0]):
        ledger, visits = stand.ledger(scope), stand.past.visits[scope]
        begun = {*stand.interrupted(scope), *stand.results(scope)}
        for place in stand.places(scope):
            frame = stand.seen_at(place)
            if place != scope and failed.rpartition("/")[2] not in frame.next:
                continue
            refused = {node: keys.visit_key(scope, frame.step - 1, node) for node in frame.next}
            is_new = begun.isdisjoint(keys.visit_key(scope, frame.step, node) for node in frame.pending)
            if is_new and all(key in visits for key in refused.values()):
                for node, key in refused.items():
                    ledger.hand_over(node, Link("refused", ledger.lineage(key)), {})


def _stops(session: Session, run: RunRow, stand: Stand) -> set[str]:
    """The open visits that failed or that a breakpoint holds, with those around them."""
    held = [pause.key for pause in open_pauses(session, run.id) if pause.kind == "breakpoint"]
    failed = f"{(run.error or {}).get('node')}/"
    return {
        visit
        for scope, frame in stand.frames.items()
        for visit in (stand.open_visits(scope) if frame.branches else ())
        if failed.startswith(tuple(keys.visit_path(visit) + end for end in "/[."))
        or any(key.startswith(keys.inside(visit)) for key in held)
    }


def _lets_go(breakpoint: str, place: str) -> bool:
    """`place` is a scope, or a visit on one of its branches."""
    if keys.is_visit(place):
        return keys.inside(place).startswith(keys.held_by(breakpoint))
    return keys.parent_scope(breakpoint) == place


class Resumer:
    def __init__(self, database: Database, documents: PinnedDocuments, sandbox: Sandbox) -> None:
        self._database, self._documents, self._sandbox = database, documents, sandbox

    def resume(
        self, run_id: str, changes: Changes, *, by: Person, scope: str, step: bool, alone: bool
    ) -> None:
        """With `alone`, only the breakpoint in `scope` lets go. That may be a visit on one branch."""
        seen = self._database.fetch(require_run, run_id)
        pinned = changes.document_for(seen, self._documents)
        check_breakpoints(pinned.plan, changes.pause_before or [])
        is_plain = not (changes.values or changes.edits or changes.latest or step)

        def mend(session: Session, run: RunRow) -> Mending | None:
            require_may_rerun(session, run, by)
            if run.on_hold and run.status != "paused" and is_plain:
                return None  # It only needs releasing.
            require_resumable(session, run)
            mending = self.mending(session, run, pinned)
            require_callers_names(run, mending)
            mending.apply(changes.by_scope(scope), is_new_document=pinned.hash != run.document)
            if not changes.skip_approvals:
                mending.refuse_skipped_approvals()
            return mending

        with self._mended(seen, mend) as (transaction, run, mending):
            if run.on_hold:
                release_run(transaction, run)
            if mending is None:
                return
            lock_thread(transaction, thread_of(run))
            require_resumable(transaction, run)
            for pause in open_pauses(transaction, run_id):
                if pause.kind == "breakpoint" and (not alone or _lets_go(pause.key, scope)):
                    pause.status, pause.answer = "answered", {}
            hold(transaction, run_id, [changes.values, changes.edits])
            run.started_by, run.stepping = starters(run, by.id), step
            self._go_on(transaction, run, mending, pinned, version_of(run, pinned), by)
            for pause in open_pauses(transaction, run_id):
                void_those_of_the_barred(transaction, run, pause)
            if changes.pause_before is not None:
                run.pause_before = changes.pause_before

    def move(self, run_id: str, pinned: PinnedDocument, version: int, *, by: Person, at: int) -> None:
        """`at` is the run's last event when it was found to fit."""

        def mend(session: Session, run: RunRow) -> Mending:
            require_movable(run, version)
            if run.last_seq != at:
                raise Conflict("not-movable", "The run went on meanwhile. Try again.")
            mending = self.mending(session, run, pinned)
            mending.apply({}, is_new_document=True)
            return mending

        with self._mended(self._database.fetch(require_run, run_id), mend) as (transaction, run, mending):
            self._go_on(transaction, run, mending, pinned, version, by)

    @contextmanager
    def _mended(
        self, seen: RunRow, mend: Callable[[Session, RunRow], Mended]
    ) -> Iterator[tuple[Transaction, RunRow, Mended]]:
        """Mends from a snapshot, which is slow, and then locks the run. If it has changed, starts again."""
        for _ in range(_MENDING_ATTEMPTS):
            with self._database.read() as session:
                before = require_run(session, seen.id)
                mended = mend(session, before)
                with self._database.write() as transaction:
                    run = lock_run(transaction, seen.id)
                    if (run.last_seq, run.document) == (before.last_seq, seen.document):
                        yield transaction, run, mended
                        return
        raise Conflict("not-resumable", "The run went on meanwhile. Try again.")

    def mending(self, session: Session, run: RunRow, pinned: PinnedDocument) -> Mending:
        mending = Mending(run, self._stand(session, run), pinned.plan)
        mending.stopped_at = _stops(session, run, mending.before)
        if run.finished_at:
            _start_again(session, run, mending)
        return mending

    def _go_on(
        self,
        transaction: Transaction,
        run: RunRow,
        mending: Mending,
        pinned: PinnedDocument,
        version: int | None,
        by: Person,
    ) -> None:
        is_moved = (pinned.hash, version) != (run.document, run.version)
        if is_moved:
            storing.move_to(transaction, run, mending, pinned, version)
            renamed = map(mending.renaming.node, run.pause_before)
            run.pause_before = [path for path in renamed if pinned.plan.find(path)]
        storing.store(transaction, run, mending, mending.before.memos)
        if mending.edits or is_moved:
            void_approvals(transaction, run, mending, by.name)
        left = tuple(map(keys.inside, mending.handed_over))
        if closed := [pause for pause in open_pauses(transaction, run.id) if pause.key.startswith(left)]:
            status.close_pauses(transaction, run, closed, "closed")
        status.enqueue(transaction, run, RunResumed())

    def _stand(self, session: Session, run: RunRow) -> Stand:
        plan, scopes = self._documents.get(run.document).plan, checkpoints.scopes(session, run.id)
        memos = MemoTable(load_memos(session, run.id))
        stand = Stand(plan, {}, memos, partial(read_past, session, run.id, plan), self._sandbox.reduce)
        if keys.TOP in scopes:
            editions = Editions(session, run.id, plan)
            stand.frames[keys.TOP], stand.bases[keys.TOP] = frame_of(session, run.id, editions, keys.TOP)
            stand.load_inner_frames(session, run.id, scopes)
            return stand
        earlier = current_values(session, run) if run.follows else None  # It stopped before its first step.
        try:
            values = opening_values(plan.fields, run.input, earlier, self._sandbox.reduce)
        except NodeError as error:
            raise bad_input(f"This run's input can't be used: {error.message} Start a new run.") from None
        stand.frames[keys.TOP] = opening_frame(plan, values)
        return stand
