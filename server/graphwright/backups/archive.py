"""A backup is a zip file with the secret key, the files and a SQLite database, also for PostgreSQL."""

import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine
from sqlmodel import select, update

from graphwright.accounts.tables import AccountTokenRow
from graphwright.backups import files
from graphwright.connections.secret_key import open_vault
from graphwright.connections.tables import ConnectionRow
from graphwright.connections.vault import KEY_FILE, kept_secret
from graphwright.files.backends import Backend
from graphwright.files.tables import FileSpaceRow
from graphwright.knowledge.tables import BaseRow, EditionRow
from graphwright.knowledge.upgrading import stored_chunks
from graphwright.knowledge.word_index import WordIndex, terms_of
from graphwright.runs.hold import set_hold
from graphwright.runs.tables import RunRow
from graphwright.storage.columns import new_id
from graphwright.storage.copying import copy_rows
from graphwright.storage.database import DATABASE_FILE, Database, Transaction, UnusableDatabase
from graphwright.storage.files import replace_durably
from graphwright.workflows.tables import WorkflowRow

Result = TypeVar("Result")

_USER_DATA_TABLES = (WorkflowRow, RunRow, ConnectionRow, BaseRow, AccountTokenRow)


def back_up(folder: Path, url: str | None, key: str | None, backend: Backend, archive: Path) -> set[str]:
    """Copies a snapshot of the database, without blocking writers. Returns the files that it lacks."""
    if not url and not (folder / DATABASE_FILE).exists():
        raise UnusableDatabase(f"There is no Graphwright data in {folder}. Name its folder with --data-dir.")
    live = Database(url).engine if url else _unmigrated(folder / DATABASE_FILE)
    # Build it in the same folder and rename it, so that a partial backup never appears.
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        copy, unfinished = Path(scratch, DATABASE_FILE), Path(scratch, "backup.zip")
        if url:
            _copy(Database(url), Database(copy))
        else:
            uri = f"{(folder / DATABASE_FILE).resolve().as_uri()}?mode=rw"
            with closing(sqlite3.connect(uri, uri=True)) as source:
                source.execute("VACUUM INTO ?", [str(copy)])
        with _unmigrated(copy).connect() as copied:
            vault, sizes = open_vault(copied, folder, key), files.sizes_of_files(copied)
        unfinished.touch(mode=0o600)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as packed:
            packed.write(copy, DATABASE_FILE)
            packed.writestr(KEY_FILE, vault.key)
            missing = (
                files.pack_files(packed, backend, _read(live, files.space_of), sizes) if sizes else set()
            )
        replace_durably(unfinished, archive)
    # One that was removed since the snapshot is no loss.
    return missing and missing & _read(live, files.sizes_of_files).keys()


def restore(
    archive: Path, folder: Path, url: str | None, key: str | None, backend: Backend, *, on_hold: bool
) -> None:
    """Refuses a folder or database that has data, so that nothing is overwritten."""
    _require_empty(folder, url)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch, _opened(archive) as packed:
        copy, backup_key = (
            Path(packed.extract(DATABASE_FILE, scratch)),
            packed.read(KEY_FILE).decode().strip(),
        )
        saved = Database(copy)  # Migrates an older backup, and refuses a newer one.
        if (key or kept_secret(folder / KEY_FILE, lambda: backup_key)) != backup_key:
            where = "GRAPHWRIGHT_SECRET_KEY" if key else folder / KEY_FILE
            raise UnusableDatabase(f"The backup has another secret key than {where}. Remove that first.")
        with saved.write() as transaction:
            set_hold(transaction, on_hold)
            transaction.exec(update(FileSpaceRow).values(id=new_id()))
        target = Database(url) if url else saved
        files.unpack_files(packed, backend, _read(target.engine, files.space_of), Path(scratch))
        if url:
            _copy(saved, target)
        else:
            saved.engine.dispose()
            replace_durably(copy, folder / DATABASE_FILE)


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as packed:
            yield packed
    except (zipfile.BadZipFile, KeyError, zlib.error) as error:
        raise UnusableDatabase(f"{archive} is damaged, or isn't a Graphwright backup: {error}") from None


def _unmigrated(file: Path) -> Engine:
    return create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool)


def _read(engine: Engine, query: Callable[[Connection], Result]) -> Result:
    with engine.connect() as connection:
        return query(connection)


def _require_empty(folder: Path, url: str | None) -> None:
    if url:
        with Database(url).read() as session:
            if any(session.exec(select(table).limit(1)).first() for table in _USER_DATA_TABLES):
                raise UnusableDatabase("That database is in use. Restore into a new, empty one.")
    elif (folder / DATABASE_FILE).exists():
        raise UnusableDatabase(f"{folder} has data already. Restore into a new folder, with --data-dir.")


def _copy(source: Database, target: Database) -> None:
    with source.read() as session, target.write() as transaction:
        copy_rows(session.connection(), transaction.connection())
        _index_words(transaction)
    # Closing the last connection also folds SQLite's write-ahead log into its file.
    source.engine.dispose()
    target.engine.dispose()


def _index_words(transaction: Transaction) -> None:
    for base in transaction.exec(select(BaseRow.id)).all():
        index = WordIndex(transaction, base)
        index.create()
        for edition in transaction.exec(select(EditionRow).where(EditionRow.base == base)).all():
            if terms := terms_of(edition.name, stored_chunks(transaction, edition.number)):
                index.add(edition.number, 0, terms)
