from sqlmodel import SQLModel, func, select

from graphwright.runs import events, history, lifecycle, pauses, revisit
from graphwright.runs.retention import PARTS_OF_A_RUN, prune_runs
from graphwright.storage.tables import DocumentRow, RunRow, now
from tests.support.documents import workflow
from tests.support.engine import open_engine

ASK = {"router": {"cases": [{"port": "yes", "when": "ask"}]}}
NOTES = workflow(
    "START -> note -> pick.yes -> gate",
    marks=["note"],
    state={"ask": {"type": "boolean", "reset": True}},
    nodes={"pick": ASK, "gate": {"approval": {"message": "Go?"}}},
)


def test_old_runs_go_and_what_stands_on_them_stays(tmp_path):
    engine = open_engine(tmp_path)
    saved = engine.workflows.create(NOTES)

    def run(thread, ask=False):
        return lifecycle.settled(engine, lifecycle.start(engine, saved.id, {"ask": ask}, thread, []), 60)

    def count(table):
        with engine.database.read() as session:
            return session.exec(select(func.count()).select_from(table)).one()

    source, *_ = run("forked"), run("live"), run("live"), run("waiting")
    waiting = run("waiting", ask=True)
    cutoff = now()
    run("live")
    with engine.database.read() as session:
        start = next(
            e.seq
            for e in events.read(session, source.id, 0, 99)
            if (e.type, e.node) == ("node.started", "pick")
        )
    fork = lifecycle.settled(
        engine,
        revisit.fork(engine, source.id, start, {}, latest=False, pause_before=["pick"], by="owner"),
        60,
    )

    assert prune_runs(engine.database, cutoff) == 4
    assert count(RunRow) == 3
    assert run("live").output["log"] == ["note"] * 4
    assert history.state(engine, fork.id, None)["log"] == ["note"]
    pauses.answer(engine, waiting.approvals[0].id, "approved", {}, "", "owner")
    assert lifecycle.settled(engine, waiting.id, 60).output["log"] == ["note"] * 2

    lifecycle.cancel(engine, fork.id)
    prune_runs(engine.database, now())
    assert {count(table) for table in (RunRow, DocumentRow, *PARTS_OF_A_RUN)} == {0}


def test_no_table_of_a_runs_parts_is_forgotten():
    with_a_run = {name for name, table in SQLModel.metadata.tables.items() if "run" in table.columns}
    assert with_a_run == {table.__tablename__ for table in PARTS_OF_A_RUN}
