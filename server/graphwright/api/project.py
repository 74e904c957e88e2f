"""The team's own code. Every route only reads it."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import Field

from graphwright.api.shapes import Query, blueprint, use
from graphwright.errors import BadInput, NotFound
from graphwright.team_code.catalog import Catalog, FunctionInfo, FunctionList, SourceCode
from graphwright_nodes.kit import NodeError
from graphwright_nodes.project.names import NOT_FOUND

routes = blueprint("project")

T = TypeVar("T")


class ByReference(Query):
    reference: str = Field(max_length=500, description="As `module:name`.")


def from_project(ask: Callable[[Catalog], T]) -> T:
    try:
        return ask(use(Catalog))
    except NodeError as error:
        raise (NotFound if error.code == NOT_FOUND else BadInput)(error.code, error.message) from None


@routes.get("/project/functions", responses={200: FunctionList})
def list_functions() -> FunctionList:
    """The project's functions and LangChain tools, and the files that can't be read. No code is run"""
    return from_project(Catalog.functions)


@routes.get("/project/function", responses={200: FunctionInfo})
def get_function(query: ByReference) -> FunctionInfo:
    """A function's description and parameters. This imports its module"""
    return from_project(lambda catalog: catalog.describe(query.reference))


@routes.get("/project/source", responses={200: SourceCode})
def get_source(query: ByReference) -> SourceCode:
    """The source of something that the project defines. This imports its module"""
    return from_project(lambda catalog: catalog.source(query.reference))
