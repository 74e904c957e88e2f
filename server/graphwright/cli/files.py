"""Files given on the command line, or in the configuration."""

from typing import IO

import click

from graphwright.cli.environment import STARTING_ENVIRONMENT
from graphwright.connections.mcp_programs import read_programs
from graphwright.language.checks import Checked, check
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.language.document import BadDocument, read_json
from graphwright.settings import Settings
from graphwright.team_code import Limits, Project
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Connection


def check_file(file: IO[bytes]) -> Checked:
    # The limit of 5 MB is on the content; indentation or UTF-16 may double the bytes.
    data = file.read(MAX_VALUE_BYTES + 1)
    try:
        if len(data) > MAX_VALUE_BYTES:
            raise TooLarge("A workflow file may be at most 5 MB.")
        return check(read_json(data))
    except TooLarge as error:
        raise click.ClickException(f"{file.name}: too-large: {error}") from None
    except BadDocument as error:
        raise click.ClickException(f"{file.name}: {error}") from None


def mcp_programs(settings: Settings) -> dict[str, Connection]:
    try:
        return read_programs(settings.mcp_config)
    except ValueError as error:
        raise click.ClickException(f"GRAPHWRIGHT_MCP_CONFIG: {error}") from None


def open_project(settings: Settings) -> Project:
    limits = Limits(settings.project_processes, settings.project_memory_mb)
    return Project(settings.project, limits, STARTING_ENVIRONMENT)


def printable(text: str) -> str:
    """Removes control characters, so that text from a model or service can't control the terminal."""
    return "".join(c for c in text if c.isprintable() or c in "\n\t")


def describe(diagnostic: Diagnostic) -> str:
    place = f" at {diagnostic.node}" if diagnostic.node else ""
    return f"{diagnostic.severity} {diagnostic.code}{place}: {diagnostic.message}"
