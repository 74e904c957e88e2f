"""What the editor and the checker ask about the project's LangGraph programs."""

from typing import Literal

from pydantic import BaseModel, Field

from graphwright.team_code.catalog import Catalog, SourceCode
from graphwright_nodes.kit.graph import FieldType


class ProgramKey(BaseModel):
    type: FieldType
    has_reducer: bool
    is_kept: bool = Field(description="False if its value lasts only for a step.")


class ProgramOutline(BaseModel):
    keys: dict[str, ProgramKey]
    input: list[str]
    output: list[str]
    nodes: list[str]


class CodePart(BaseModel):
    role: Literal["node", "subgraph", "tool", "helper", "edge"] = Field(
        description="A `helper` is a function of the project that a library's node holds."
    )
    name: str
    library: str | None = Field(description="The package that it comes from, if it isn't the project's.")
    source: SourceCode | None


class NodeCode(BaseModel):
    parts: list[CodePart]


def program_outline(catalog: Catalog, program: str) -> ProgramOutline:
    """`program` is `module:name`, and then `|node` for each level of subgraph. Raises `NodeError`."""
    outline = catalog.ask_about(program.partition("|")[0], "outline program", {"program": program})
    return ProgramOutline(**outline)


def node_code(catalog: Catalog, program: str, node: str) -> NodeCode:
    arguments = {"program": program, "node": node}
    return NodeCode(**catalog.ask_about(program.partition("|")[0], "node code", arguments))
