"""Files given on the command line, or in the configuration."""

import click

from graphwright.cli.environment import STARTING_ENVIRONMENT
from graphwright.connections.mcp_programs import OperatorServer, read_programs
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.settings import Settings
from graphwright.team_code import Limits, Project


def mcp_programs(settings: Settings) -> dict[str, OperatorServer]:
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
