"""Edits that must know the language. Each keeps what a workflow does, or lists what it will change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from graphwright.language.change import Change
from graphwright.language.checks import Checked, check
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.language.edits.delete import Delete, DeleteField
from graphwright.language.edits.draft import Draft, Edit
from graphwright.language.edits.fix import ApplyFix
from graphwright.language.edits.group import Group
from graphwright.language.edits.own_fields import SetOwnFields
from graphwright.language.edits.paste import Paste
from graphwright.language.edits.ports import RenameExit, RenamePort
from graphwright.language.edits.rename import RenameField, RenameNode
from graphwright.language.edits.retype import ChangeType
from graphwright.language.edits.switch import SetBranches
from graphwright.language.edits.ungroup import Ungroup
from graphwright.language.planner import Lookup
from graphwright_nodes.kit import Json

AnyEdit = Annotated[
    RenameField
    | RenameNode
    | RenamePort
    | RenameExit
    | Group
    | Ungroup
    | Delete
    | DeleteField
    | Paste
    | ChangeType
    | SetOwnFields
    | SetBranches
    | ApplyFix,
    Field(discriminator="kind"),
]


@dataclass(frozen=True)
class Edited:
    document: Json
    changes: list[Change]
    checked: Checked


def apply_edit(
    document: Json, edit: Edit, graph: str = "", lookup: Lookup | None = None, own_id: str | None = None
) -> Edited:
    """Edits a copy of the graph at the path `graph`. Raises BadInput with the reason if it can't."""
    draft = Draft(document, graph, lookup, own_id)
    changes = list(edit.apply(draft))
    checked = check(draft.document, lookup, own_id)
    # Whatever the edit didn't foresee, the checker may.
    for found in _new_problems(draft.checked.diagnostics, checked.diagnostics):
        if not edit.expects(found):
            place = f" at `{found.node}`" if found.node else ""
            message = f"A new {found.severity}{place}: {found.message}"
            changes.append(Change(code="new-problem", message=message, node=found.node, field=found.field))
    return Edited(draft.document, list({change.message: change for change in changes}.values()), checked)


def _new_problems(before: list[Diagnostic], after: list[Diagnostic]) -> Iterator[Diagnostic]:
    """An edit changes names and paths, so a kind of problem counts as new only if there is more of it."""
    more = Counter((d.code, d.severity) for d in after) - Counter((d.code, d.severity) for d in before)
    known = {(d.node, d.message) for d in before}
    return (d for d in after if more[d.code, d.severity] and (d.node, d.message) not in known)
