"""Calls a function of the project."""

from typing import Any

from graphwright_nodes.project.link import Link
from graphwright_nodes.project.loop import finish
from graphwright_nodes.project.names import find


def call(link: Link, function: str, arguments: dict[str, Any]) -> Any:
    found: Any = find(function)
    return finish(found(**arguments))
