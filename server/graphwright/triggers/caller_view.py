"""What an API key, a webhook or a member sees of a run. An allow-list keeps new fields hidden."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Text, type_coerce
from sqlmodel import Session, col, select

from graphwright.accounts.person import Person
from graphwright.errors import not_found
from graphwright.files.tables import RunFileRow
from graphwright.hashing import digest
from graphwright.language.state import read_all
from graphwright.runs.events import Event
from graphwright.runs.listing import of_workspace
from graphwright.runs.pinning import PinnedDocument, PinnedDocuments
from graphwright.runs.rejections import rejected_text
from graphwright.runs.tables import RunRow
from graphwright.runs.views import Run, current_values, require_brief_run
from graphwright.runtime.shapes import RunError
from graphwright.storage.database import Database
from graphwright.triggers.credentials import Caller
from graphwright_nodes.kit import Json
from graphwright_nodes.support.models.history import attached

# Every run may hold a file that none of them gives out, such as a template.
_RUNS_SEARCHED = 200
_STATUS_EVENTS = {
    f"run.{what}" for what in ("queued", "started", "resumed", "waiting", "paused", "succeeded", "cancelled")
}


def own_runs(reader: Caller | Person) -> ColumnElement[bool]:
    """A run isn't a person's own if they only resumed it, or if somebody forked it from theirs."""
    if isinstance(reader, Caller):
        return col(RunRow.trigger_id) == reader.id
    is_first = type_coerce(RunRow.started_by, Text).startswith(f'["{reader.id}"', autoescape=True)
    # Somebody who resumes a trigger's run is its first account.
    is_started = col(RunRow.forked_from).is_(None) & col(RunRow.trigger_id).is_(None)
    return of_workspace(reader.workspace) & is_first & is_started


def require_own(session: Session, reader: Caller | Person, run: str) -> None:
    if not session.exec(select(RunRow.id).where(RunRow.id == run, own_runs(reader))).first():
        raise not_found("run")


def started_document(documents: PinnedDocuments, run: RunRow) -> PinnedDocument:
    return documents.get((run.trigger or {}).get("document", run.document))


def plain_text(content: Json) -> str:
    """A message's text, without parts of other types, such as reasoning."""
    if isinstance(content, list):
        return "".join(map(plain_text, content))
    if isinstance(content, dict):
        return plain_text(content.get("text")) if content.get("type", "text") == "text" else ""
    return "" if content is None else str(content)


def _conversation(messages: list[Json] | None) -> list[Json] | None:
    shown = (_said(message) for message in messages or () if message["role"] in ("user", "assistant"))
    return messages and [message for message in shown if message["content"] or "attachments" in message]


def _said(message: Json) -> Json:
    said = {"role": message["role"], "content": plain_text(message["content"]), "id": message["id"]}
    return {**said, "attachments": files} if (files := attached(message)) else said


def _without_provider_data(value: Json) -> Json:
    """It holds a model's reasoning, and a workflow may copy a message into any field."""
    if isinstance(value, dict):
        hidden = "provider_data" if "role" in value else None
        return {key: _without_provider_data(item) for key, item in value.items() if key != hidden}
    return list(map(_without_provider_data, value)) if isinstance(value, list) else value


def _error(code: str) -> RunError:
    # A message may quote any state, and a type may be a name from the workflow's code.
    message = "The run failed. The workflow's owner can see why."
    return RunError(code=code, type="Error", message=message, node=None, status=None)


class CallerView:
    def __init__(self, database: Database, documents: PinnedDocuments) -> None:
        self._database = database
        self._documents = documents

    def run_view(self, run: Run, *, brief: bool = False) -> Run:
        has_output = run.status == "succeeded" and not brief
        output = self._database.fetch(self._output, run.id) if has_output else {}
        return Run(
            id=run.id,
            workspace=run.workspace,
            workflow=run.workflow,
            workflow_name=run.workflow_name,
            version=run.version,
            thread=run.thread,
            status=run.status,
            on_hold=run.on_hold,
            output=None if brief else output,
            error=_error(run.error.code) if run.error else None,
            created_at=run.created_at,
            finished_at=run.finished_at,
            thread_owner="",
            input=None,
            usage=None,
            trigger=None,
            started_by=[],
            forked_from=None,
            forked_at=None,
            approvals=[],
            waits=[],
            pause_before=[],
        )

    def events_view(self, run: RunRow, events: list[Event]) -> list[Event]:
        return [
            Event(run=run.id, seq=event.seq, type=event.type, time=event.time, node=None, data=data)
            for event in events
            if (data := self._data(run, event)) is not None
        ]

    def values_with(self, session: Session, reader: Caller | Person, file: str) -> Iterator[Json]:
        """The outputs of the reader's latest runs that hold this file."""
        query = select(RunRow.id).join(RunFileRow, col(RunFileRow.run) == RunRow.id)
        query = query.where(RunFileRow.file == file, own_runs(reader), RunRow.status == "succeeded")
        for run in session.exec(query.order_by(col(RunRow.number).desc()).limit(_RUNS_SEARCHED)).all():
            yield self._output(session, run)

    def _output(self, session: Session, run: str) -> dict[str, Json]:
        row = require_brief_run(session, run)
        pinned, values = self._documents.get(row.document), current_values(session, row)
        rejected = rejected_text(session, pinned, run)
        # The run may have been resumed on a draft that has other outputs.
        fields = {**started_document(self._documents, row).plan.fields, **pinned.plan.fields}
        # A draft that lists no outputs gives out its whole state, but only to builders.
        names = row.trigger.get("outputs", ()) if row.trigger else pinned.document.output or ()
        outputs = {name: fields[name] for name in names if name in fields}
        return {
            name: _conversation(value) if fields[name].type == "messages" else _without_provider_data(value)
            for name, value in rejected.removed_from(read_all(outputs, values)).items()
        }

    def _data(self, run: RunRow, event: Event) -> dict[str, Json] | None:
        if event.type in _STATUS_EVENTS:
            return {}
        if event.type == "run.failed":
            return {"error": _error(event.data["error"]["code"]).model_dump()}
        if event.type == "token" and run.version is not None:
            field = self._documents.get(run.document).review.streamed_output(event.node or "")
            if field:
                visit = digest([run.id, event.data["visit"]], 12)
                text, first = event.data["text"], event.data["first"]
                return {"field": field, "text": text, "first": first, "visit": visit}
        return None
