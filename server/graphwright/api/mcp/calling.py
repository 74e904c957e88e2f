"""The tools of an API key: its workflow's live version, and the ways to get that run's result."""

import re
from functools import partial

from anyascii import anyascii
from mcp import types

from graphwright.api.mcp import files, schemas
from graphwright.api.mcp.tool import Result, Tool, data, failure, tool_from
from graphwright.api.mcp.waiting import WAIT_SECONDS, RunId, Wait, awaited_run, next_step, started_run
from graphwright.api.shapes import use
from graphwright.errors import Conflict, NotFound
from graphwright.language.document import Document
from graphwright.publishing.versions import Versions
from graphwright.triggers.credentials import Caller
from graphwright_nodes.kit import Json

INSTRUCTIONS = (
    "This server runs one Graphwright workflow. It has that tool only while a version is published."
)


def get_run(id: RunId, wait: Wait = WAIT_SECONDS) -> Result:
    """Ask again about a run that wasn't finished. Gives its output, or `_run` if it still isn't."""
    return _result(awaited_run(id, wait))


_GET_RUN, _GET_FILE = tool_from(get_run), tool_from(files.get_file)


def tools_of(key: Caller) -> list[Tool]:
    try:
        document = use(Versions).find(key.workflow, "live")[0].document
    except (Conflict, NotFound):
        return [_GET_RUN, _GET_FILE]  # Earlier runs can still be read.
    listing = types.Tool(
        name=_tool_name(document.name),
        title=document.name,
        description=_description(document),
        input_schema=schemas.input_schema(document),
        output_schema=schemas.output_schema(document),
    )
    gives_files = any(
        field.type in ("file", "files", "messages") for field in document.output_fields.values()
    )
    return [Tool(listing, partial(_run, key.workflow, document)), _GET_RUN, *[_GET_FILE] * gives_files]


def _tool_name(title: str) -> str:
    """Models take 64 ASCII letters, digits and underscores, and clients add a prefix of their own."""
    name = "_".join(re.findall("[a-z0-9]+", anyascii(title).lower()))[:40] or "workflow"
    is_usable = name[0].isalpha() and name not in (_GET_RUN.listing.name, _GET_FILE.listing.name)
    return name if is_usable else f"run_{name}"


def _description(document: Document) -> str:
    takes_files = any(field.type in ("file", "files") for field in document.input_fields.values())
    parts = [
        document.description or f"Run the workflow “{document.name}”.",
        f"If the run isn't finished, the result is `{schemas.HANDLE}`. Then ask again with get_run.",
        *[files.how_to_give()] * takes_files,
    ]
    return "\n\n".join(parts)


def _run(workflow: str, document: Document, arguments: dict[str, Json]) -> Result:
    input = {name: value for name, value in arguments.items() if name != schemas.THREAD}
    run = started_run(
        workflow, files.with_files_stored(document.input_fields, input), arguments.get(schemas.THREAD)
    )
    note = f"To continue this conversation, send `{schemas.THREAD}`: {run['thread']}"
    return _result(run, *[note] * schemas.takes_messages(document))


def _result(run: Json, *notes: str) -> Result:
    if run["status"] == "succeeded":
        return data(run["output"], *notes)
    if error := run["error"]:
        return failure(f"{error['code']}: {error['message']} The run is {run['id']}.")
    if run["status"] == "cancelled":
        return failure(f"cancelled: Somebody cancelled the run {run['id']}.")
    return data({schemas.HANDLE: {"id": run["id"], "status": run["status"], "next": next_step(run)}}, *notes)
