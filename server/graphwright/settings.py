"""Configuration. Each setting is the environment variable GRAPHWRIGHT_ and its name."""

import ipaddress
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRAPHWRIGHT_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(7440, ge=0, le=65535)
    data_dir: Path = Field(default_factory=lambda: user_data_path("graphwright", appauthor=False))
    no_browser: bool = False
    token: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    # Host names that the server answers to, beside localhost and IP addresses.
    allowed_hosts: Words = []
    # Host names and networks that nodes may reach although they are private.
    outbound_allow: Words = []
    # A JSON file that lists the MCP servers which Graphwright may start as programs.
    mcp_config: Path | None = None
    editor_dir: Path = Path(__file__).with_name("static")
