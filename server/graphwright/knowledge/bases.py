"""Creating, changing and deleting knowledge bases."""

import re
from typing import Any

from pydantic import BaseModel, Field
from sqlmodel import Session, func, select

from graphwright.errors import Conflict, bad_input
from graphwright.event_loop import EventLoop
from graphwright.knowledge import jobs
from graphwright.knowledge.documents import editions_of, lock_named_base, reindex, require_base
from graphwright.knowledge.embedding import Embeddings
from graphwright.knowledge.search import Search, find_base
from graphwright.knowledge.tables import READY, TOPIC, BaseName, BaseRow, EditionRow
from graphwright.knowledge.word_index import WordIndex
from graphwright.storage.database import Database
from graphwright.storage.locks import lock
from graphwright.storage.workspaces import keep_workspace
from graphwright_nodes.kit import NodeError

_NAME = re.compile(r"\w([\w .-]{0,62}[\w.-])?")


class KnowledgeBase(BaseModel):
    name: str
    embeddings: Embeddings | None = Field(description="Null for search by keywords alone.")
    documents: int = Field(description="How many can be searched.")
    chunks: int


def _view(session: Session, base: BaseRow) -> KnowledgeBase:
    totals = select(func.count(), func.sum(EditionRow.chunks))
    count, chunks = session.exec(totals.where(EditionRow.base == base.id, EditionRow.stage == READY)).one()
    return KnowledgeBase(name=base.name, embeddings=base.embeddings, documents=count, chunks=chunks or 0)


class KnowledgeBases:
    def __init__(self, database: Database, search: Search, loop: EventLoop) -> None:
        self._database = database
        self._search = search
        self._loop = loop

    def listed(self, workspace: str) -> list[KnowledgeBase]:
        with self._database.read() as session:
            rows = sorted(
                session.exec(select(BaseRow).filter_by(workspace=workspace)),
                key=lambda row: row.name.casefold(),
            )
            return [_view(session, row) for row in rows]

    def get(self, name: BaseName) -> KnowledgeBase:
        with self._database.read() as session:
            return _view(session, require_base(session, name))

    def create(self, name: BaseName, embeddings: Embeddings | None) -> KnowledgeBase:
        name = name._replace(name=name.name.strip())
        if not _NAME.fullmatch(name.name):
            message = "Use up to 64 letters, digits, spaces, dots or hyphens. Start with a letter or digit."
            raise bad_input(message, path="name")
        row = BaseRow(
            workspace=name.workspace, name=name.name, embeddings=self._tested(name.workspace, embeddings)
        )
        with self._database.write() as transaction:
            keep_workspace(transaction, name.workspace)
            lock(transaction, "knowledge base", *name)
            if find_base(transaction, name):
                raise Conflict("name-taken", f"There is a knowledge base `{name.name}` already.")
            transaction.add(row)
            WordIndex(transaction, row.id).create()
        return self.get(name)

    def set_embeddings(self, name: BaseName, embeddings: Embeddings | None) -> KnowledgeBase:
        if self.get(name).embeddings != embeddings:
            chosen = self._tested(name.workspace, embeddings)
            with self._database.write() as transaction:
                base = lock_named_base(transaction, name)
                base.embeddings = chosen
                reindex(transaction, base)
            self._search.forget(base.id)
        return self.get(name)

    def delete(self, name: BaseName) -> None:
        with self._database.write() as transaction:
            base = lock_named_base(transaction, name)
            for editions in editions_of(transaction, base.id).values():
                for edition in editions:
                    jobs.discard(transaction, edition)
            WordIndex(transaction, base.id).drop()
            transaction.delete(base)
            transaction.changed.add(TOPIC)
        self._search.forget(base.id)

    def _tested(self, workspace: str, embeddings: Embeddings | None) -> dict[str, Any] | None:
        """Tests the embedding model, and returns its settings in the form that we store."""
        if embeddings is None:
            return None
        try:
            self._loop.run(self._search.embedder.embed(workspace, embeddings, ["Hello"]))
        except NodeError as error:
            raise bad_input(error.message, path="embeddings") from None
        return embeddings.model_dump()
