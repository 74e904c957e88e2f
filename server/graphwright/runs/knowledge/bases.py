"""Creating, changing and deleting knowledge bases."""

import re
from typing import Any

from pydantic import BaseModel, Field
from sqlmodel import Session, col, func, select, update

from graphwright.runs.engine import Engine
from graphwright.runs.knowledge.documents import TOPIC, index_again, require_base
from graphwright.runs.knowledge.embedding import Embeddings
from graphwright.runs.knowledge.search import find_base
from graphwright.runs.refusal import Refusal, bad_input
from graphwright.storage.knowledge_tables import DISCARDED, READY, BaseRow, EditionRow
from graphwright.storage.word_index import WordIndex
from graphwright_nodes.kit import NodeError

_NAME = re.compile(r"\w([\w .-]{0,62}[\w.-])?")


class KnowledgeBase(BaseModel):
    name: str
    embeddings: Embeddings | None = Field(description="Null for search by keywords alone.")
    documents: int = Field(description="How many can be searched.")
    chunks: int


def listed(engine: Engine) -> list[KnowledgeBase]:
    with engine.database.read() as session:
        rows = sorted(session.exec(select(BaseRow)), key=lambda row: row.name.casefold())
        return [_view(session, row) for row in rows]


def get(engine: Engine, name: str) -> KnowledgeBase:
    with engine.database.read() as session:
        return _view(session, require_base(session, name))


def create(engine: Engine, name: str, embeddings: Embeddings | None) -> KnowledgeBase:
    if not _NAME.fullmatch(name := name.strip()):
        message = "A name has up to 64 letters, digits, spaces, dots or hyphens, and starts with no sign."
        raise bad_input(message, path="name")
    row = BaseRow(name=name, embeddings=_tried(engine, embeddings))
    with engine.database.write() as transaction:
        if find_base(transaction, name):
            raise Refusal(409, "name-taken", f"There is a knowledge base `{name}` already.")
        transaction.add(row)
        WordIndex(transaction, row.id).create()
    return get(engine, name)


def set_embeddings(engine: Engine, name: str, embeddings: Embeddings | None) -> KnowledgeBase:
    if get(engine, name).embeddings != embeddings:
        chosen = _tried(engine, embeddings)
        with engine.database.write() as transaction:
            base = require_base(transaction, name)
            base.embeddings = chosen
            index_again(transaction, base)
        engine.knowledge.forget(base.id)
    return get(engine, name)


def delete(engine: Engine, name: str) -> None:
    with engine.database.write() as transaction:
        base = require_base(transaction, name)
        transaction.exec(update(EditionRow).where(col(EditionRow.base) == base.id).values(stage=DISCARDED))
        WordIndex(transaction, base.id).drop()
        transaction.delete(base)
        transaction.changed.add(TOPIC)
    engine.knowledge.forget(base.id)


def _tried(engine: Engine, embeddings: Embeddings | None) -> dict[str, Any] | None:
    """The choice as it is stored, once it has been seen to work."""
    if embeddings is None:
        return None
    try:
        engine.call(engine.knowledge.embedder.embed(embeddings, ["Hello"]))
    except NodeError as error:
        raise bad_input(error.message, path="embeddings") from None
    return embeddings.model_dump()


def _view(session: Session, base: BaseRow) -> KnowledgeBase:
    totals = select(func.count(), func.sum(EditionRow.chunks))
    count, chunks = session.exec(totals.where(EditionRow.base == base.id, EditionRow.stage == READY)).one()
    return KnowledgeBase(name=base.name, embeddings=base.embeddings, documents=count, chunks=chunks or 0)
