"""Turns a LangGraph program of the project into a workflow."""

from pydantic import BaseModel, Field

from graphwright.errors import BadInput
from graphwright.importing.description import ProgramDescription
from graphwright.importing.drawing import Drawing, NotDrawable, whole_graph
from graphwright.importing.fields import ProgramFields
from graphwright.language.checks import check
from graphwright.language.document import FORMAT, BadDocument
from graphwright.team_code import Project
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.kit import Json, NodeError


class Imported(BaseModel):
    document: dict[str, Json]
    notes: list[str] = Field(description="What isn't drawn and why, and what else to know.")


def import_program(project: Project, reference: str, *, whole: bool = False) -> Imported:
    """With `whole`, it stays one node even if it could be drawn."""
    try:
        program = ProgramDescription(**project.run_blocking("describe program", {"program": reference}))
    except NodeError as error:
        raise BadInput(error.code, error.message) from None
    notes = list(program.notes)
    if not whole:
        try:
            drawing = Drawing(reference, program, program)
            document = _document(reference, program, drawing.fields, drawing.graph())
            if errors := check(document).errors:
                raise NotDrawable(f"the drawing would have an error ({errors[0].message})")
            return Imported(document=document, notes=[*drawing.notes, *drawing.fields.renames(), *notes])
        except (NotDrawable, BadDocument, TooLarge) as reason:
            notes.insert(0, f"`{reference}` stays one node, because {reason}.")
    fields = ProgramFields(reference, program, program, whole=True)
    notes += fields.renames()
    return Imported(
        document=_document(reference, program, fields, whole_graph(reference, fields)), notes=notes
    )


def _document(reference: str, program: ProgramDescription, fields: ProgramFields, graph: Json) -> Json:
    module, _, name = reference.partition(":")
    title = module.rpartition(".")[2] if name in ("graph", "builder", "app", "workflow") else name
    return {
        "format": FORMAT,
        "name": title.replace("_", " ").strip().capitalize() or reference,
        "description": f"Imported from {reference}.",
        "state": graph["state"],
        "input": [*fields.names_of(program.input), *fields.passed.values()],
        "output": fields.names_of(program.output),
        **graph,
    }
