"""Evaluates an expression or template on the last run's state, for the editor's preview."""

from contextlib import suppress
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel
from sqlmodel import Session, col, select

from graphwright.event_loop import EventLoop
from graphwright.json_source import as_python
from graphwright.language.document import parse_document
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.planner import Planner
from graphwright.language.state import Reduce, read_all
from graphwright.python_source import BadSource
from graphwright.runs import checkpoints
from graphwright.runs.listing import of_workspace
from graphwright.runs.tables import EventRow, RunRow
from graphwright.runs.views import current_values
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import seen_by
from graphwright.runtime.frame import Frame, opening_values
from graphwright.runtime.host import run_facts
from graphwright.sandbox import Sandbox
from graphwright.storage.database import Database
from graphwright.workflows.copies import saved_document
from graphwright_nodes.kit import Json, NodeError

_EXAMPLE_ERROR = NodeError("http-error", "An example of an error.", type="HTTPStatusError", status=503)


class Preview(BaseModel):
    value: Any
    error: str | None
    run: str | None


def _values_seen(
    session: Session, run: RunRow, plan: GraphPlan, path: str, inner: bool, reduce: Reduce
) -> dict[str, Json] | None:
    """The state at the node's last visit. With `inner`, the last state of its inner graph."""
    if inner:
        scopes = [
            s for s in checkpoints.scopes(session, run.id) if keys.without_indexes(keys.scope_path(s)) == path
        ]
        found = checkpoints.latest(session, run.id, scopes[-1]) if scopes else None
    else:
        starts = select(EventRow).where(
            EventRow.run == run.id,
            EventRow.type == "node.started",
            col(EventRow.node).endswith(path.rpartition("/")[2], autoescape=True),
        )
        recent = session.exec(starts.order_by(col(EventRow.seq).desc()).limit(200))
        start = next((event for event in recent if keys.without_indexes(event.node or "") == path), None)
        found = checkpoints.latest(session, run.id, start.data["scope"], start.seq) if start else None
        if start and found and (graph := plan.graph_at(path.rpartition("/")[0])):
            step, node = start.data["step"], path.rpartition("/")[2]
            return dict(seen_by(graph, Frame(**found.data), step, node, reduce).values)
    return dict(found.data["values"]) if found else None


class Previewer:
    def __init__(self, database: Database, sandbox: Sandbox, loop: EventLoop) -> None:
        self._database = database
        self._sandbox = sandbox
        self._loop = loop

    def preview(
        self,
        workspace: str,
        document: Json,
        workflow: str | None,
        path: str,
        kind: Literal["expression", "template", "json"],
        source: str,
        *,
        inner: bool,
    ) -> Preview:
        with self._database.read() as session:
            plan = Planner(partial(saved_document, session, workspace), workflow).plan(
                parse_document(document)
            )
            node = plan.find(path)
            if plan.is_planned(f"{path}/" if inner else path):
                return Preview(value=None, error="These fields are known only at run time.", run=None)
            fields = (node.inner if inner and node and node.inner else node or plan).fields
            last = select(RunRow).filter_by(workflow=workflow).where(of_workspace(workspace))
            run = session.exec(last.order_by(col(RunRow.number).desc()).limit(1)).first()
            values = run and _values_seen(session, run, plan, path, inner, self._sandbox.reduce)
            if run and values is None and fields is plan.fields:
                values = current_values(session, run)
        used = run.id if run and values is not None else None
        try:
            defaults = opening_values(fields, {}, None, self._sandbox.reduce)
            names = read_all(fields, {**defaults, **(values or {})})
            names["_run"] = run_facts(used or "", run.thread if run else "", run.starter if run else None)
            names = {"error": _EXAMPLE_ERROR.as_value(), **names}
            value = self._loop.run(self._evaluate(None if inner else node, kind, source, names))
        except (NodeError, BadSource) as error:
            return Preview(value=None, error=str(error), run=used)
        return Preview(value=value, error=None, run=used)

    async def _evaluate(self, node: NodePlan | None, kind: str, source: str, names: dict[str, Json]) -> Json:
        sandbox = self._sandbox
        # For a node with `over`, use the first item as `item`.
        if node and isinstance(over := node.spec.config.get("over"), str) and over != source:
            with suppress(NodeError):
                items = await sandbox.evaluate(over, names)
                if isinstance(items, list) and items:
                    names = {**names, "item": items[0], "index": 0}
        if kind == "template":
            return await sandbox.render(source, names, None)
        return await sandbox.evaluate(as_python(source) if kind == "json" else source, names, "text")
