"""Applies one of the fixes that the checker offers."""

from collections.abc import Iterator
from typing import Literal

import jsonpatch

from graphwright.errors import bad_input
from graphwright.language.change import Change
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.language.edits.draft import Draft, Edit
from graphwright.language.edits.switch import switched


class ApplyFix(Edit):
    kind: Literal["fix"]
    diagnostic: Diagnostic
    title: str

    def apply(self, draft: Draft) -> Iterator[Change]:
        # The diagnostic may be from an older draft, so its own patch isn't used.
        wanted = self.diagnostic.model_dump(exclude={"fixes"})
        found = (d for d in draft.checked.diagnostics if d.model_dump(exclude={"fixes"}) == wanted)
        fix = next((fix for diagnostic in found for fix in diagnostic.fixes if fix.title == self.title), None)
        if fix is None:
            raise bad_input("The workflow has changed, and this fix no longer applies.")
        jsonpatch.apply_patch(draft.document, fix.patch, in_place=True)
        yield from fix.changes
        if draft.document.get("branches", "lockstep") != draft.checked.plan.document.branches:
            yield from switched(draft)

    def expects(self, problem: Diagnostic) -> bool:
        # Correcting one problem often uncovers the next.
        return problem.severity == "warning"
