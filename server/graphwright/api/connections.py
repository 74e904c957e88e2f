"""Connections. No answer here holds a secret."""

import asyncio
import inspect
from typing import Any, Literal

from pydantic import BaseModel, Field

from graphwright.api.access import workspace
from graphwright.api.shapes import Page, Query, blueprint, use
from graphwright.connections.outbound import Outbound
from graphwright.connections.store import ConnectionForm, Connections, Price, split_headers
from graphwright.connections.urls import shown_url
from graphwright.errors import BadInput, ServiceFailed, not_found
from graphwright.event_loop import EventLoop
from graphwright_nodes import kit
from graphwright_nodes.kit import StructuredOutput
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import connection_kinds
from graphwright_nodes.support.connection_kinds import list_models, list_tools
from graphwright_nodes.support.models.providers import PROVIDERS

routes = blueprint("connections")

_TEST_SECONDS = 120


class ByName(Query):
    name: str


class Connection(BaseModel):
    name: str
    kind: str
    provider: str = Field(description="For a model: the service whose API it speaks")
    base_url: str = Field(description="A secret value in its query is shown as `[secret]`")
    model: str
    has_key: bool
    header_names: list[str] = Field(description="The secret headers")
    plain_headers: dict[str, str]
    plain_query: list[str]
    secrets_lost: bool
    structured_output: StructuredOutput
    accepts: list[kit.MediaKind] | None = Field(description="The files that the model takes, if it was set")
    prices: dict[str, Price]
    settings: dict[str, Any]
    secret_names: list[str] = Field(description="The secret settings that have a value")
    source: Literal["saved", "environment", "operator"]


class ConnectionPage(Page[Connection]):
    pass


class ConnectionKind(BaseModel):
    kind: str
    title: str
    description: str
    icon: str
    settings_schema: dict[str, Any] | None = Field(
        alias="schema", description="The JSON Schema of `settings`. Null for a built-in kind, which has none."
    )


class ConnectionKindPage(Page[ConnectionKind]):
    pass


class ConnectionTest(BaseModel):
    ok: bool
    message: str
    models: list[str]


class McpTool(BaseModel):
    name: str
    description: str


class ModelPage(Page[str]):
    pass


class McpToolPage(Page[McpTool]):
    pass


class Preset(BaseModel):
    id: str = Field(description="A connection's `provider`")
    title: str
    base_url: str = Field(description="Empty where each user has their own")
    needs_key: bool
    structured_output: StructuredOutput
    has_embeddings: bool


class PresetPage(Page[Preset]):
    pass


def _public(connection: kit.Connection, source: str, secrets_lost: bool = False) -> Connection:
    public = ("name", "kind", "provider", "model", "plain_query", "structured_output", "prices", "settings")
    shown = {key: getattr(connection, key) for key in (*public, "accepts")}
    shown["base_url"] = shown_url(connection)
    secret_headers, shown["plain_headers"] = split_headers(connection)
    shown["secret_names"] = [name for name, value in connection.secrets.items() if value]
    secrets = {"has_key": bool(connection.api_key), "header_names": list(secret_headers)}
    return Connection.model_validate({**shown, **secrets, "source": source, "secrets_lost": secrets_lost})


def _usable(name: str, kind: str, what: str) -> kit.Connection:
    try:
        connection = use(Connections).get(workspace(), name)
    except kit.NodeError as error:
        raise BadInput("key-required", error.message) from None
    if connection is None or connection.kind != kind:
        raise not_found(what)
    return connection


@routes.get("/connection-presets", responses={200: PresetPage})
def list_presets() -> PresetPage:
    """The providers that a model connection can name"""
    items = [
        Preset(
            id=name,
            needs_key=name not in ("ollama", "compatible"),
            has_embeddings=provider.embeddings_path is not None,
            **vars(provider),
        )
        for name, provider in PROVIDERS.items()
    ]
    return PresetPage(items=items, next=None)


@routes.get("/connection-kinds", responses={200: ConnectionKindPage})
def list_connection_kinds() -> ConnectionKindPage:
    """The kinds of connection, with the form of each one that a package adds"""
    items = [
        ConnectionKind(
            kind=kind.name,
            title=kind.title,
            description=inspect.cleandoc(kind.__doc__ or ""),
            icon=kind.icon,
            schema=form_schema(kind.Config) if kind.Config else None,
        )
        for kind in connection_kinds().values()
    ]
    return ConnectionKindPage(items=items, next=None)


@routes.get("/connections", responses={200: ConnectionPage})
def list_connections() -> ConnectionPage:
    """The workspace's connections"""
    return ConnectionPage(items=[_public(*found) for found in use(Connections).all(workspace())], next=None)


@routes.put("/connections/<name>", responses={200: Connection})
def save_connection(path: ByName, body: ConnectionForm) -> Connection:
    """Create or change a connection"""
    connection = use(Connections).complete(workspace(), path.name, body)
    use(Connections).save(workspace(), connection)
    return _public(connection, "saved")


@routes.delete("/connections/<name>", responses={204: None})
def delete_connection(path: ByName) -> tuple[str, int]:
    """Delete a connection"""
    use(Connections).delete(workspace(), path.name)
    return "", 204


@routes.post("/connections/<name>/test", responses={200: ConnectionTest})
def try_connection_form(path: ByName, body: ConnectionForm) -> ConnectionTest:
    """Try a connection without saving it; with a model named, this asks it one short question"""
    connection = use(Connections).complete(workspace(), path.name, body)
    try:
        test = connection_kinds()[connection.kind]().test(connection, use(Outbound).client)
        result = use(EventLoop).run(asyncio.wait_for(test, _TEST_SECONDS))
    except kit.NodeError as error:
        result = kit.ConnectionTest(False, error.message)
    except Exception as fault:  # A package's test may raise anything.
        result = kit.ConnectionTest(False, f"The test failed with {type(fault).__name__}. {fault}".strip())
    return ConnectionTest(ok=result.ok, message=connection.redact(result.message), models=list(result.models))


@routes.get("/connections/<name>/models", responses={200: ModelPage})
def list_connection_models(path: ByName) -> ModelPage:
    """The models that a connection's service lists"""
    connection = _usable(path.name, "openai", "model connection")
    try:
        names = use(EventLoop).run(list_models(use(Outbound).client, connection))
    except kit.NodeError:
        names = []  # Many services have no list, and a name can be typed.
    return ModelPage(items=names, next=None)


@routes.post("/connections/<name>/tools", responses={200: McpToolPage})
def list_connection_tools(path: ByName) -> McpToolPage:
    """Ask an MCP server for its tools; this starts one that is a program"""
    connection = _usable(path.name, "mcp", "MCP connection")
    try:
        tools = use(EventLoop).run(list_tools(use(Outbound).client, connection))
    except kit.NodeError as error:
        raise ServiceFailed(error.code, error.message) from None
    return McpToolPage(items=[McpTool.model_validate(tool) for tool in tools], next=None)
