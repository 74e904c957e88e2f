"""The `Files` service of a run, and of a node that is tried alone."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Session

from graphwright.files import references
from graphwright.files.store import FileStore, MissingBytes
from graphwright.runtime.host import HostError
from graphwright.storage.database import Transaction
from graphwright_nodes.core.file_drafts import FileContent
from graphwright_nodes.core.files import is_file
from graphwright_nodes.kit import File, NodeError

# Long transfers must not take the threads that runs read the database with.
_transfers = ThreadPoolExecutor(4, thread_name_prefix="files")


@contextmanager
def _failing_the_node(what: str) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        raise HostError(str(error)) from error
    except OSError as error:
        is_transient = not isinstance(error, MissingBytes)
        raise NodeError("storage", f"{what}: {error}.", transient=is_transient) from None


@dataclass(frozen=True)
class NodeFiles:
    store: FileStore
    may_open: Callable[[Session, str], object]
    refer: Callable[[Transaction, File], object]

    @property
    def max_bytes(self) -> int:
        return self.store.max_bytes

    @asynccontextmanager
    async def on_disk(self, file: File) -> AsyncIterator[Path]:
        cleanup = ExitStack()

        def fetch() -> Path:
            with _failing_the_node(f"`{file['name']}` can't be read"):
                if not (is_file(file) and self.store.database.fetch(self.may_open, file["id"])):
                    raise NodeError(
                        "no-file",
                        f"`{file['name']:.200}` was not given to this run, or made by it. "
                        "An id alone doesn't open a file.",
                    )
                return cleanup.enter_context(self.store.on_disk(file["id"]))

        fetching = _transfers.submit(fetch)
        try:
            yield await asyncio.wrap_future(fetching)
        finally:
            fetching.add_done_callback(lambda _: cleanup.close())  # After a cancel, it may still be at work.

    async def save(self, name: str, content: FileContent, type: str | None = None) -> File:
        with _failing_the_node(f"`{name:.200}` can't be stored"), self.store.draft(name) as draft:
            await draft.take(content)
            return await asyncio.wrap_future(_transfers.submit(self.store.add, draft, type, self.refer))


def files_of_run(store: FileStore, run: str) -> NodeFiles:
    return NodeFiles(
        store,
        lambda session, id: references.is_held(session, run, id),
        lambda transaction, file: references.hold(transaction, run, file),
    )


def files_of_builder(store: FileStore, account: str, workspace: str) -> NodeFiles:
    """What it makes counts as that person's upload."""

    def may_open(session: Session, id: str) -> File | None:
        own = references.uploaded_by(session, account, id)
        return own or references.shown_to_builders(session, workspace, id)

    return NodeFiles(store, may_open, partial(references.note_upload, account))
