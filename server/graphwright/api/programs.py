"""The project's LangGraph programs. No route here stores anything."""

from pydantic import Field

from graphwright.api.project import from_project
from graphwright.api.shapes import Body, Query, blueprint, use
from graphwright.importing import Imported, import_program
from graphwright.importing.listing import ProgramList, list_programs, named_program
from graphwright.team_code.catalog import Catalog
from graphwright.team_code.programs import NodeCode, ProgramOutline, node_code, program_outline

routes = blueprint("programs")


class ByProgram(Query):
    program: str = Field(max_length=2000, description="As `module:name`, with `|node` for a subgraph.")


class ByProgramNode(ByProgram):
    node: str = Field(max_length=500, description="Its name in the program, or `__start__`.")


class ImportRequest(Body):
    program: str = Field(
        min_length=1, max_length=500, description="`module:name`, `file.py:name` or a name in langgraph.json."
    )
    whole: bool = Field(False, description="Keep it as one node, even if it could be drawn.")


@routes.get("/project/programs", responses={200: ProgramList})
def get_programs() -> ProgramList:
    """The programs in langgraph.json, and the graphs that the project's modules make. No code is run"""
    return from_project(list_programs)


@routes.post("/project/import", responses={200: Imported})
def draw_program(body: ImportRequest) -> Imported:
    """A program as a workflow's document, which is not saved. This imports its module"""
    project = use(Catalog).project
    return import_program(project, named_program(project, body.program.strip()), whole=body.whole)


@routes.get("/project/program", responses={200: ProgramOutline})
def get_program(query: ByProgram) -> ProgramOutline:
    """A program's keys and nodes. This imports its module"""
    return from_project(lambda catalog: program_outline(catalog, query.program))


@routes.get("/project/node-code", responses={200: NodeCode})
def get_node_code(query: ByProgramNode) -> NodeCode:
    """The source of a program's node, its tools and its conditional edges. This imports its module"""
    return from_project(lambda catalog: node_code(catalog, query.program, query.node))
