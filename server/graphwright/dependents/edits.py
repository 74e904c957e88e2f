"""Adds to an edit what its workflow's dependents need: a record of a rename, and a list of what breaks."""

from dataclasses import replace

from sqlmodel import Session, select

from graphwright.dependents.effects import Dependents, Save
from graphwright.language.change import Change
from graphwright.language.edits import Edited
from graphwright.language.edits.draft import Edit
from graphwright.language.edits.rename import RenameField, RenameNode
from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import Rename
from graphwright.publishing.tables import VersionRow
from graphwright.runs.tables import RunRow
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json


def with_dependents(
    dependents: Dependents, workflow: str, before: Json, edit: Edit, graph: str, edited: Edited
) -> Edited:
    with dependents.database.read() as session:
        if session.get(WorkflowRow, workflow) is None:
            return edited
        document = edited.document
        if (rename := _rename_of(edit, graph, edited.checked.plan)) and _holds_names(session, workflow):
            document = {**document, "renames": [*document.get("renames", []), rename.model_dump()]}
    changes = [
        Change(code="dependent", message=f"{'Once you publish this: ' * effect.on_publish}{effect.message}")
        for effect in dependents.effects(workflow, Save(before, document))
    ]
    return replace(edited, document=document, changes=[*edited.changes, *changes])


def _rename_of(edit: Edit, graph: str, plan: GraphPlan) -> Rename | None:
    if not isinstance(edit, RenameField | RenameNode) or edit.old == edit.new:
        return None
    if isinstance(edit, RenameNode):
        return Rename(kind="node", graph=graph, old=edit.old, new=edit.new)
    while (inner := plan.graph_at(graph)) and inner.shares_state:
        graph = graph.rpartition("/")[0]
    return Rename(kind="field", graph=graph, old=edit.old, new=edit.new)


def _holds_names(session: Session, workflow: str) -> bool:
    """Until something is stored under the old names, a record of renames would only clutter the file."""
    columns = RunRow.workflow, VersionRow.workflow, SavedTestRow.workflow
    return any(session.exec(select(column).where(column == workflow).limit(1)).first() for column in columns)
