"""The tools of a builder's token. None of them publishes, answers an approval or shows a secret."""

from copy import deepcopy
from importlib.resources import files as package_files
from typing import Annotated, Any

import jsonpatch
from pydantic import Field

from graphwright.api.access import site
from graphwright.api.catalog import NodeTypeInfo
from graphwright.api.mcp import files, reports, rest
from graphwright.api.mcp.layout import with_layout_of, without_layout
from graphwright.api.mcp.rest import Refused
from graphwright.api.mcp.tool import Result, data, text, tool_from
from graphwright.api.mcp.waiting import WAIT_SECONDS, RunId, Wait, awaited_run, started_run
from graphwright.api.node_sections import section
from graphwright.language.document import parse_document
from graphwright_nodes.kit import Json

INSTRUCTIONS = (
    "Build Graphwright workflows: graphs of steps, stored as JSON. Call read_guide first, then "
    "list_node_types for the types that you need, then save_workflow and try_workflow. "
    "Only people can publish a workflow or answer an approval."
)

# What a whole document keeps from the saved one, unless it has the key itself.
_KEPT = ("notes", "renames")

WorkflowId = Annotated[str, Field(description="The workflow's `id`.")]
WholeDocument = Annotated[
    dict[str, Any] | None, Field(description="A whole workflow, as read_guide explains.")
]


def read_guide(
    example: Annotated[str | None, Field(description="Get this example's document instead.")] = None,
) -> Result:
    """Read this before you write a workflow: the format, the examples, and this server's connections."""
    examples = {each["id"]: each["document"] for each in rest.call("GET", "examples")["items"]}
    if example in examples:
        return data(without_layout(examples[example]))
    if example is not None:
        raise Refused(f"There is no such example. The examples are: {', '.join(examples)}.")
    connections = rest.call("GET", "connections")["items"]
    lists = {
        "Examples": [f"`{id}`: {document.get('description', '')}" for id, document in examples.items()],
        "Connections": [f"`{each['name']}`: {each['kind']} {each['model']}".strip() for each in connections],
        "Knowledge bases": [f"`{each['name']}`" for each in rest.call("GET", "knowledge")["items"]],
    }
    sections = (
        f"## {title}\n\n" + ("\n".join(f"- {line}" for line in lines) or "None. Only a person can add one.")
        for title, lines in lists.items()
    )
    return text(
        "\n\n".join([(package_files(__package__) / "guide.md").read_text("utf-8").strip(), *sections])
    )


def list_node_types(
    types: Annotated[list[str] | None, Field(description="The types to explain in full.")] = None,
) -> Result:
    """List the node types, one line each. With `types`, get their ports and their `config`'s settings."""
    known = {
        each["type"]: NodeTypeInfo.model_validate(each) for each in rest.call("GET", "node-types")["items"]
    }
    if not types:
        return text("\n".join(f"{name}: {info.description}" for name, info in known.items()))
    if unknown := [name for name in types if name not in known]:
        raise Refused(f"There is no node type `{unknown[0]:.80}`. The types are: {', '.join(known)}.")
    return text("\n".join(line for name in dict.fromkeys(types) for line in section(known[name])).strip())


def list_workflows(
    cursor: Annotated[str | None, Field(description="The `next` of the page before.")] = None,
) -> Result:
    """List the saved workflows, the last edited first."""
    page = rest.call("GET", "workflow-names", cursor=cursor)
    return data({"workflows": page["items"], "next": page["next"]})


def get_workflow(id: WorkflowId) -> Result:
    """Read a workflow's draft, and the `revision` that a save must name. The canvas's layout is left out."""
    saved = rest.call("GET", "workflows", id)
    return data({"id": id, "revision": saved["revision"], "document": without_layout(saved["document"])})


def check_workflow(
    document: WholeDocument = None,
    id: Annotated[str | None, Field(description="The saved workflow. Without `document`, its draft.")] = None,
) -> Result:
    """Find the errors and warnings of a document or a saved draft, without saving or running it."""
    if document is None and id is None:
        raise Refused("bad-input: Give `document` or `id`.")
    saved = {} if id is None else rest.call("GET", "workflows", id)
    return data(_problems(saved if document is None else {**saved, "document": document}))


def _problems(workflow: Json) -> dict[str, Json]:
    body = {"document": workflow["document"], "workflow": workflow.get("id")}
    checked = rest.call("POST", "check", body=body, workspace=workflow.get("workspace"))
    return reports.problems(checked["diagnostics"])


def save_workflow(
    id: Annotated[
        str | None, Field(description="The workflow to change. Leave it out to create one.")
    ] = None,
    revision: Annotated[int | None, Field(description="With `id`: the revision that you last saw.")] = None,
    document: WholeDocument = None,
    patch: Annotated[
        list[dict[str, Any]] | None,
        Field(description='In place of `document`, a JSON Patch: [{"op": "remove", "path": "/edges/2"}].'),
    ] = None,
) -> Result:
    """Create a workflow or change its draft, and get its errors and warnings. It is saved even with errors.
    An open editor shows the change at once. The published version stays as it is.
    """
    if id is None and revision is None and patch is None and document is not None:
        saved = rest.call("POST", "workflows", body={"document": _without_tests(document)})
    elif id is not None and revision is not None and (document is None) != (patch is None):
        saved = _change(id, revision, document, patch)
    else:
        changing = "To change, give `id`, `revision`, and either `document` or `patch`."
        raise Refused(f"bad-input: To create, give only `document`. {changing}")
    found = {"id": saved["id"], "revision": saved["revision"], "url": f"{site()}/workflows/{saved['id']}"}
    return data(found | _problems(saved))


def _change(id: str, revision: int, document: Json, patch: list[Json] | None) -> Json:
    old = rest.call("GET", "workflows", id)
    if old["revision"] != revision:
        advice = "Nothing was saved. Read it again with get_workflow, and make your change to that."
        raise Refused(f"stale-revision: The workflow has been saved since revision {revision}. {advice}")
    if patch is None:
        # Without its `renames`, threads, tests and triggers would take each past rename as undone.
        document |= {key: old["document"][key] for key in _KEPT if key in old["document"].keys() - document}
    changed = _without_tests(document if patch is None else _patched(old["document"], patch))
    body = {"document": with_layout_of(old["document"], changed), "revision": revision}
    return rest.call("PUT", "workflows", id, body=body)


def _without_tests(document: Json) -> Json:
    """A test in a document would replace the saved one of its name, and so accept any change."""
    if not isinstance(document, dict) or document.get("tests"):
        raise Refused("bad-input: A document is an object without `tests`. People save and accept those.")
    return document


def _patched(document: Json, patch: list[Json]) -> Json:
    patched = deepcopy(document)
    for number, operation in enumerate(patch):
        # A few copies of the whole into itself would fill the memory.
        if operation.get("op") == "copy":
            raise Refused(f"bad-input: patch[{number}]: `copy` isn't supported. Use `add`.")
        try:
            patched = jsonpatch.apply_patch(patched, [operation], in_place=True)
        except (
            jsonpatch.JsonPatchException,
            jsonpatch.JsonPointerException,
            TypeError,
            LookupError,
        ) as error:
            raise Refused(f"bad-input: patch[{number}]: {error!s:.200}. Nothing was saved.") from None
    return patched


def try_workflow(
    id: WorkflowId,
    input: Annotated[
        dict[str, Any] | None,
        Field(
            description='By field. A file is {"name", "base64"} or {"name", "text"}, never a path or a URL.'
        ),
    ] = None,
    thread: Annotated[
        str | None, Field(description="An earlier run's `thread`, to go on from its state.")
    ] = None,
) -> Result:
    """Run the saved draft for real: it calls models and services. Gives the output or the error, and what the
    last steps wrote.
    """
    fields = parse_document(rest.call("GET", "workflows", id)["document"]).state
    try:
        run = started_run(id, files.with_files_stored(fields, input or {}), thread)
    except Refused as refused:
        advice = " check_workflow lists the errors." * ("diagnostics" in refused.error)
        raise Refused(f"{refused}{advice}") from None
    return _run_result(run)


def get_run(id: RunId, wait: Wait = WAIT_SECONDS) -> Result:
    """Get a run's status, its output or error, and what its last steps wrote. Long values are cut."""
    return _run_result(awaited_run(id, wait))


def _run_result(run: Json) -> Result:
    return data(reports.run_report(run)).model_copy(update={"is_error": run["status"] == "failed"})


def run_tests(id: WorkflowId) -> Result:
    """Replay the tests that people saved for a workflow on its draft. No model or service is called."""
    return data(reports.test_report(rest.call("POST", "workflows", id, "tests", "run", body={})))


TOOLS = [
    tool_from(read_guide),
    tool_from(list_node_types),
    tool_from(list_workflows),
    tool_from(get_workflow),
    tool_from(check_workflow),
    tool_from(save_workflow, is_read_only=False),
    tool_from(try_workflow, is_read_only=False),
    tool_from(get_run),
    tool_from(run_tests),
]
