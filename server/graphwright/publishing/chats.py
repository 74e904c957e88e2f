"""The live versions that hold a conversation. They are found without reading any document."""

from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session, col, select

from graphwright.hashing import digest
from graphwright.language.document import Document
from graphwright.publishing.tables import VersionRow
from graphwright.workflows.tables import WorkflowRow

_IS_LIVE = (col(WorkflowRow.id) == VersionRow.workflow) & (col(WorkflowRow.live) == VersionRow.number)
_LIVE_CHATS = (
    select(VersionRow.workflow, VersionRow.chat_name, VersionRow.document, VersionRow.created_at)
    .join(WorkflowRow, _IS_LIVE)
    .where(col(VersionRow.chat_key).is_not(None))
)


class LiveChat(NamedTuple):
    workflow: str
    name: str
    document: str
    published_at: datetime


def chat_field(document: Document) -> str:
    """The messages field that is both an input and an output. Empty if there is none."""
    chats = {name for name, each in document.state.items() if each.type == "messages"}
    both = chats if document.output is None else chats.intersection(document.output)
    return next((name for name in document.input or () if name in both), "")


def name_if_chat(version: VersionRow, document: Document) -> None:
    if chat_field(document):
        version.chat_name, version.chat_key = document.name, digest(document.name)


def live_chats(
    session: Session, workspace: str, workflow: str | None = None, name: str | None = None
) -> list[LiveChat]:
    """The first published first."""
    query = _LIVE_CHATS.where(WorkflowRow.workspace == workspace).order_by(col(VersionRow.created_at))
    if workflow is not None:
        query = query.where(VersionRow.workflow == workflow)
    if name is not None:
        query = query.where(VersionRow.chat_key == digest(name))
    return list(map(LiveChat._make, session.exec(query)))
