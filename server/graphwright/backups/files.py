"""The files in a backup. Each is the entry files/ID."""

import hashlib
import shutil
from pathlib import Path
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sqlalchemy import Connection, inspect, select, union
from sqlmodel import col

from graphwright.files.backends import Backend, key_of
from graphwright.files.tables import FileRow, FileSpaceRow, RunFileRow, UploadRow, WorkflowFileRow

_FOLDER = "files/"
_DAMAGED = b"Damaged in the file store"
# Any other row is of a file that is still being stored, or is about to be removed.
_IN_USE = union(*(select(col(table.file)) for table in (RunFileRow, UploadRow, WorkflowFileRow)))


def sizes_of_files(database: Connection) -> dict[str, int]:
    if not inspect(database).has_table("file"):  # A backup doesn't migrate the database that it copies.
        return {}
    query = select(col(FileRow.id), col(FileRow.size)).where(col(FileRow.id).in_(_IN_USE))
    return dict(database.execute(query).all())


def space_of(database: Connection) -> str:
    return database.execute(select(col(FileSpaceRow.id))).scalar_one()


def pack_files(packed: ZipFile, backend: Backend, space: str, sizes: dict[str, int]) -> set[str]:
    """Returns the ids that the store doesn't have, or has other bytes for."""
    missing = set()
    for id, size in sizes.items():
        try:
            pieces = backend.pieces(key_of(space, id), 0, size)
        except FileNotFoundError:
            missing.add(id)
            continue
        entry = ZipInfo(_FOLDER + id)
        entry.compress_type, entry.file_size = ZIP_STORED, size  # Most files are compressed already.
        digest = hashlib.sha256()
        with packed.open(entry, "w") as target:
            for piece in pieces:
                digest.update(piece)
                target.write(piece)
        if digest.hexdigest() != id:
            missing.add(id)
            entry.comment = _DAMAGED  # It can't be taken out again, and must not stop a restore.
    return missing


def unpack_files(packed: ZipFile, backend: Backend, space: str, scratch: Path) -> None:
    draft = scratch / "file"
    for entry in packed.infolist():
        if not entry.filename.startswith(_FOLDER) or entry.is_dir() or entry.comment == _DAMAGED:
            continue
        id = entry.filename.removeprefix(_FOLDER)
        with packed.open(entry) as source, draft.open("w+b") as target:
            shutil.copyfileobj(source, target)
            target.seek(0)
            if hashlib.file_digest(target, "sha256").hexdigest() != id:
                raise BadZipFile(f"{_FOLDER}{id} has other bytes than its name says")
        backend.put(key_of(space, id), draft)
