"""What a visit that asks a person must show them.

The nodes of a step see the state from before it. For parallel approvals that would let one person agree to
a value that another has just replaced. So an approval sees such edits at once, and is asked again for each.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright.language.grounds import Grounds, grounds_of, rests_on
from graphwright.python_source import template_names
from graphwright.runtime import keys
from graphwright.runtime.host import Call, Edit
from graphwright_nodes.kit import Json, Question

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

EDITS = "edits"


@dataclass(frozen=True)
class ParallelEdits:
    # Stands for the last edit by another approval, and is empty without one.
    round: str = ""
    values: dict[str, Json] = field(default_factory=dict)
    # Those of `values` that come from this visit's earlier answers, and that it must therefore write.
    own: dict[str, Json] = field(default_factory=dict)


class Asking:
    def __init__(self, visit: "Visit") -> None:
        self._visit = visit
        self._call = Call(visit.key, EDITS, EDITS, {})
        # The visit, and those around it up to the graph whose fields it sees.
        self._chain = [visit]
        while (scope := self._chain[-1].scope).plan.shares_state and scope.parent:
            self._chain.append(scope.parent)

    @cached_property
    def _grounds(self) -> Grounds:
        return grounds_of([(visit.scope.plan, visit.node) for visit in self._chain])

    @cached_property
    def edits(self) -> ParallelEdits:
        visit = self._visit
        if not visit.node.consent_port:
            return ParallelEdits()
        if replayed := visit.host.replayed(self._call):
            return ParallelEdits(**replayed.answer)
        edits = [edit for edit in visit.host.edits if self._is_parallel(edit)]
        while edits and (
            edits[-1].visit == visit.key or rests_on(self._grounds).isdisjoint(edits[-1].values)
        ):
            edits.pop()
        last = {name: edit for edit in edits for name in edit.values}
        values = {name: edit.values[name] for name, edit in last.items()}
        own = {name: values[name] for name, edit in last.items() if edit.visit == visit.key}
        return ParallelEdits(digest(edits[-1].pause, 8) if edits else "", values, own)

    def _is_parallel(self, edit: Edit) -> bool:
        """Whether it is to the same fields, in a step that hasn't been merged into this visit's state."""
        if not any(
            keys.inside(edit.visit).startswith(keys.inside(f"{visit.step_key}.{node}"))
            and not edit.visit.startswith(keys.inside(visit.key))
            for visit in self._chain
            for node in visit.frame.pending
        ):
            return False
        owner = self._chain[-1].scope
        node = owner.plan.find(keys.visit_path(edit.visit.removeprefix(owner.key)))
        return bool(node and node.consent_port and node.fields is self._visit.node.fields)

    def record(self) -> None:
        if self.edits.round:
            self._visit.host.record_call(self._call, {"reply": vars(self.edits)})

    def basis(self, question: Question) -> dict[str, Json]:
        """Stored with the question, to tell what a later edit changes about it."""
        if not question.is_about_state:
            return {"scope": self._visit.key, "grounds": {}, "edited": [], "template": None, "names": {}}
        seen = self._visit.names
        used = template_names(question.template or "") if question.edit else ()
        return {
            "scope": self._chain[-1].scope.key,
            "grounds": self._grounds,
            "edited": list(self.edits.values),
            "template": question.template,
            "names": {name: seen[name] for name in used if name in seen and name not in question.values},
        }
