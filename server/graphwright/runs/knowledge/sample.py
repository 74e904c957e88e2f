"""The small knowledge base that the gallery's question answering uses."""

from contextlib import suppress

from graphwright.examples import sample_documents
from graphwright.runs.engine import Engine
from graphwright.runs.knowledge import bases, documents
from graphwright.runs.refusal import Refusal

NAME = "Sample shop"
_SECONDS = 60


def install(engine: Engine) -> bases.KnowledgeBase:
    """Create it, and wait until it can be searched. One that has documents is left as it is."""
    with suppress(Refusal):
        bases.create(engine, NAME, None)
    if not documents.listed(engine, NAME):
        for id in [documents.upload(engine, NAME, name, body) for name, body in sample_documents().items()]:
            documents.settled(engine, NAME, id, _SECONDS)
    return bases.get(engine, NAME)
