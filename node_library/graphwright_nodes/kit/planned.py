"""A graph that is made at run time, and what it may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from graphwright_nodes.kit.settings import Role, Settings, setting


class Allowance(Settings):
    """Whatever isn't listed is refused."""

    types: Annotated[list[str], Role("names", kind="types")] = setting(
        "Node types", "An agent's tools need their types too.", default=[]
    )
    connections: Annotated[list[str], Role("names", kind="connections")] = setting("Connections", default=[])
    any_url: bool = setting(
        "Requests to any URL", "Without this, a request goes only to a connection.", default=True
    )
    knowledge: Annotated[list[str], Role("names", kind="knowledge")] = setting(
        "Knowledge bases", default=[], advanced=True
    )
    functions: list[str] = setting(
        "Functions", "Your project's functions and programs, as module:name.", default=[], advanced=True
    )


@dataclass(frozen=True)
class Planned:
    """The expression `document` gives the graph. `outputs` are expressions over its final state."""

    document: str
    allow: Allowance
    outputs: Mapping[str, str]
    exits: Sequence[str]
