"""A workflow in each of the forms that it can be taken away in."""

import json
from typing import Literal

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from graphwright.compiler.export.ascii import to_ascii
from graphwright.compiler.export.mermaid import to_mermaid
from graphwright.compiler.export.python import to_python
from graphwright.compiler.export.sheet import file_stem, passages_file
from graphwright.runs.knowledge.search import find_base
from graphwright.runs.pinning import require_runnable
from graphwright.runs.refusal import Refusal
from graphwright.storage.database import Database
from graphwright.storage.knowledge_tables import READY, ChunkRow, EditionRow
from graphwright.workflow.checks import Checked
from graphwright.workflow.document import Document, write_document
from graphwright_nodes.kit import Json, NotExportable

Form = Literal["json", "python", "mermaid", "ascii", "passages"]


class Export(BaseModel):
    text: str
    filename: str
    nodes: dict[str, tuple[int, int]] = Field({}, description="In Python, each node's first and last line.")
    passages: str | None = Field(None, description="The name of the passages file that the Python needs.")


def export(checked: Checked, form: Form, database: Database | None = None) -> Export:
    """Only the passages need the database."""
    document = checked.plan.spec
    assert isinstance(document, Document)
    stem = file_stem(document)
    match form:
        case "json":
            return Export(text=write_document(checked.standalone), filename=f"{stem}.json")
        case "mermaid":
            return Export(text=to_mermaid(checked.plan), filename=f"{stem}.mmd")
        case "ascii":
            return Export(text=to_ascii(checked.plan), filename=f"{stem}.txt")
    require_runnable(checked)
    try:
        python = to_python(checked.plan)
    except NotExportable as error:
        raise Refusal(422, "not-exportable", str(error)) from None
    if form == "python":
        passages = passages_file(document) if python.knowledge else None
        return Export(text=python.text, filename=f"{stem}.py", nodes=python.lines, passages=passages)
    assert database
    with database.read() as session:
        found = {name: _passages(session, name) for name in python.knowledge}
    return Export(
        text=json.dumps(found, indent=1, ensure_ascii=False) + "\n", filename=passages_file(document)
    )


def _passages(session: Session, name: str) -> list[Json]:
    if (base := find_base(session, name)) is None:
        message = f"There is no knowledge base `{name[:64]}`. Create it on the Knowledge page."
        raise Refusal(422, "no-knowledge", message)
    rows = session.exec(
        select(ChunkRow.text, EditionRow.name, EditionRow.document, ChunkRow.page)
        .where(ChunkRow.edition == EditionRow.number, EditionRow.base == base.id, EditionRow.stage == READY)
        .order_by(col(ChunkRow.edition), col(ChunkRow.position))
    )
    return [dict(zip(("text", "source", "document", "page"), row, strict=True)) for row in rows]
