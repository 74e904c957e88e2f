"""Saving, running and changing a workflow's tests."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import Session, select

from graphwright.compiler.program import Program
from graphwright.runs.engine import Engine
from graphwright.runs.pinning import require_runnable
from graphwright.runs.refusal import Refusal, bad_input, not_found
from graphwright.runs.testing import store
from graphwright.runs.testing.recording import record_test
from graphwright.runs.testing.verdict import Verdict, judge
from graphwright.runs.views import require_run
from graphwright.runs.workflows import require_workflow
from graphwright.storage.testing_tables import SavedTestRow
from graphwright.workflow.saved_test import Ending, SavedTest
from graphwright_nodes.kit import Json


class TestSummary(BaseModel):
    """`status` is how the run is expected to end."""

    id: str
    name: str
    status: Ending
    steps: int
    created_at: datetime


class TestResult(Verdict):
    id: str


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


def _rows(engine: Engine, workflow: str) -> list[SavedTestRow]:
    with engine.database.read() as session:
        require_workflow(session, workflow)
        return store.rows(session, workflow)


def summaries(engine: Engine, workflow: str) -> list[TestSummary]:
    return [_summary(row) for row in _rows(engine, workflow)]


def save(engine: Engine, workflow: str, run_id: str, name: str) -> TestSummary:
    with engine.database.read() as session:
        require_workflow(session, workflow)
        run = require_run(session, run_id)
        if run.workflow != workflow:
            raise bad_input("This run is another workflow's.", field="run")
        test = record_test(session, engine.pins, run, name)
    row = SavedTestRow(workflow=workflow, body={})
    with engine.database.write() as transaction:
        require_workflow(transaction, workflow)
        store.put(transaction, row, test)
        store.require_portable(transaction, workflow)
    return _summary(row)


def rename(engine: Engine, workflow: str, id: str, name: str) -> TestSummary:
    with engine.database.write() as transaction:
        row = _require_test(transaction, workflow, id)
        row.body = {**row.body, "name": name}
    return _summary(row)


def delete(engine: Engine, workflow: str, id: str) -> None:
    with engine.database.write() as transaction:
        transaction.delete(_require_test(transaction, workflow, id))


def _program(engine: Engine, workflow: str, document: Json) -> Program:
    draft = engine.workflows.get(workflow).document if document is None else document
    checked = engine.workflows.check(draft, workflow)
    require_runnable(checked)
    return Program(checked.plan, engine.sandbox)


def run(engine: Engine, workflow: str, document: Json, only: list[str] | None) -> list[TestResult]:
    rows = [row for row in _rows(engine, workflow) if only is None or row.id in only]
    if only and set(only) - {row.id for row in rows}:
        raise not_found("test")
    if not rows:
        return []
    program = _program(engine, workflow, document)
    verdicts = (engine.call(judge(program, SavedTest.model_validate(row.body)))[0] for row in rows)
    return [TestResult(id=row.id, **dict(verdict)) for row, verdict in zip(rows, verdicts, strict=True)]


def accept(engine: Engine, workflow: str, id: str, document: Json) -> TestSummary:
    """Makes the test expect what the workflow does now."""
    with engine.database.read() as session:
        test = SavedTest.model_validate(_require_test(session, workflow, id).body)
    verdict, replay = engine.call(judge(_program(engine, workflow, document), test))
    if not verdict.acceptable and (verdict.difference or verdict.notes):
        message = "This test can't be replayed to its end any more. Run the workflow, and save that run."
        raise Refusal(409, "needs-a-run", message)
    with engine.database.write() as transaction:
        row = _require_test(transaction, workflow, id)
        if verdict.acceptable:
            store.put(transaction, row, replay.as_test().model_copy(update={"name": row.body["name"]}))
            store.require_portable(transaction, workflow)
    return _summary(row)
