"""Finds what took data from the runs to erase, and stays."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from pydantic import BaseModel, Field
from sqlalchemy import Text, type_coerce
from sqlmodel import Session, col, select

from graphwright.erasure.selection import RUNS, Selection, on_thread
from graphwright.erasure.tables import CopyLinkRow
from graphwright.runs.tables import CallRow, RunRow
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
    cache_hits: list[str] = Field(description="Other runs that took an erased run's result from the cache.")
    tests: list[TestWithCopy] = Field(description="The tests that were saved from any of these runs.")


def later_runs(session: Session, run: RunRow) -> Sequence[RunRow]:
    """A run that is in line, or was cancelled there, has neither given nor taken any state."""
    if run.in_line:
        return []
    later = on_thread(thread_of(run)).where(col(RunRow.number) > run.number, ~col(RunRow.in_line))
    return session.exec(later).all()


def find_copies(session: Session, selection: Selection, runs: Sequence[RunRow]) -> Copies:
    later = [run.id for run in later_runs(session, runs[-1])]
    reached = {*(run.id for run in runs), *later}
    forks = list(_forks(session, selection.thread.workflow, reached))
    hits = [id for id in _cache_hits(session, runs) if id not in reached]
    tests = _tests(session, selection, runs[-1].workspace, {*reached, *hits})
    return Copies(later_runs=later, forks=forks, cache_hits=hits, tests=list(tests))


def link_past(session: Session, runs: Sequence[RunRow], copies: Copies) -> None:
    """Lets a later erasure of what these runs came from find their copies."""
    if not (copies.later_runs or copies.forks or copies.tests):
        return
    first = runs[0]
    earlier = on_thread(thread_of(first)).where(col(RunRow.number) < first.number, ~col(RunRow.in_line))
    before = session.exec(earlier.order_by(None).order_by(col(RunRow.number).desc()).limit(1)).first()
    source = before.id if before else first.forked_from
    links = [(source, run.id) for run in runs if source] + [(first.id, id) for id in copies.later_runs[:1]]
    for source, heir in links:
        session.merge(CopyLinkRow(source=source, heir=heir))


def _forks(session: Session, workflow: str, reached: set[str]) -> Iterator[str]:
    """A fork begins a thread, and all of that thread comes from it. `reached` gets the erased ones too."""
    sources = set(reached)
    while sources:
        linked, heirs = set[str](), list[RunRow]()
        for batch in in_batches(sources):
            links = select(CopyLinkRow.heir).where(col(CopyLinkRow.source).in_(batch))
            linked.update(session.exec(links))
            is_heir = col(RunRow.forked_from).in_(batch) | col(RunRow.id).in_(links)
            heirs += session.exec(RUNS.filter_by(workflow=workflow).where(is_heir))
        new = (heir for heir in heirs if heir.id not in reached)
        found = dict.fromkeys(run.id for heir in new for run in (heir, *later_runs(session, heir)))
        yield from (id for id in found if id not in reached)
        sources = {*linked, *found} - reached
        reached |= sources


def _cache_hits(session: Session, runs: Sequence[RunRow]) -> Iterable[str]:
    ids, first = {run.id for run in runs}, runs[0]
    hits = (
        select(CallRow.run, CallRow.body)
        .join(RunRow, col(RunRow.id) == CallRow.run)
        .where(RunRow.workflow == first.workflow)
        .where(col(RunRow.finished_at).is_(None) | (col(RunRow.finished_at) >= first.created_at))
        .where(type_coerce(CallRow.body, Text).contains('"kind":"cache"'))
        .order_by(col(RunRow.number))
    )
    rows = session.exec(hits, execution_options=A_FEW_AT_A_TIME)
    return dict.fromkeys(
        run for run, body in rows if body["kind"] == "cache" and body["result"]["reply"][0] in ids
    )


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
