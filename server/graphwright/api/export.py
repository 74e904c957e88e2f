"""Taking a workflow away."""

from dataclasses import replace
from typing import Any

from flask import Response
from pydantic import Field

from graphwright.api.access import workspace
from graphwright.api.placing import WorkflowId
from graphwright.api.shapes import Body, ById, Query, blueprint, database, use
from graphwright.export.forms import Export, Form, export
from graphwright.knowledge.search import all_passages
from graphwright.knowledge.tables import BaseName
from graphwright.language.document import without_any_tests
from graphwright.saved_tests.store import with_tests
from graphwright.workflows.store import Workflows
from graphwright_nodes.kit import Json

routes = blueprint("export")

_TESTS = "Put the saved tests into a JSON or YAML file. They hold their runs' input, prompts and replies."
_SPLIT = "Leave the helpers out of a Python file. It then imports the file that `as=helpers` gives."
_TEXT = {
    "content": {
        "application/json": {"schema": {"type": "object", "additionalProperties": True}},
        "text/plain": {"schema": {"type": "string"}},
    }
}


class ExportAs(Query):
    form: Form = Field("json", alias="as")
    tests: bool = Field(False, description=_TESTS)
    split: bool = Field(False, description=_SPLIT)


class ExportRequest(Body):
    document: dict[str, Any]
    workflow: WorkflowId | None = None
    form: Form = Field(alias="as")
    tests: bool = Field(False, description=_TESTS)
    split: bool = Field(False, description=_SPLIT)


def _with_tests(workflow: str, document: dict[str, Any]) -> dict[str, Any]:
    with database().read() as session:
        return dict(with_tests(session, workflow, document))


def _passages_of(base: str) -> list[Json]:
    return all_passages(database(), BaseName(workspace(), base))


def _export(document: dict[str, Any], workflow: str | None, asked: ExportAs | ExportRequest) -> Export:
    workflows = use(Workflows)
    checked = workflows.check(workspace(), document, workflow)
    if not asked.tests:
        checked = replace(checked, standalone=without_any_tests(checked.standalone))
    elif workflow and asked.form in ("json", "yaml"):
        checked = replace(checked, standalone=_with_tests(workflow, checked.standalone))
    return export(checked, asked.form, _passages_of, split=asked.split)


@routes.get("/workflows/<id>/export", responses={200: _TEXT})
def export_workflow(path: ById, query: ExportAs) -> Response:
    """The workflow's file with the saved workflows that it uses inside it, or another form of it"""
    made = _export(use(Workflows).get(path.id).document, path.id, query)
    return Response(
        made.text, mimetype="application/json" if made.filename.endswith(".json") else "text/plain"
    )


@routes.post("/export", responses={200: Export})
def export_draft(body: ExportRequest) -> Export:
    """The same of a document that need not be saved, with a file name and each node's lines"""
    return _export(body.document, body.workflow, body)
