"""Routes that help with a draft, and store nothing."""

from typing import Any, Literal

from pydantic import BaseModel

from graphwright.api.access import workspace
from graphwright.api.placing import WorkflowId
from graphwright.api.shapes import Body, blueprint, use
from graphwright.debugging.preview import Preview, Previewer
from graphwright.dependents.edits import with_dependents
from graphwright.dependents.effects import Dependents
from graphwright.language.change import Change
from graphwright.language.checks import Checked
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.language.edits import AnyEdit
from graphwright.language.edits.draft import Edit
from graphwright.language.edits.rename import RenameField, RenameNode
from graphwright.language.plan import NodePlan
from graphwright.team_code.catalog import Catalog
from graphwright.team_code.checks import with_project_checks
from graphwright.workflows.store import Workflows

routes = blueprint("editing")

_MAX_LINE_LENGTH = 300


class CheckRequest(Body):
    document: dict[str, Any]
    workflow: WorkflowId | None = None


class SummaryLine(BaseModel):
    text: str
    kind: Literal["text", "code", "template"]
    label: str | None
    port: str | None


class NodeOutline(BaseModel):
    ports: list[str]
    reads: list[str]
    writes: list[str]
    # Those of the writes that no setting names, so that the node may never make them.
    unnamed: list[str]
    summary: list[SummaryLine]


class CheckResult(BaseModel):
    diagnostics: list[Diagnostic]
    nodes: dict[str, NodeOutline]


class GraphRequest(CheckRequest):
    # The path of the inline graph to edit.
    graph: str = ""


class EditRequest(GraphRequest):
    edit: AnyEdit


class RenameRequest(GraphRequest):
    kind: Literal["field", "node"]
    old: str
    new: str


class EditResult(BaseModel):
    document: dict[str, Any]
    changes: list[Change]
    check: CheckResult


class PreviewRequest(CheckRequest):
    node: str = ""
    kind: Literal["expression", "template", "json"]
    source: str
    scope: Literal["inner"] | None = None


def _outline(node: NodePlan) -> NodeOutline:
    lines = node.behaviour.summary() if node.behaviour else []
    summary = [SummaryLine(**{**vars(line), "text": line.text[:_MAX_LINE_LENGTH]}) for line in lines]
    return NodeOutline(
        ports=[*filter(None, node.ports)],
        reads=node.reads,
        writes=node.writes,
        unnamed=node.unnamed_fields,
        summary=summary,
    )


def _check_result(checked: Checked) -> CheckResult:
    nodes = {path: _outline(node) for path, node in checked.plan.inline_nodes() if node.kind}
    return CheckResult(diagnostics=with_project_checks(checked, use(Catalog)).diagnostics, nodes=nodes)


def _edit_result(body: GraphRequest, edit: Edit) -> EditResult:
    edited = use(Workflows).edit(workspace(), body.document, edit, body.graph, body.workflow)
    if body.workflow:
        edited = with_dependents(use(Dependents), body.workflow, body.document, edit, body.graph, edited)
    return EditResult(document=edited.document, changes=edited.changes, check=_check_result(edited.checked))


@routes.post("/check", responses={200: CheckResult})
def check_document(body: CheckRequest) -> CheckResult:
    """Every diagnostic, and each node's ports, reads and writes"""
    return _check_result(use(Workflows).check(workspace(), body.document, body.workflow))


@routes.post("/edit", responses={200: EditResult})
def edit_document(body: EditRequest) -> EditResult:
    """The document after one edit, with each way in which a run may then differ"""
    return _edit_result(body, body.edit)


@routes.post("/rename", responses={200: EditResult})
def rename(body: RenameRequest) -> EditResult:
    """The edit that renames a field or a node everywhere"""
    if body.kind == "field":
        return _edit_result(body, RenameField(kind="rename_field", old=body.old, new=body.new))
    return _edit_result(body, RenameNode(kind="rename_node", old=body.old, new=body.new))


@routes.post("/preview", responses={200: Preview})
def preview_value(body: PreviewRequest) -> Preview:
    """The value of an expression or template on the state of the workflow's last run"""
    inner = body.scope == "inner"
    return use(Previewer).preview(
        workspace(), body.document, body.workflow, body.node, body.kind, body.source, inner=inner
    )
