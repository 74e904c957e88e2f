"""A run keeps the document that it started with. Each is stored, planned and compiled once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sqlmodel import select

from graphwright.compiler.keys import digest
from graphwright.compiler.program import Program
from graphwright.compiler.sandbox import Sandbox
from graphwright.runs.refusal import Refusal
from graphwright.runs.workflows import Workflows
from graphwright.storage.database import Database, Transaction
from graphwright.storage.tables import DocumentRow
from graphwright.workflow.checks import Checked
from graphwright.workflow.document import Document, parse_document
from graphwright.workflow.plan import GraphPlan
from graphwright.workflow.planner import Planner
from graphwright_nodes.kit import Json


@dataclass(eq=False)
class Pinned:
    hash: str
    raw: Json
    plan: GraphPlan
    sandbox: Sandbox

    @property
    def document(self) -> Document:
        assert isinstance(self.plan.spec, Document)
        return self.plan.spec

    @property
    def outputs(self) -> list[str]:
        return list(self.document.state if self.document.output is None else self.document.output)

    @cached_property
    def program(self) -> Program:
        return Program(self.plan, self.sandbox)

    def store(self, transaction: Transaction) -> None:
        if transaction.exec(select(DocumentRow.hash).where(DocumentRow.hash == self.hash)).first() is None:
            transaction.add(DocumentRow(hash=self.hash, body=self.raw))


def require_runnable(checked: Checked) -> None:
    if errors := checked.errors:
        place = f"At `{errors[0].node}`: " if errors[0].node else ""
        more = f" There are {len(errors) - 1} more errors." if len(errors) > 1 else ""
        message = f"The workflow can't run yet. {place}{errors[0].message}{more}"
        raise Refusal(422, "invalid-workflow", message, diagnostics=[error.model_dump() for error in errors])


class Pins:
    def __init__(self, database: Database, workflows: Workflows, sandbox: Sandbox) -> None:
        self._database, self._workflows, self._sandbox = database, workflows, sandbox
        self.get = lru_cache(maxsize=64)(self._load)

    def current(self, workflow: str) -> Pinned:
        """Today's document, with the saved workflows inside it. Refuses one that has errors."""
        checked = self._workflows.check(self._workflows.get(workflow).document, workflow)
        require_runnable(checked)
        return Pinned(digest(checked.standalone), checked.standalone, checked.plan, self._sandbox)

    def _load(self, hash: str) -> Pinned:
        with self._database.read() as session:
            raw = session.get_one(DocumentRow, hash).body
        return Pinned(hash, raw, Planner().plan(parse_document(raw)), self._sandbox)
