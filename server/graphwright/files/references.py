"""What refers to each file: uploads, runs and workflows. An id alone gives no right to anything."""

from collections.abc import Collection, Iterable
from typing import Any

from pydantic_core import to_json
from sqlalchemy import bindparam, column, exists, table, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, col, select, update

from graphwright.errors import Refusal, bad_input
from graphwright.files.tables import FileRow, Reference, RunFileRow, UploadRow, WorkflowFileRow
from graphwright.storage.columns import now
from graphwright.storage.database import Transaction
from graphwright.storage.locks import to_keep
from graphwright_nodes.core.files import files_in
from graphwright_nodes.kit import File, Json

_BATCH_SIZE = 500
# Its own package is above this one.
_RUN = table("run", column("id"), column("workspace"))
_HELD = select(RunFileRow.file).where(RunFileRow.run == bindparam("run"))
_COPY_HOLDS = text("""
    INSERT INTO run_file (file, run, name, type)
    SELECT file, :run, name, type FROM run_file WHERE run = :source
""")


def distinct_files(value: Json) -> list[File]:
    """Most values have none, and their JSON tells that faster than a walk."""
    return (
        list({file["id"]: file for file in files_in(value)}.values()) if b'"size":' in to_json(value) else []
    )


def unknown_file(file: File) -> Refusal:
    """It doesn't tell a file that is gone from somebody else's."""
    message = f"`{file['name']:.200}` is not a file that you uploaded or may see, or it was removed."
    return bad_input(f"{message} Upload it again.", file=file["id"])


def keep_stored(transaction: Transaction, ids: Iterable[str]) -> set[str]:
    """Those of the files that exist. None of them is removed until the transaction ends."""
    ids, found = sorted(ids), set[str]()
    for start in range(0, len(ids), _BATCH_SIZE):
        query = select(FileRow.id).where(col(FileRow.id).in_(ids[start : start + _BATCH_SIZE]))
        found.update(transaction.exec(to_keep(query)))
    return found


def _refer(
    transaction: Transaction, kind: type[Reference], files: Collection[File], **keys: str
) -> list[File]:
    """Returns the files that don't exist. The others get a row, with their latest name."""
    stored = keep_stored(transaction, (file["id"] for file in files))
    named = {file["id"]: {"name": file["name"], "type": file["type"]} for file in files}
    if stored:
        insert: Any = (postgresql if transaction.is_postgres else sqlite).insert(kind)
        renamed = {"name": insert.excluded.name, "type": insert.excluded.type}
        upsert = insert.on_conflict_do_update(index_elements=["file", *keys], set_=renamed)
        transaction.connection().execute(upsert, [{"file": id, **keys, **named[id]} for id in sorted(stored)])
    return [file for file in files if file["id"] not in stored]


def note_upload(sender: str, transaction: Transaction, file: File) -> None:
    _refer(transaction, UploadRow, [file], sender=sender)


def note_in_workflow(transaction: Transaction, workspace: str, files: Collection[File]) -> None:
    """It also puts off their removal, which may have looked through the workflows just before."""
    for id in sorted(file["id"] for file in files):
        transaction.exec(update(FileRow).filter_by(id=id).values(wanted_at=now()))
    _refer(transaction, WorkflowFileRow, files, workspace=workspace)


def hold(transaction: Transaction, run: str, value: Json) -> None:
    """Gives the run every file in the value. Whoever sent the value must be known to have a right to them."""
    if gone := _refer(transaction, RunFileRow, distinct_files(value), run=run):
        raise unknown_file(gone[0])


def hold_from_workflow(transaction: Transaction, workspace: str, run: str, files: Collection[File]) -> None:
    """A document may name a file that its author had no right to, or that is on another server."""
    granted = [file for file in files if transaction.get(WorkflowFileRow, (file["id"], workspace))]
    _refer(transaction, RunFileRow, granted, run=run)


def copy_holds(transaction: Transaction, source: str, run: str) -> None:
    """For a new run that holds nothing yet. The source must be kept until the transaction ends."""
    transaction.connection().execute(_COPY_HOLDS, {"source": source, "run": run})


def held_by(session: Session, run: str) -> set[str]:
    return set(session.exec(_HELD, params={"run": run}))


def is_held(session: Session, run: str, id: str) -> bool:
    return session.get(RunFileRow, (id, run)) is not None


def size_of(session: Session, id: str) -> int:
    return session.get_one(FileRow, id).size


def _as_file(session: Session, id: str, reference: Reference | None) -> File | None:
    if reference is None:
        return None
    return {"id": id, "name": reference.name, "type": reference.type, "size": size_of(session, id)}


def uploaded_by(session: Session, sender: str, id: str) -> File | None:
    return _as_file(session, id, session.get(UploadRow, (id, sender)))


def shown_to_builders(session: Session, workspace: str, id: str) -> File | None:
    """Builders see every run and every workflow of their workspace."""
    is_there = exists().where(_RUN.c.id == RunFileRow.run, _RUN.c.workspace == workspace)
    held = session.exec(select(RunFileRow).filter_by(file=id).where(is_there).limit(1)).first()
    return _as_file(session, id, held or session.get(WorkflowFileRow, (id, workspace)))
