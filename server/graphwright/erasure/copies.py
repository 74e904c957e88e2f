"""Finds what took data from the runs to erase, and stays."""

from collections.abc import Collection, Iterator, Sequence

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from graphwright.erasure.selection import RUNS, Selection, on_thread
from graphwright.runs.tables import RunRow
from graphwright.runs.threads import thread_of
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.storage.paging import A_FEW_AT_A_TIME, in_batches
from graphwright.workflows.store import require_workflow


class TestWithCopy(BaseModel):
    """One that was copied to another workspace has no `id`, `workflow` or name of its own here."""

    id: str
    name: str
    workflow: str


class Copies(BaseModel):
    later_runs: list[str] = Field(description="The thread's runs that started from the erased state.")
    forks: list[str] = Field(description="Forks of any of these runs, and the runs that followed a fork.")
    tests: list[TestWithCopy] = Field(description="The tests that were saved from any of these runs.")


def later_runs(session: Session, run: RunRow) -> Sequence[RunRow]:
    """A run that is in line, or was cancelled there, has neither given nor taken any state."""
    if run.in_line:
        return []
    later = on_thread(thread_of(run)).where(col(RunRow.number) > run.number, ~col(RunRow.in_line))
    return session.exec(later).all()


def find_copies(session: Session, selection: Selection, runs: Sequence[RunRow]) -> Copies:
    later = [run.id for run in later_runs(session, runs[-1])]
    on_own_thread = [*(run.id for run in runs), *later]
    forks = list(_forks(session, selection.thread.workflow, on_own_thread))
    tests = _tests(session, selection, runs[-1].workspace, {*on_own_thread, *forks})
    return Copies(later_runs=later, forks=forks, tests=list(tests))


def _forks(session: Session, workflow: str, sources: list[str]) -> Iterator[str]:
    """A fork begins a thread, and all of that thread comes from it."""
    while sources:
        forks = [
            fork
            for batch in in_batches(sources)
            for fork in session.exec(
                RUNS.filter_by(workflow=workflow).where(col(RunRow.forked_from).in_(batch))
            )
        ]
        sources = [run.id for fork in forks for run in (fork, *later_runs(session, fork))]
        yield from sources


def _tests(
    session: Session, selection: Selection, workspace: str, runs: Collection[str]
) -> Iterator[TestWithCopy]:
    """A copy of a workflow has its tests too. And a thread's test may be from a run that is gone."""
    workflow, _, thread = selection.thread
    query = select(SavedTestRow).order_by(col(SavedTestRow.number))
    for row in session.exec(query, execution_options=A_FEW_AT_A_TIME):
        source = row.body.get("run", "")
        is_of_thread = not selection.run and (row.workflow, row.body.get("thread")) == (workflow, thread)
        if source in runs or (is_of_thread and not session.exec(RUNS.filter_by(id=source)).first()):
            if require_workflow(session, row.workflow).workspace == workspace:
                yield TestWithCopy(id=row.id, name=row.body["name"], workflow=row.workflow)
            else:
                yield TestWithCopy(id="", name="A test in another workspace", workflow="")
