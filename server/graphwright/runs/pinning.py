"""A run keeps the document that it started with. Each is stored, planned and compiled once."""

import asyncio
import math
import threading
from dataclasses import dataclass
from functools import cached_property

from cachetools import LRUCache
from sqlalchemy import bindparam, text
from sqlmodel import select

from graphwright.files.references import distinct_files, hold_from_workflow
from graphwright.hashing import digest
from graphwright.language.checks import Checked, check, require_runnable
from graphwright.language.document import Document, parse_document
from graphwright.language.plan import GraphPlan
from graphwright.language.planner import Planner
from graphwright.language.review import Review
from graphwright.runs.tables import DocumentRow, RunRow
from graphwright.runtime.program import Program
from graphwright.sandbox import Sandbox
from graphwright.storage.columns import JsonText
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import to_keep
from graphwright.workflows.copies import saved_document
from graphwright.workflows.store import require_workflow, revisions
from graphwright_nodes.kit import File, Json

_CACHE_SIZE = 64
_KEEP = to_keep(select(DocumentRow.hash).where(DocumentRow.hash == bindparam("hash")))
_ADD = text("INSERT INTO document (hash, body) VALUES (:hash, :body) ON CONFLICT DO NOTHING").bindparams(
    bindparam("body", type_=JsonText)
)


@dataclass(eq=False)
class PinnedDocument:
    hash: str
    raw: Json
    plan: GraphPlan
    sandbox: Sandbox

    @property
    def document(self) -> Document:
        return self.plan.document

    @property
    def outputs(self) -> list[str]:
        return list(self.document.output_fields)

    @cached_property
    def review(self) -> Review:
        return Review(self.plan, self.outputs)

    @cached_property
    def program(self) -> Program:
        return Program(self.plan, self.sandbox)

    @cached_property
    def _files(self) -> list[File]:
        return distinct_files(self.raw)

    def store_for(self, transaction: Transaction, run: RunRow) -> None:
        """Also gives the run the files that the document names, such as a field's default."""
        self.store(transaction)
        hold_from_workflow(transaction, run.workspace, run.id, self._files)

    def store(self, transaction: Transaction) -> None:
        if transaction.exec(_KEEP, params={"hash": self.hash}).first() is None:
            transaction.connection().execute(_ADD, {"hash": self.hash, "body": self.raw})


class PinnedDocuments:
    def __init__(self, database: Database, sandbox: Sandbox) -> None:
        self._database, self._sandbox = database, sandbox
        self._by_hash: LRUCache[str, PinnedDocument] = LRUCache(_CACHE_SIZE)
        # By workflow: its draft, and the revisions of the saved workflows that went into it.
        self._drafts: LRUCache[str, tuple[PinnedDocument, dict[str, int]]] = LRUCache(_CACHE_SIZE)
        self._lock = threading.Lock()

    def draft(self, workflow: str) -> PinnedDocument:
        """The current draft, with the saved workflows that it uses. Refuses a draft with errors."""
        with self._lock:
            cached, used_revisions = self._drafts.get(workflow, (None, {}))
        used = [workflow]
        with self._database.read() as session:
            if cached and revisions(session, used_revisions) == used_revisions:
                return cached
            saved = require_workflow(session, workflow)

            def lookup(id: str) -> Json:
                used.append(id)
                return saved_document(session, saved.workspace, id)

            checked = check(saved.document, lookup, workflow)
            used_revisions = revisions(session, used)
        pinned = self.pin(checked)
        with self._lock:
            self._drafts[workflow] = pinned, used_revisions
        return pinned

    def pin(self, checked: Checked) -> PinnedDocument:
        """Refuses a document that has errors."""
        require_runnable(checked)
        return PinnedDocument(digest(checked.standalone), checked.standalone, checked.plan, self._sandbox)

    def get(self, hash: str) -> PinnedDocument:
        with self._lock:
            if cached := self._by_hash.get(hash):
                return cached
        with self._database.read() as session:
            raw = session.get_one(DocumentRow, hash).body
        # A run that an earlier release started goes on, whatever its size.
        plan = Planner(max_nodes=math.inf).plan(parse_document(raw))
        pinned = PinnedDocument(hash, raw, plan, self._sandbox)
        with self._lock:
            return self._by_hash.setdefault(hash, pinned)

    async def program(self, hash: str) -> Program:
        """Reads and compiles in another thread, so that the event loop isn't blocked."""
        with self._lock:
            cached = self._by_hash.get(hash)
        if cached and "program" in vars(cached):
            return cached.program
        return await asyncio.to_thread(lambda: self.get(hash).program)
