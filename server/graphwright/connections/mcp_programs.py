"""The MCP servers of the operator's `mcpServers` file. Nothing else can name a program."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, ValidationError, model_validator

from graphwright.connections.urls import web_address
from graphwright.language.document import dotted, plain_words, read_json
from graphwright.storage.workspaces import DEFAULT_WORKSPACE
from graphwright_nodes.kit import Connection


class OperatorServer(NamedTuple):
    connection: Connection
    # The ids of the workspaces that can use it.
    workspaces: list[str]


class _Server(BaseModel, coerce_numbers_to_str=True):
    """Other clients' files have further keys, and their own names for `url`."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: Annotated[str, AfterValidator(web_address)] = Field(
        default="", validation_alias=AliasChoices("url", "serverUrl", "httpUrl")
    )
    headers: dict[str, str] = {}
    not_secret: list[str] = Field(default=[], alias="notSecret")
    disabled: bool = False
    workspaces: list[str] = [DEFAULT_WORKSPACE]

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.command) == bool(self.url) and not self.disabled:
            raise ValueError("give it either a `command` or a `url`")
        return self

    def connection(self, name: str) -> Connection:
        plain = self.not_secret
        if self.url:
            return Connection(
                name, "mcp", self.url, headers=self.headers, plain_names=plain, plain_query=plain
            )
        command = [self.command, *self.args]
        return Connection(name, "mcp", command=command, environment=self.env, plain_names=plain)


class _File(BaseModel):
    servers: dict[str, _Server] = Field(alias="mcpServers")


def read_programs(path: Path | None) -> dict[str, OperatorServer]:
    """Raises ValueError, with a message for the operator."""
    try:
        servers = _File.model_validate(read_json(path.read_bytes())).servers if path else {}
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{path}: {dotted(fault['loc']) or 'the file'}: {plain_words(fault)}.") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return {
        name: OperatorServer(server.connection(name), server.workspaces)
        for name, server in servers.items()
        if not server.disabled
    }
