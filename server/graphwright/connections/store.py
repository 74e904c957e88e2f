"""Connections to models and web services. Their secrets go in, and come out only to the nodes."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from sqlmodel import select

from graphwright.audit.log import audit
from graphwright.connections.mcp_programs import OperatorServer
from graphwright.connections.tables import ConnectionRow
from graphwright.connections.urls import unmasked_query, web_address
from graphwright.connections.vault import Vault
from graphwright.errors import BadInput, Conflict, bad_input, not_found
from graphwright.language.document import dotted, plain_words
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright.storage.workspaces import DEFAULT_WORKSPACE, keep_workspace
from graphwright_nodes.kit import Connection, ConnectionKind, Json, MediaKind, NodeError, StructuredOutput
from graphwright_nodes.registry import connection_kinds
from graphwright_nodes.support.models.providers import PROVIDERS, default_provider

DEFAULT = "default"

_SECRETS_LOST = "This connection's secrets are lost. Enter them again, or send them as empty."
# The settings of a built-in kind that are not secret, and have no column.
_OPTIONS = ("provider", "structured_output", "accepts", "prices", "plain_names", "plain_query")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def _sendable(secret: str) -> str:
    secret = secret.strip()  # A pasted key often ends in a line break.
    if not (secret.isascii() and secret.isprintable()):
        raise ValueError("it may hold only printable ASCII characters")
    return secret


class Price(BaseModel):
    """Dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid", strict=True)

    input: float = Field(ge=0, le=1e6)
    output: float = Field(ge=0, le=1e6)


class ConnectionForm(BaseModel):
    """Leave out `api_key` or `headers` to keep the stored ones, which works only for the same base URL."""

    model_config = ConfigDict(extra="forbid", strict=True)

    kind: str = "openai"
    provider: str | None = Field(
        default=None,
        description="For a model. Left out: the provider whose own base URL this is, else `compatible`.",
        json_schema_extra={"examples": [*PROVIDERS]},
    )
    base_url: str = Field(
        default="",
        validate_default=True,
        description="The built-in kinds require it. In its query, `[secret]` keeps the stored value.",
    )
    model: str | None = None
    api_key: str | None = None
    headers: dict[str, str] | None = None
    plain_headers: dict[str, str] | None = Field(
        default=None, description="Headers that are not secret. Leave it out to keep the stored ones."
    )
    plain_query: list[str] | None = Field(
        default=None, description="The URL's parameters that are not secret. Leave it out to keep the list."
    )
    structured_output: StructuredOutput | None = Field(default=None, description="Left out, the provider's")
    accepts: list[MediaKind] | None = Field(
        default=None, description="The files that the model takes. Left out, those usual for the provider."
    )
    prices: dict[str, Price] = Field(default={}, description="By the model's name")
    settings: dict[str, Json] = Field(default={}, description="For a kind that a package adds")

    @field_validator("kind")
    @classmethod
    def _installed(cls, kind: str) -> str:
        if kind not in connection_kinds():
            raise ValueError(f"install this kind's package, or pick one of {', '.join(connection_kinds())}")
        return kind

    @field_validator("provider")
    @classmethod
    def _known(cls, provider: str | None) -> str | None:
        if provider is not None and provider not in PROVIDERS:
            raise ValueError(f"pick one of {', '.join(PROVIDERS)}")
        return provider

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, text: str, info: ValidationInfo) -> str:
        if "kind" not in info.data or connection_kinds()[info.data["kind"]].Config:
            return text
        provider = PROVIDERS.get(info.data.get("provider") or "")
        return web_address(text or (provider.base_url if provider else ""))

    @field_validator("api_key")
    @classmethod
    def _key(cls, key: str | None) -> str | None:
        return key and _sendable(key)

    @field_validator("headers", "plain_headers")
    @classmethod
    def _headers(cls, headers: dict[str, str] | None) -> dict[str, str] | None:
        if not all(map(_HEADER_NAME.fullmatch, headers or ())):
            raise ValueError("a header's name may hold only letters, digits and hyphens")
        return headers and {name: _sendable(value) for name, value in headers.items()}


class Listed(NamedTuple):
    connection: Connection
    source: Literal["saved", "environment", "operator"]
    # Its secrets were sealed with a key that is gone.
    secrets_lost: bool = False


class Connections:
    def __init__(self, database: Database, vault: Vault, programs: Mapping[str, OperatorServer]) -> None:
        self._database, self._vault = database, vault
        # The MCP servers of the operator's configuration.
        self._programs = programs

    def get(self, workspace: str, name: str) -> Connection | None:
        """Raises NodeError for one whose secrets are lost, so that no request goes out without them."""
        found = self._find(workspace, name)
        if found and found.secrets_lost:
            message = f"The secrets of the connection `{name}` are lost. Enter them again under Connections."
            error = NodeError("no-connection", message)
            error.about = {"connection": {"name": name, "kind": found.connection.kind}}
            raise error
        return found.connection if found else None

    def _programs_in(self, workspace: str) -> Mapping[str, Connection]:
        return {
            name: each.connection for name, each in self._programs.items() if workspace in each.workspaces
        }

    def _find(self, workspace: str, name: str) -> Listed | None:
        if program := self._programs_in(workspace).get(name):
            return Listed(program, "operator")
        with self._database.read() as session:
            row = session.get(ConnectionRow, (workspace, name))
        if row:
            return self._open(row)
        return _from_environment(workspace) if name == DEFAULT else None

    def all(self, workspace: str) -> list[Listed]:
        query = select(ConnectionRow).filter_by(workspace=workspace).order_by(ConnectionRow.name)
        with self._database.read() as session:
            saved = [self._open(row) for row in session.exec(query)]
        has_default = any(found.connection.name == DEFAULT for found in saved)
        fallback, programs = (
            None if has_default else _from_environment(workspace),
            self._programs_in(workspace),
        )
        return [
            *([fallback] if fallback else []),
            *(found for found in saved if found.connection.name not in programs),
            *(Listed(found, "operator") for found in programs.values()),
        ]

    def complete(self, workspace: str, name: str, form: ConnectionForm) -> Connection:
        """The connection that a form describes, with the stored secrets where it leaves them out."""
        if not re.fullmatch(r"[\w.-]{1,64}", name):
            raise bad_input("A connection's name has up to 64 letters, digits, dots, hyphens or underscores.")
        if name in self._programs_in(workspace):
            raise Conflict("operator-defined", f"`{name}` is the operator's MCP server. Pick another name.")
        kind, found = connection_kinds()[form.kind], self._find(workspace, name)
        found = found if found and found.connection.kind == form.kind else None
        if kind.Config:
            return _of_added_kind(name, kind, form, found)
        if form.settings:
            raise bad_input("Only a kind that a package adds has `settings`.", path="settings")
        if form.kind != "openai" and form.api_key:
            raise bad_input(
                f"An {form.kind.upper()} connection holds its key as a header, such as Authorization."
            )
        return _of_built_in_kind(name, form, found)

    def save(self, workspace: str, connection: Connection) -> None:
        def values(*keys: str) -> dict[str, Json]:
            return {key: getattr(connection, key) for key in keys}

        is_added = connection_kinds()[connection.kind].Config is not None
        sealed = self._vault.seal(values("secrets") if is_added else values("api_key", "headers", "query"))
        options = values("settings") if is_added else values(*_OPTIONS)
        public = values("name", "kind", "base_url", "model")
        with self._database.write() as transaction:
            keep_workspace(transaction, workspace)
            lock(transaction, "connection", workspace, connection.name)
            old = transaction.get(ConnectionRow, (workspace, connection.name))
            _audit_saving(transaction, workspace, connection, self._open(old).connection if old else None)
            transaction.merge(ConnectionRow(workspace=workspace, **public, sealed=sealed, options=options))

    def delete(self, workspace: str, name: str) -> None:
        with self._database.write() as transaction:
            lock(transaction, "connection", workspace, name)
            if (row := transaction.get(ConnectionRow, (workspace, name))) is None:
                raise not_found("saved connection")
            audit(transaction, "connection.deleted", name, workspace=workspace, kind=row.kind)
            transaction.delete(row)

    def _open(self, row: ConnectionRow) -> Listed:
        secrets = self._vault.open(row.sealed)
        rest = {"provider": default_provider(row.base_url), **(secrets or {}), **(row.options or {})}
        if (kind := connection_kinds().get(row.kind)) and "settings" in rest:
            # A newer version of its package may have more settings.
            rest["settings"] = {**kind.defaults(), **rest["settings"]}
        return Listed(
            Connection(row.name, row.kind, row.base_url, row.model, **rest), "saved", secrets is None
        )


def _audit_saving(transaction: Transaction, workspace: str, new: Connection, old: Connection | None) -> None:
    """It names the settings that changed, and gives no values. Even a URL's path may be a secret."""
    facts = {"kind": new.kind, "host": urlsplit(new.base_url).hostname}
    if old is None:
        audit(transaction, "connection.created", new.name, workspace=workspace, **facts)
    elif changed := [name for name, value in vars(new).items() if value != getattr(old, name)]:
        audit(transaction, "connection.changed", new.name, workspace=workspace, changed=changed, **facts)


def split_headers(connection: Connection) -> tuple[dict[str, str], dict[str, str]]:
    """The secret headers, and those that were entered as plain."""
    plain = {name: value for name, value in connection.headers.items() if name in connection.plain_names}
    return {name: value for name, value in connection.headers.items() if name not in plain}, plain


def _of_built_in_kind(name: str, form: ConnectionForm, stored: Listed | None) -> Connection:
    if stored and stored.secrets_lost and form.api_key is None and form.headers is None:
        raise BadInput("key-required", _SECRETS_LOST)
    old = stored.connection if stored else Connection(name, form.kind)
    old_headers, old_plain = split_headers(old)
    headers = old_headers if form.headers is None else form.headers
    plain = old_plain if form.plain_headers is None else form.plain_headers
    # A header is secret or plain. Of two with one name, the one that was just sent counts.
    if form.headers is None:
        headers = _without_names(headers, plain)
    plain = _without_names(plain, headers)
    # A program that doesn't know of providers must not reset one.
    is_same = stored and old.base_url == form.base_url.partition("?")[0].rstrip("/")
    provider = form.provider or (old.provider if is_same else default_provider(form.base_url))
    new = Connection(
        name,
        form.kind,
        form.base_url,
        (form.model or "").strip(),
        old.api_key if form.api_key is None else form.api_key,
        headers | plain,
        plain_names=list(plain),
        plain_query=old.plain_query if form.plain_query is None else form.plain_query,
        provider=provider,
        structured_output=form.structured_output or PROVIDERS[provider].structured_output,
        **form.model_dump(include={"accepts", "prices"}),
    )
    keeps = (new.api_key and form.api_key is None) or (headers and form.headers is None)
    if keeps and old.base_url != new.base_url:
        message = "A key is only ever sent to the base URL that it was entered for. Enter it again."
        raise BadInput("key-required", message)
    return replace(new, query=unmasked_query(new, old))


def _without_names(headers: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in map(str.lower, others)}


def _of_added_kind(
    name: str, kind: type[ConnectionKind], form: ConnectionForm, stored: Listed | None
) -> Connection:
    assert kind.Config
    if unused := sorted(form.model_dump(exclude_defaults=True, exclude={"kind", "settings"})):
        raise bad_input(f"A connection of the kind `{kind.name}` has only `settings`.", path=unused[0])
    old, secret_names = stored.connection if stored else Connection(name, kind.name), kind.secret_names()
    left_out = [key for key in secret_names if key not in form.settings]
    if stored and stored.secrets_lost and left_out:
        raise BadInput("key-required", _SECRETS_LOST)
    kept = {key: old.secrets[key] for key in left_out if old.secrets.get(key)}
    try:
        settings = kind.Config.model_validate({**form.settings, **kept}).model_dump(mode="json")
    except ValidationError as error:
        fault = error.errors()[0]
        path = dotted(["settings", *fault["loc"]])
        raise bad_input(f"{path}: {plain_words(fault)}.", path=path) from None
    secrets = {key: settings.pop(key) or "" for key in secret_names}
    # Any setting may be the address that the secrets are sent to.
    if kept and settings != old.settings:
        raise BadInput("key-required", "When you change a setting, enter the connection's secrets again.")
    return Connection(name, kind.name, settings=settings, secrets=secrets)


def _from_environment(workspace: str) -> Listed | None:
    """The operator pays for this key, so a new workspace doesn't get it."""
    if workspace != DEFAULT_WORKSPACE:
        return None
    key, url, model = (
        os.environ.get(f"OPENAI_{name}", "").strip() for name in ("API_KEY", "BASE_URL", "MODEL")
    )
    name = os.environ.get("OPENAI_PROVIDER") or (default_provider(url) if url else key and "openai")
    if not (provider := PROVIDERS.get(name)):
        return None
    connection = Connection(DEFAULT, "openai", url or provider.base_url, model, key, provider=name)
    named = os.environ.get("OPENAI_ACCEPTS")
    accepts = [kind for kind in get_args(MediaKind) if kind in named] if named else None
    connection = replace(connection, structured_output=provider.structured_output, accepts=accepts)
    return Listed(connection, "environment")
