"""The dependents of the draft: its saved tests, and the workflows that use it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import ClassVar

from sqlalchemy import Text, type_coerce
from sqlmodel import Session, select

from graphwright.dependents.dependent import Edition, Kind, counted, named
from graphwright.language.checks import Checked, check
from graphwright.language.saved_test import SavedTest
from graphwright.saved_tests import store
from graphwright.saved_tests.renaming import with_current_names
from graphwright.workflows.copies import saved_document
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json


@dataclass
class Tests:
    """They aren't replayed here, because a draft often has errors just after an edit."""

    kind: ClassVar[Kind] = "tests"

    session: Session
    workflow: str

    def broken_by(self, edition: Edition) -> Iterator[str]:
        by_reason: dict[str, list[str]] = {}
        for test in self._tests:
            if reason := next(_gaps(with_current_names(test, edition.plan), edition), None):
                by_reason.setdefault(reason, []).append(test.name)
        for reason, names in by_reason.items():
            yield f"This fails {named('saved test', names)}: {reason}"

    def ended(self, *, for_good: bool) -> Iterator[str]:
        if self._tests:
            yield f"{counted(len(self._tests), 'saved test')} will be deleted."

    @cached_property
    def _tests(self) -> list[SavedTest]:
        return [SavedTest.model_validate(row.body) for row in store.rows(self.session, self.workflow)]


def _gaps(test: SavedTest, edition: Edition) -> Iterator[str]:
    """What the test expects, and the edition lacks."""
    if not test.fork and test.state is None and (refusal := edition.refusal_of(test.input)):
        yield refusal
    for step in (step for step in test.steps if not edition.plan.is_planned(step.node)):
        if (node := edition.plan.find(step.node)) is None:
            around = accumulate(step.node.split("/"), lambda outer, id: f"{outer}/{id}")
            outermost = next(path for path in around if edition.plan.find(path) is None)
            yield f"there is no node `{outermost}`."
            continue
        ports = {*node.ports, "out", "error"}
        yield from (f"`{step.node}` has no port `{port}`." for port in step.ports if port not in ports)
        yield from (f"there is no field `{name}`." for name in step.writes if name not in node.fields)
    yield from (f"there is no output `{name}`." for name in test.output if name not in edition.outputs)


@dataclass
class Parents:
    """The drafts that run this workflow. Their published versions hold a copy, and are safe."""

    kind: ClassVar[Kind] = "workflows"

    session: Session
    workspace: str
    workflow: str

    def broken_by(self, edition: Edition) -> Iterator[str]:
        for parent in self._rows:
            checked = self._check(parent, edition.raw)
            name = checked.plan.document.name
            for error in checked.errors:
                place = f" at `{error.node}`" if error.node else ""
                yield f"The workflow “{name}” uses this one, and will have an error{place}: {error.message}"
            for fault in Tests(self.session, parent.id).broken_by(Edition(parent.document, checked.plan)):
                yield f"The workflow “{name}” uses this one. {fault}"

    def ended(self, *, for_good: bool) -> Iterator[str]:
        if names := [row.document.get("name", "Untitled") for row in self._rows]:
            yield (
                f"It is used by {named('workflow', names)}. A draft that uses it will no longer run. "
                "Published versions keep their copy."
            )

    def _check(self, parent: WorkflowRow, own: Json) -> Checked:
        def lookup(id: str) -> Json:
            return own if id == self.workflow else saved_document(self.session, self.workspace, id)

        return check(parent.document, lookup, parent.id)

    @cached_property
    def _rows(self) -> list[WorkflowRow]:
        mentioning = select(WorkflowRow).where(
            WorkflowRow.workspace == self.workspace,
            type_coerce(WorkflowRow.document, Text).contains(self.workflow),
        )
        own = saved_document(self.session, self.workspace, self.workflow)
        return [
            row
            for row in self.session.exec(mentioning.order_by(WorkflowRow.id)).all()
            if self._check(row, own).standalone.get("workflows", {}).get(self.workflow) is own
        ]
