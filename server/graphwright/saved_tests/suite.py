"""Saving, running and changing a workflow's tests."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel
from sqlmodel import Session, select

from graphwright.errors import Conflict, bad_input, not_found
from graphwright.event_loop import EventLoop
from graphwright.files.references import distinct_files, held_by, note_in_workflow
from graphwright.language.checks import require_runnable
from graphwright.language.saved_test import Ending, SavedTest
from graphwright.runs.locking import keep_run
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import RunRow
from graphwright.runs.views import require_run
from graphwright.runtime.program import Program
from graphwright.sandbox import Sandbox
from graphwright.saved_tests import store
from graphwright.saved_tests.completing import can_replay, completed_test
from graphwright.saved_tests.coverage import Coverage, Unreached
from graphwright.saved_tests.recording import record_test, was_mended
from graphwright.saved_tests.results import ReplayResult, accepted_test, run_test
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.storage.database import Database
from graphwright.workflows.store import Workflows, lock_workflow, require_workflow
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.kit import Json


class TestSummary(BaseModel):
    """`status` is how the run is expected to end."""

    id: str
    name: str
    status: Ending
    steps: int
    created_at: datetime


class TestResult(ReplayResult):
    id: str


class SuiteResult(NamedTuple):
    results: list[TestResult]
    unreached: list[Unreached]


def _summary(row: SavedTestRow) -> TestSummary:
    body = row.body
    return TestSummary(
        id=row.id,
        name=body["name"],
        status=body["status"],
        steps=len(body["steps"]),
        created_at=row.created_at,
    )


def _require_test(session: Session, workflow: str, id: str) -> SavedTestRow:
    query = select(SavedTestRow).where(SavedTestRow.workflow == workflow, SavedTestRow.id == id)
    if (row := session.exec(query).first()) is None:
        raise not_found("test")
    return row


@dataclass(frozen=True)
class SavedTests:
    database: Database
    workflows: Workflows
    documents: PinnedDocuments
    sandbox: Sandbox
    loop: EventLoop
    # By test, for a caller that accepts without saying which replay it saw.
    _last_shown: dict[str, str | None] = field(default_factory=dict)

    def summaries(self, workflow: str) -> list[TestSummary]:
        return [_summary(row) for row in self._rows(workflow)]

    def save(self, workflow: str, run_id: str, name: str) -> TestSummary:
        with self.database.read() as session:
            require_workflow(session, workflow)
            run = require_run(session, run_id)
            if run.workflow != workflow:
                raise bad_input("This run belongs to another workflow.", field="run")
            test = record_test(session, self.documents, run, name)
            is_mended = was_mended(session, run)
        test, row = self._completed(workflow, test), SavedTestRow(workflow=workflow, body={})
        if is_mended and not test.complete:
            message = (
                "This run was mended on its way, and some of its steps wouldn't go the same way if it ran "
                "from the start. Run the workflow again, and save that run."
            )
            raise Conflict("needs-a-run", message)
        with self.database.write() as transaction:
            workspace = lock_workflow(transaction, workflow).workspace
            keep_run(transaction, run_id)  # An erasure must either see this test, or prevent it.
            store.put(transaction, row, test)
            store.require_exportable(transaction, workflow)
            held = held_by(transaction, run_id)
            files = [file for file in distinct_files(row.body) if file["id"] in held]
            note_in_workflow(transaction, workspace, files)
        return _summary(row)

    def rename(self, workflow: str, id: str, name: str) -> TestSummary:
        with self.database.write() as transaction:
            lock_workflow(transaction, workflow)
            row = _require_test(transaction, workflow, id)
            row.body = {**row.body, "name": name}
        return _summary(row)

    def delete(self, workflow: str, id: str) -> None:
        with self.database.write() as transaction:
            lock_workflow(transaction, workflow)
            transaction.delete(_require_test(transaction, workflow, id))
        self._last_shown.pop(id, None)

    def run(self, workflow: str, document: Json, only: list[str] | None) -> SuiteResult:
        rows = [row for row in self._rows(workflow) if only is None or row.id in only]
        if only and set(only) - {row.id for row in rows}:
            raise not_found("test")
        if not rows:
            return SuiteResult([], [])
        program, results = self._program(workflow, document), []
        coverage = Coverage(program.plan)
        for row in rows:
            result, comparison = self.loop.run(run_test(program, self._test_of(row)))
            coverage.add(comparison.reached)
            results.append(TestResult(id=row.id, **dict(result)))
            self._last_shown[row.id] = result.shown
        return SuiteResult(results, coverage.unreached())

    def accept(self, workflow: str, id: str, document: Json, shown: str | None) -> TestSummary:
        """Makes the test expect what the replay that gave `shown` did, if the workflow still does that."""
        with self.database.read() as session:
            row = _require_test(session, workflow, id)
        test, program = self._test_of(row), self._program(workflow, document)
        accepted = self.loop.run(accepted_test(program, test, shown or self._last_shown.get(id)))
        with self.database.write() as transaction:
            lock_workflow(transaction, workflow)
            row = _require_test(transaction, workflow, id)
            if accepted:
                store.put(transaction, row, accepted.model_copy(update={"name": row.body["name"]}))
                store.require_exportable(transaction, workflow)
        return _summary(row)

    def _test_of(self, row: SavedTestRow) -> SavedTest:
        """A test that is completed here is stored so, since its run may be deleted later."""
        test = SavedTest.model_validate(row.body)
        if (completed := self._completed(row.workflow, test)) is not test:
            with suppress(TooLarge), self.database.write() as transaction:
                lock_workflow(transaction, row.workflow)
                stored = transaction.get(SavedTestRow, row.number)
                if stored and stored.body == row.body:
                    store.put(transaction, stored, completed)
                    store.require_exportable(transaction, row.workflow)
        return completed

    def _completed(self, workflow: str, test: SavedTest) -> SavedTest:
        if test.complete:
            return test
        with self.database.read() as session:
            query = select(RunRow.document).where(RunRow.id == test.run, RunRow.workflow == workflow)
            document = session.exec(query).first()
        pinned = self.documents.get(document) if document else None
        if pinned is None or not can_replay(pinned.plan):
            return test
        return self.loop.run(completed_test(pinned.program, test))

    def _rows(self, workflow: str) -> list[SavedTestRow]:
        with self.database.read() as session:
            require_workflow(session, workflow)
            return store.rows(session, workflow)

    def _program(self, workflow: str, document: Json) -> Program:
        saved = self.workflows.get(workflow)
        checked = self.workflows.check(
            saved.workspace, saved.document if document is None else document, workflow
        )
        require_runnable(checked)
        return Program(checked.plan, self.sandbox)
