"""What the server has to offer: its health, its node types, the gallery and its own description."""

import inspect
from typing import Any, cast

from flask import current_app
from flask_openapi3 import OpenAPI
from pydantic import BaseModel, Field

from graphwright.api.shapes import Page, blueprint, use
from graphwright.errors import Unavailable
from graphwright.examples import gallery
from graphwright.language.document import parse_document
from graphwright.language.plan import starter_ports
from graphwright.language.planner import Planner
from graphwright.runs.executor import Executor
from graphwright.storage.write_check import WriteCheck
from graphwright_nodes.kit import Json, NodeType
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import node_types

routes = blueprint("catalog")


class Health(BaseModel):
    status: str


class NodeTypeInfo(BaseModel):
    type: str
    title: str
    description: str
    help: str
    category: str
    icon: str
    config_schema: dict[str, Any] = Field(alias="schema")
    starter: dict[str, Any]
    ports: list[str]
    policies: list[str]
    retries_by_default: bool


class NodeTypePage(Page[NodeTypeInfo]):
    pass


class Example(BaseModel):
    id: str
    document: dict[str, Any]
    needs_model: bool


class ExamplePage(Page[Example]):
    pass


def describe(kind: type[NodeType[Any]]) -> NodeTypeInfo:
    description, _, help = inspect.cleandoc(kind.__doc__ or "").partition("\n\n")
    return NodeTypeInfo(
        type=kind.name,
        title=kind.title,
        description=description,
        help=help,
        category=kind.category,
        icon=kind.icon,
        schema=form_schema(kind.Config),
        starter=dict(kind.starter),
        ports=starter_ports(kind),
        policies=["retry", "timeout", "cache"] if kind.repeatable else ["timeout"],
        retries_by_default=kind.retries_by_default,
    )


def _needs_model(document: Json) -> bool:
    plan = Planner().plan(parse_document(document))
    graphs = [plan, *(node.inner for _, node in plan.inline_nodes() if node.inner)]
    return any(node.kind and node.kind.category == "Models" for graph in graphs for node in graph.listed)


@routes.get("/health", responses={200: Health}, security=[])
def health() -> Health:
    """200 while runs can start; 503 while the database takes no writes, or the server is stopping"""
    if use(Executor).is_draining:
        raise Unavailable("stopping", "This server is stopping.")
    if not use(WriteCheck).passes():
        # Anybody may ask, so the database's own words, which name its host, are left out.
        raise Unavailable("storage", "The database doesn't answer, or takes no writes.")
    return Health(status="ok")


@routes.get("/node-types", responses={200: NodeTypePage})
def list_node_types() -> NodeTypePage:
    """Each node type, with the JSON Schema of its config"""
    return NodeTypePage(items=[describe(kind) for kind in node_types().values()], next=None)


@routes.get("/examples", responses={200: ExamplePage})
def list_examples() -> ExamplePage:
    """The gallery"""
    items = [Example(id=id, document=raw, needs_model=_needs_model(raw)) for id, raw in gallery().items()]
    return ExamplePage(items=items, next=None)


@routes.get(
    "/openapi.json", responses={200: {"content": {"application/json": {"schema": {"type": "object"}}}}}
)
def get_openapi() -> dict[str, Any]:
    """This description"""
    return cast(OpenAPI, current_app).api_doc
