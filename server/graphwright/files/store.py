"""Stores each file's bytes once, under their hash. It doesn't ask who may read them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from sqlalchemy import bindparam, text
from sqlmodel import select

from graphwright.files.backends import Backend, Folder, key_of, open_backend
from graphwright.files.references import keep_stored
from graphwright.files.tables import FileRow, FileSpaceRow
from graphwright.settings import DEFAULT_MAX_FILE_MB
from graphwright.storage.columns import UtcDateTime, now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.core.file_drafts import FileDraft
from graphwright_nodes.kit import File

_SCRATCH_SECONDS = 24 * 3600
_WANT = text("""
    INSERT INTO file (id, size, wanted_at) VALUES (:id, :size, :now)
    ON CONFLICT (id) DO UPDATE SET wanted_at = excluded.wanted_at
""").bindparams(bindparam("now", type_=UtcDateTime))


class MissingBytes(OSError):
    """The database knows the file, and this process's store doesn't have it."""

    def __init__(self) -> None:
        super().__init__(
            "its bytes are not in this process's file store. "
            "Every server and worker needs the same GRAPHWRIGHT_FILE_STORE"
        )


class FileStore:
    def __init__(self, database: Database, backend: Backend, scratch: Path, max_bytes: int) -> None:
        self.database, self.max_bytes = database, max_bytes
        self._backend, self._scratch = backend, scratch

    @cached_property
    def _space(self) -> str:
        with self.database.read() as session:
            return session.exec(select(FileSpaceRow.id)).one()

    def draft(self, name: str) -> FileDraft:
        return FileDraft(self._scratch, name, self.max_bytes)

    def add(
        self, draft: FileDraft, declared_type: str | None, refer: Callable[[Transaction, File], object]
    ) -> File:
        """`refer` is called once the bytes are safe, to store what refers to the file."""
        file = draft.finish(declared_type)
        # This waits for a removal that is under way, and holds off the next.
        with self.database.write() as transaction:
            transaction.connection().execute(_WANT, {"id": file["id"], "size": file["size"], "now": now()})
        if not self._backend.has(key := key_of(self._space, file["id"])):
            self._backend.put(key, draft.path)
        with self.database.write() as transaction:
            if not keep_stored(transaction, [file["id"]]):
                raise OSError("it took longer to store than an unused file is kept")
            refer(transaction, file)
        return file

    def has(self, id: str) -> bool:
        return self._backend.has(key_of(self._space, id))

    def pieces(self, id: str, start: int, stop: int) -> Iterator[bytes]:
        try:
            return self._backend.pieces(key_of(self._space, id), start, stop)
        except FileNotFoundError:
            raise MissingBytes from None

    @contextmanager
    def on_disk(self, id: str) -> Iterator[Path]:
        if isinstance(self._backend, Folder):
            if not self._backend.has(key := key_of(self._space, id)):
                raise MissingBytes
            yield self._backend.path_of(key)
            return
        with self.database.read() as session:
            size = session.get_one(FileRow, id).size
        self._scratch.mkdir(parents=True, exist_ok=True)
        copy = self._scratch / uuid4().hex
        try:
            with copy.open("xb") as target:
                target.writelines(self.pieces(id, 0, size))
            yield copy
        finally:
            copy.unlink(missing_ok=True)

    def remove(self, transaction: Transaction, row: FileRow) -> None:
        """The row must be locked, so that nobody stores the same bytes meanwhile."""
        self._backend.delete(key_of(self._space, row.id))
        transaction.delete(row)

    def clear_scratch(self) -> None:
        """Deletes what a killed process left. Others may share the folder, so recent files stay."""
        for path in self._scratch.glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _SCRATCH_SECONDS:
                    path.unlink()


def open_store(
    database: Database, folder: Path, location: str | None = None, max_mb: float = DEFAULT_MAX_FILE_MB
) -> FileStore:
    """`folder` is the data folder. Without a `location`, the files lie in it too."""
    return FileStore(database, open_backend(location, folder), folder / "scratch", int(max_mb * 1024**2))
