import pytest
from sqlmodel import SQLModel, func, select

from graphwright.accounts.person import OWNER, Person
from graphwright.approvals import voting
from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import History
from graphwright.runs import events
from graphwright.runs.tables import DocumentRow, RunRow
from graphwright.storage.columns import now
from graphwright.worker.retention import prune_runs
from tests.support.documents import workflow
from tests.support.parts import open_parts, run_saved

ASK = {"router": {"cases": [{"port": "yes", "when": "ask"}]}}
NOTES = workflow(
    "START -> note -> pick.yes -> gate",
    marks=["note"],
    state={"ask": {"type": "boolean", "reset": True}},
    nodes={"pick": ASK, "gate": {"approval": {"message": "Go?"}}},
)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_old_runs_go_and_what_stands_on_them_stays(tmp_path, request, kind):
    parts = open_parts(tmp_path, url=request.getfixturevalue("database_url") if kind == "postgres" else None)
    saved = parts.workflows.create("default", NOTES)

    def run(thread, ask=False):
        return run_saved(parts, saved, {"ask": ask}, thread)

    def count(table):
        with parts.database.read() as session:
            return session.exec(select(func.count()).select_from(table)).one()

    source, *_ = run("forked"), run("live"), run("live"), run("waiting")
    waiting = run("waiting", ask=True)
    cutoff = now()
    run("live")
    with parts.database.read() as session:
        start = next(
            e.seq
            for e in events.read(session, source.id, 0, 99)
            if (e.type, e.node) == ("node.started", "pick")
        )
    fork = parts.runs.get(
        Forker(parts.database, parts.documents, parts.starter, parts.sandbox).fork(
            source.id, start, Changes(pause_before=["pick"]), by=Person(OWNER, OWNER, "admin")
        ),
        60,
    )

    assert prune_runs(parts.database, cutoff) == 4
    assert count(RunRow) == 3
    assert run("live").output["log"] == ["note"] * 4
    assert History(parts.database, parts.documents, parts.sandbox).state(fork.id, None)["log"] == ["note"]
    voting.answer_at_terminal(parts.database, waiting.approvals[0].id, "approved", {}, "")
    assert parts.runs.get(waiting.id, 60).output["log"] == ["note"] * 2

    parts.runs.cancel(fork.id)
    prune_runs(parts.database, now())
    assert {count(table) for table in (RunRow, DocumentRow, *tables_with_a_run())} == {0}


def tables_with_a_run():
    """Without the records of approvals, which outlive their run."""
    tables = SQLModel.metadata.tables.values()
    return [table for table in tables if "run" in table.columns and table.name != "approval_record"]


def test_every_row_of_a_run_is_deleted_with_it():
    loose = [table.name for table in tables_with_a_run() if not table.c.run.foreign_keys]
    assert loose == ["checkpoint"]
