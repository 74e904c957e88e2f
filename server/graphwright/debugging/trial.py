"""Trying one node, or one expression, on the state of a past step. Nothing is stored."""

import time
from typing import Any

from pydantic import BaseModel

from graphwright.accounts.person import Person
from graphwright.debugging.history import expanded, frame_before, locate, require_start
from graphwright.errors import BadInput, bad_input
from graphwright.event_loop import EventLoop
from graphwright.files.node_files import files_of_builder
from graphwright.runs.editions import Editions
from graphwright.runs.inputs import accept_values
from graphwright.runs.node_services import NodeServices
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.program_store import TrialStore
from graphwright.runs.tables import RunRow
from graphwright.runs.views import require_run
from graphwright.runtime.host import Call, Pause, Resolution
from graphwright.runtime.keys import without_indexes
from graphwright.runtime.program import Program
from graphwright.runtime.scope import Scope
from graphwright.runtime.shapes import RunError, Usage
from graphwright.runtime.unstored_host import UnstoredHost
from graphwright.runtime.visit import Visit
from graphwright.sandbox import Sandbox
from graphwright.storage.columns import new_id
from graphwright.storage.database import Database
from graphwright.workflows.store import Workflows
from graphwright_nodes.kit import Files, Json, NodeError, ProgramStore
from graphwright_nodes.kit.services import Services


class Trial(BaseModel):
    writes: dict[str, Any]
    ports: list[str]
    details: list[dict[str, Any]]
    error: RunError | None
    duration_ms: float
    usage: Usage | None


class _TrialHost(UnstoredHost):
    """A host that keeps only the details, and has nobody to wait for."""

    def __init__(self, database: Database, services: NodeServices, run: RunRow, by: Person) -> None:
        own: Services = {
            Files: files_of_builder(services.files, by.id, run.workspace),
            ProgramStore: TrialStore(database, run.workflow),
        }
        usual = services.within(run.workspace).by_protocol(run.workflow)
        super().__init__(new_id(), run.thread, run.workflow, run.starter, {**usual, **own})
        self.details: list[dict[str, Json]] = []

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None:
        if type == "node.detail" and not data["scope"]:
            self.details.append(data)

    def replayed(self, call: Call) -> None: ...

    def record_call(self, call: Call, result: dict[str, Json] | None) -> None: ...

    def pause(self, pause: Pause) -> Resolution | None:
        error = NodeError("needs-a-run", "A node that waits can't be tried alone. Fork the run here instead.")
        error.fatal = True
        raise error

    async def load_frame(self, scope: str) -> None: ...

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None: ...

    def recall(self, step: str, key: str) -> None: ...

    def remember(self, step: str, key: str, value: Json) -> None: ...

    def forget(self, step: str) -> None: ...


class NodeTrials:
    def __init__(
        self,
        database: Database,
        workflows: Workflows,
        documents: PinnedDocuments,
        services: NodeServices,
        sandbox: Sandbox,
        loop: EventLoop,
    ) -> None:
        self._database = database
        self._workflows = workflows
        self._documents = documents
        self._services = services
        self._sandbox = sandbox
        self._loop = loop

    def try_node(
        self, run_id: str, before: int, document: Json, values: dict[str, Json], *, by: Person
    ) -> Trial:
        with self._database.read() as session:
            run = require_run(session, run_id)
            start = require_start(session, run_id, before)
        pinned = self._documents.get(run.document)
        checked = self._workflows.check(run.workspace, document or pinned.raw, run.workflow)
        with self._database.read() as session:
            editions = Editions(session, run_id, checked.plan, pinned.plan)
            frame = frame_before(session, start, editions, self._sandbox.reduce)
            plan, path = locate(session, start, checked.plan, editions)
        path, node = without_indexes(path), plan.find(path.rpartition("/")[2]) if plan else None
        if plan is None or node is None:
            raise bad_input(f"The workflow has no node `{path}` any more.")
        # Errors elsewhere in the draft are no obstacle.
        for error in checked.errors:
            if (f"{error.node}/".startswith(f"{path}/") and not error.edge) or error.field in (
                *node.reads,
                *node.writes,
            ):
                raise BadInput("invalid-workflow", error.message, diagnostics=[error.model_dump()])
        frame = frame.edited(accept_values(plan.fields, values))
        host = _TrialHost(self._database, self._services, run, by)
        visit = Visit(Scope(Program(plan, self._sandbox), host, plan), node, frame)
        began, writes, ports, failure = time.perf_counter(), {}, [], None
        try:
            _, outcome = self._loop.run(visit.attempt_once())
            outcome = self._loop.run(visit.with_then(outcome))
            writes, ports = visit.by_field(outcome), list(outcome.ports)
        except NodeError as error:
            failure = RunError(**error.as_value() | error.about)
        return Trial(
            writes=writes,
            ports=ports,
            details=[expanded(detail, visit.state) for detail in host.details],
            error=failure,
            duration_ms=round((time.perf_counter() - began) * 1000, 2),
            usage=Usage(**host.usage) if host.usage else None,
        )
