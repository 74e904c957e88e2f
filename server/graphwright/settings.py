"""Configuration. Each setting is the environment variable GRAPHWRIGHT_ and its name."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import BeforeValidator, DirectoryPath, Field, IPvAnyNetwork, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MAX_RATE_LIMIT = 1_000_000
DEFAULT_MAX_FILE_MB = 100


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRAPHWRIGHT_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(7440, ge=0, le=65535)
    data_dir: Path = Field(default_factory=lambda: user_data_path("graphwright", appauthor=False))
    no_browser: bool = False
    token: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    # The key that encrypts secrets. If it isn't set, we create one in the data folder.
    secret_key: str | None = Field(None, repr=False)
    # Where files lie: a folder, or s3://BUCKET/PREFIX. By default, `files` in the data folder.
    file_store: str | None = None
    max_file_mb: float = Field(DEFAULT_MAX_FILE_MB, gt=0, le=10_000)
    no_worker: bool = False
    drain_seconds: int = Field(25, ge=0, le=86400)
    # The limit on open sockets and event streams, and separately on requests that wait.
    max_sockets: int = Field(500, ge=1, le=10000)
    # How many seconds a client may stall while it sends a request or reads an answer.
    client_timeout: int = Field(30, ge=1, le=3600)
    # The addresses and networks whose X-Forwarded-For and -Proto headers we trust.
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = []
    # Host names that the server answers to, beside localhost and IP addresses.
    allowed_hosts: Words = []
    # Host names and networks that nodes may reach although they are private.
    outbound_allow: Words = []
    # A JSON file that lists the MCP servers which Graphwright may start as programs.
    mcp_config: Path | None = None
    # The folder of the team's own Python, and the number and size of the processes that run it.
    project: DirectoryPath | None = None
    project_processes: int = Field(16, ge=2, le=1000)
    project_memory_mb: int = Field(2048, ge=64)
    # Single sign-on. Without an issuer there is none.
    oidc_issuer: str | None = None
    oidc_client_id: str | None = Field(None, validate_default=True)
    oidc_client_secret: str | None = Field(None, repr=False)
    oidc_scopes: Words = ["openid", "profile", "email"]
    oidc_groups_claim: str = "groups"
    # For a provider that doesn't say whether an address is verified.
    oidc_trust_email: bool = False
    max_runs: int = Field(2000, ge=1)
    # The runs that an API key or a webhook may start in a minute, unless it has its own limit.
    rate_limit: int = Field(600, ge=1, le=MAX_RATE_LIMIT)
    # On PostgreSQL, how many runs one worker executes at once. By default, only `max_runs` limits it.
    worker_runs: int | None = Field(None, ge=1)
    retention_days: float | None = Field(None, gt=0, le=36500)
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning", "error"] = "warning"
    editor_dir: Path = Path(__file__).with_name("static")

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach the server, directly or through a proxy."""
        return bool(self.trusted_proxies) or not all(map(is_loopback, [self.host, *self.allowed_hosts]))

    @field_validator("database_url")
    @classmethod
    def _is_postgres(cls, url: str | None) -> str | None:
        if url and not re.match(r"postgres(ql)?(\+psycopg2?)?://", url):
            raise PydanticCustomError("url", "it must look like postgresql://USER:PASSWORD@HOST/DATABASE")
        return url

    @field_validator("file_store")
    @classmethod
    def _is_store(cls, location: str | None) -> str | None:
        if location and "://" in location and not re.fullmatch(r"s3://[\w.-]+(/.*)?", location):
            raise PydanticCustomError("url", "it must be a folder, or look like s3://BUCKET/PREFIX")
        return location

    @field_validator("oidc_issuer")
    @classmethod
    def _is_issuer(cls, issuer: str | None) -> str | None:
        url = urlsplit(issuer or "")
        is_private = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.hostname or ""))
        if issuer and not (is_private and url.hostname):
            raise PydanticCustomError("url", "it must start with https://, unless it is on this machine")
        return issuer and issuer.removesuffix("/.well-known/openid-configuration")

    @field_validator("oidc_client_id")
    @classmethod
    def _comes_with_issuer(cls, client: str | None, info: ValidationInfo) -> str | None:
        if bool(client) != bool(info.data.get("oidc_issuer")):
            raise PydanticCustomError("pair", "single sign-on needs both it and oidc_issuer")
        return client

    @field_validator("secret_key")
    @classmethod
    def _is_key(cls, key: str | None) -> str | None:
        if key and not re.fullmatch(r"[A-Za-z0-9+/_-]{43}=", key.strip()):
            raise PydanticCustomError(
                "key", "it must be 32 bytes in base64, as from `openssl rand -base64 32`"
            )
        return key and key.strip().replace("+", "-").replace("/", "_")
