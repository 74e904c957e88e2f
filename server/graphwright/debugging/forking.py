"""Starting a new run from an earlier step of another."""

from dataclasses import replace
from functools import partial

from sqlmodel import Session

from graphwright.accounts.person import Person
from graphwright.debugging import storing
from graphwright.debugging.changes import Changes, starters, version_of
from graphwright.debugging.history import require_start
from graphwright.debugging.inheritance import Inheritance
from graphwright.debugging.mending import Mending
from graphwright.debugging.stand import Stand
from graphwright.files.references import copy_holds, hold
from graphwright.language.behaviour import behaviour_of_node
from graphwright.language.renames import Renaming
from graphwright.runs import status
from graphwright.runs.editions import Editions
from graphwright.runs.event_types import RunStarted
from graphwright.runs.hold import require_may_rerun
from graphwright.runs.inputs import check_breakpoints
from graphwright.runs.locking import keep_run
from graphwright.runs.past import read_past
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.starting import RunStarter, add_run, new_run
from graphwright.runs.tables import RunRow
from graphwright.runs.views import require_run
from graphwright.runtime.ledger import MemoTable
from graphwright.sandbox import Sandbox
from graphwright.storage.database import Database


class Forker:
    def __init__(
        self, database: Database, documents: PinnedDocuments, starter: RunStarter, sandbox: Sandbox
    ) -> None:
        self._database, self._documents, self._starter, self._sandbox = database, documents, starter, sandbox

    def inheritance(
        self, session: Session, source: RunRow, before: int, changes: Changes, pinned: PinnedDocument
    ) -> Inheritance:
        plan, start = self._documents.get(source.document).plan, require_start(session, source.id, before)
        renaming = Renaming(plan.document.renames, pinned.plan)
        edits = changes.by_scope(start.data["scope"]).items()
        edited = {name for _, values in edits for name in values}

        def is_outdated(scope: str, path: str) -> bool:
            graphs = stand.graphs
            old, new = (
                graphs.node(scope, path),
                replace(graphs, plan=pinned.plan).node(scope, renaming.node(path)),
            )
            if old is None or new is None or not new.all_reads.isdisjoint(edited):
                return True
            return bool(behaviour_of_node(old) != behaviour_of_node(new))

        stand = Stand(
            plan, {}, MemoTable(), partial(read_past, session, source.id, plan), self._sandbox.reduce
        )
        return Inheritance(session, source, stand, start, is_outdated)

    def fork(self, run_id: str, before: int, changes: Changes, *, by: Person) -> str:
        pinned = changes.document_for(self._database.fetch(require_run, run_id), self._documents)
        check_breakpoints(pinned.plan, changes.pause_before or [])
        # The slow part reads a snapshot, so that it holds up no writer.
        with self._database.read() as session:
            source = require_run(session, run_id)
            require_may_rerun(session, source, by)
            inheritance = self.inheritance(session, source, before, changes, pinned)
            editions = Editions(session, run_id, pinned.plan, inheritance.stand.plan)
            run = new_run(
                pinned,
                source.workspace,
                source.workflow,
                None,
                version=version_of(source, pinned),
                input=editions.renaming(0).values(source.input),
                forked_from=run_id,
                forked_at=before,
                pause_before=changes.pause_before or [],
                starter=source.starter,
                started_by=starters(source, by.id),
                # The inherited ledgers hold the source's generations.
                generation=source.generation,
            )
            mending = Mending(run, inheritance.stand, pinned.plan)
            mending.stopped_at = inheritance.stops
            mending.apply(changes.by_scope(inheritance.scope), is_new_document=pinned.hash != source.document)
            if not changes.skip_approvals:
                mending.refuse_skipped_approvals()
            with self._database.write() as transaction:
                keep_run(transaction, run_id)
                self._starter.require_room(transaction, source.workflow)
                copy_holds(transaction, run_id, run.id)
                hold(transaction, run.id, [changes.values, changes.edits])
                add_run(transaction, pinned, run)
                status.enqueue(transaction, run, RunStarted())
                inheritance.copy_to(session, transaction, run)
                if pinned.hash != source.document:
                    storing.move_to(transaction, run, mending, pinned, None)
                storing.store(transaction, run, mending, MemoTable())
        return run.id
