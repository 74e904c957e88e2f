"""Says, before a change to a workflow is made, what it breaks or ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel
from sqlmodel import Session, col, select

from graphwright.dependents.dependent import Dependent, Edition, Kind
from graphwright.dependents.drafts import Parents, Tests
from graphwright.dependents.threads import Threads
from graphwright.dependents.triggers import Callers, Schedules
from graphwright.language.document import parse_document
from graphwright.language.planner import Planner
from graphwright.publishing.missing import missing_services
from graphwright.publishing.tables import VersionRow
from graphwright.runs.node_services import NodeServices
from graphwright.runs.pinning import PinnedDocuments
from graphwright.storage.database import Database
from graphwright.triggers.tables import CredentialRow, ScheduleRow
from graphwright.workflows.copies import saved_document
from graphwright.workflows.store import require_workflow
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json


class Effect(BaseModel):
    """`on_publish` is true if an edit has this effect only once it is published and live."""

    kind: Kind
    message: str
    on_publish: bool = False


@dataclass(frozen=True)
class Save:
    before: Json
    after: Json


@dataclass(frozen=True)
class GoLive:
    document: Json


@dataclass(frozen=True)
class End:
    """Deleting the workflow is for good. Taking it offline is not."""

    for_good: bool


Change = Save | GoLive | End


@dataclass(frozen=True)
class Dependents:
    database: Database
    documents: PinnedDocuments
    services: NodeServices

    def effects(self, workflow: str, change: Change) -> list[Effect]:
        with self.database.read() as session:
            return list(self._effects(session, require_workflow(session, workflow), change))

    def _effects(self, session: Session, row: WorkflowRow, change: Change) -> Iterator[Effect]:
        of_draft, of_live = self._of_draft(session, row), self._of_live(session, row)
        edition = partial(_edition, session, row)
        match change:
            case Save():
                before, after = edition(change.before), edition(change.after)
                for dependent in [*of_draft, *of_live]:
                    known, later = set(dependent.broken_by(before)), dependent in of_live
                    for message in dependent.broken_by(after):
                        if message not in known:
                            yield Effect(kind=dependent.kind, message=message, on_publish=later)
            case GoLive():
                after = edition(change.document)
                for message in missing_services(self.services.within(row.workspace), after.plan):
                    yield Effect(kind="missing", message=message)
                for dependent in of_live:
                    yield from (Effect(kind=dependent.kind, message=m) for m in dependent.broken_by(after))
            case End(for_good):
                for dependent in [*of_live, *of_draft] if for_good else of_live:
                    for message in dependent.ended(for_good=for_good):
                        yield Effect(kind=dependent.kind, message=message)

    def _of_draft(self, session: Session, row: WorkflowRow) -> list[Dependent]:
        threads = Threads(session, self.documents, row.id, of_draft=True)
        return [Parents(session, row.workspace, row.id), Tests(session, row.id), threads]

    def _of_live(self, session: Session, row: WorkflowRow) -> list[Dependent]:
        """While the workflow is offline, they still hold the names of the version that was live."""
        if row.last_live is None:
            return []
        pinned = self.documents.get(session.get_one(VersionRow, (row.id, row.last_live)).document)
        live = Edition(pinned.raw, pinned.plan)
        credentials = select(CredentialRow).filter_by(workflow=row.id, stopped=False)
        schedules = select(ScheduleRow).filter_by(workflow=row.id)
        return [
            Callers(live, list(session.exec(credentials.order_by(col(CredentialRow.created_at))))),
            Schedules(live, list(session.exec(schedules.order_by(col(ScheduleRow.created_at))))),
            Threads(session, self.documents, row.id, of_draft=False),
        ]


def _edition(session: Session, row: WorkflowRow, raw: Json) -> Edition:
    planner = Planner(partial(saved_document, session, row.workspace), row.id)
    return Edition(raw, planner.plan(parse_document(raw)))
