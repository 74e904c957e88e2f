"""The small knowledge base that the gallery's question answering uses."""

from contextlib import suppress

from graphwright.errors import Refusal
from graphwright.examples import sample_documents
from graphwright.knowledge import documents
from graphwright.knowledge.bases import KnowledgeBase, KnowledgeBases
from graphwright.knowledge.tables import BaseName
from graphwright.storage.database import Database

NAME = "Sample shop"
_SECONDS = 60


def install(bases: KnowledgeBases, database: Database, workspace: str) -> KnowledgeBase:
    """Create it, and wait until it can be searched. One that has documents is left as it is."""
    base = BaseName(workspace, NAME)
    with suppress(Refusal):
        bases.create(base, None)
    if not documents.listed(database, base):
        for id in [documents.upload(database, base, name, body) for name, body in sample_documents().items()]:
            documents.wait_until_indexed(database, base, id, _SECONDS)
    return bases.get(base)
