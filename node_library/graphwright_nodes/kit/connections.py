"""Connections, and the class that a kind of connection extends."""

import dataclasses
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal
from urllib.parse import parse_qsl, unquote, unquote_plus

import httpx2

from graphwright_nodes.core.secrets import is_ordinary, without_secrets
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.settings import Settings, form_schema

StructuredOutput = Literal["json_schema", "json_object", "prompt"]
MediaKind = Literal["image", "pdf", "audio"]


@dataclass(frozen=True, repr=False)  # Printing one must not show its secrets.
class Connection:
    """Where a service is, and the secrets that it needs."""

    name: str
    kind: str
    # Safe to show. A query that is given with it moves to `query`.
    base_url: str = ""
    model: str = ""
    api_key: str = ""
    headers: Mapping[str, str] = dataclasses.field(default_factory=dict)
    structured_output: StructuredOutput = "json_schema"
    # By model, the dollars that a million "input" and "output" tokens cost.
    prices: Mapping[str, Json] = dataclasses.field(default_factory=dict)
    # For an MCP server that is a program.
    command: Sequence[str] = ()
    environment: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # For a kind that a package adds: the values of its `Config`.
    settings: Mapping[str, Json] = dataclasses.field(default_factory=dict)
    secrets: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # The base URL's query, as it was written. It may hold a key.
    query: str = ""
    # The names in `headers` or `environment`, and those in `query`, whose values are not secret.
    plain_names: Sequence[str] = ()
    plain_query: Sequence[str] = ()
    provider: str = "compatible"  # For a model: the service whose API it speaks.
    accepts: Sequence[MediaKind] | None = (
        None  # The files that its model takes. None leaves it to the provider.
    )

    def __post_init__(self) -> None:
        address, _, query = self.base_url.partition("?")
        # An MCP server's URL is the whole address, and not a base for paths.
        vars(self)["base_url"] = address if self.kind == "mcp" else address.rstrip("/")
        vars(self)["query"] = query or self.query

    def url(self, path: str = "") -> str:
        """The address of a path such as "/models", with the query. Never show it."""
        return self.base_url + path + (self.query and f"?{self.query}")

    def query_parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.query, keep_blank_values=True))

    def secret_pairs(self) -> list[str]:
        """Each `name=value` of the query that is secret, as it was written."""
        named = {pair: unquote_plus(pair.partition("=")[0]) for pair in self.query.split("&") if pair}
        return [pair for pair, name in named.items() if not (name in self.plain_query or is_ordinary(name))]

    def redact(self, text: str) -> str:
        """`text` without the secrets, for services that quote them back."""
        named = [*self.headers.items(), *self.environment.items()]
        values = [value for name, value in named if not (name in self.plain_names or is_ordinary(name))]
        in_query = [pair.split("=", 1)[-1] for pair in self.secret_pairs()]
        values += [decode(value) for value in in_query for decode in (unquote, unquote_plus)]
        return without_secrets(text, [self.api_key, *self.secrets.values(), *values])


@dataclass(frozen=True)
class ConnectionTest:
    ok: bool
    message: str
    models: Sequence[str] = ()


class ConnectionKind(ABC):
    """A kind of connection. The subclass's docstring is its description."""

    name: ClassVar[str]
    title: ClassVar[str]
    icon: ClassVar[str] = "plug"
    # The built-in kinds have none, because they use the other attributes of `Connection`.
    Config: ClassVar[type[Settings] | None] = None

    def __init_subclass__(cls) -> None:
        if json.dumps(cls.properties()).count('"x-role": "secret"') != len(cls.secret_names()):
            raise TypeError("a `Secret` must be a setting of the `Config` itself, not a part of a setting")

    @abstractmethod
    async def test(self, connection: Connection, http: httpx2.AsyncClient) -> ConnectionTest:
        """Try the connection, for the Test button. An exception is shown as a failed test."""

    @classmethod
    def properties(cls) -> dict[str, Json]:
        """The JSON Schema of each setting."""
        return dict(form_schema(cls.Config)["properties"]) if cls.Config else {}

    @classmethod
    def secret_names(cls) -> list[str]:
        return [name for name, schema in cls.properties().items() if schema.get("x-role") == "secret"]

    @classmethod
    def defaults(cls) -> dict[str, Json]:
        """The default, or None, of each setting that is not secret."""
        hide = cls.secret_names()
        return {name: schema.get("default") for name, schema in cls.properties().items() if name not in hide}
