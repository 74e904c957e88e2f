"""Which files the sender of a request may read, and so may also put in a run or a workflow."""

from collections.abc import Iterable
from itertools import chain

from sqlmodel import Session

from graphwright.accounts.person import Person
from graphwright.accounts.roles import in_each_workspace
from graphwright.api.access import person, workspace
from graphwright.api.permissions import caller, sender
from graphwright.api.shapes import database, use
from graphwright.approvals import inbox
from graphwright.errors import not_found
from graphwright.files import references
from graphwright.storage.workspaces import keep_workspace
from graphwright.triggers.caller_view import CallerView
from graphwright_nodes.core.files import FILE_ID, files_in
from graphwright_nodes.kit import File, Json


def _readable(session: Session, id: str) -> File | None:
    """Any of a person's workspaces will do: a link to a file names none, and they could upload it anyway."""
    if own := references.uploaded_by(session, sender(), id):
        return own
    if key := caller():
        return _find(id, use(CallerView).values_with(session, key, id))
    found = (_shown_to(session, there, id) for there in in_each_workspace(session, person()))
    return next(filter(None, found), None)


def _shown_to(session: Session, reader: Person, id: str) -> File | None:
    if reader.builds:
        return references.shown_to_builders(session, reader.workspace, id)
    outputs = use(CallerView).values_with(session, reader, id) if reader.role == "member" else ()
    return _find(id, chain(inbox.approvals_with(session, reader, id), outputs))


def _find(id: str, shown: Iterable[Json]) -> File | None:
    return next((file for value in shown for file in files_in(value) if file["id"] == id), None)


def require_readable(id: str) -> File:
    """The file, under the name that the sender knows it by."""
    with database().read() as session:
        if not (FILE_ID.fullmatch(id) and (file := _readable(session, id))):
            raise not_found("file")
        return {**file, "size": references.size_of(session, id)}


def require_sendable(value: Json) -> None:
    """Call it for any value that a run gets from a request. The run will hold the files in it."""
    if not (files := references.distinct_files(value)):
        return
    with database().read() as session:
        sizes = {
            file["id"]: references.size_of(session, file["id"])
            for file in files
            if _readable(session, file["id"])
        }
    for file in files_in(value):
        if sizes.get(file["id"]) != file["size"]:
            raise references.unknown_file(file)


def keep_for_workflow(value: Json) -> None:
    """Call it before a document, a test or a schedule is saved. It passes over files from another server."""
    if files := references.distinct_files(value):
        with database().write() as transaction:
            keep_workspace(transaction, workspace())
            readable = [file for file in files if _readable(transaction, file["id"])]
            references.note_in_workflow(transaction, workspace(), readable)
