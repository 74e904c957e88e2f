"""A program as the project's process describes it. See `project/programs/describing.py`."""

from pydantic import BaseModel

from graphwright_nodes.kit import Json

PROGRAM_START = "__start__"
_PLAIN_TYPES = ("string", "integer", "number", "boolean")


class Key(BaseModel):
    field: dict[str, Json]
    # False if its value lasts only for a step.
    is_kept: bool
    has_reducer: bool


class Choice(BaseModel):
    """What one conditional edge, or a node's commands, may choose."""

    labels: dict[str, str]
    sent: list[str]
    several: bool | None
    is_open: bool


class NodeDescription(BaseModel):
    edges: list[str]
    choices: list[Choice]
    defer: bool
    changes_in_place: bool
    overwrites: bool
    inner: "GraphDescription | None"


class GraphDescription(BaseModel):
    keys: dict[str, Key]
    input: list[str]
    output: list[str]
    # With PROGRAM_START.
    nodes: dict[str, NodeDescription]
    # Each edge that waits for all of its sources.
    barriers: list[tuple[tuple[str, ...], str]]
    max_steps: int
    obstacles: list[str]

    @property
    def shared_change(self) -> str | None:
        """Two keys may hold one object, which a node then changes for both. Two fields never share one."""
        holders = [key for key, about in self.keys.items() if about.field["type"] not in _PLAIN_TYPES]
        changer = next((name for name, node in self.nodes.items() if node.changes_in_place), None)
        if changer is None or len(holders) < 2:
            return None
        return f"`{changer}` changes an object in place, and `{holders[0]}` and `{holders[1]}` may share it"

    @property
    def sent_to(self) -> list[str]:
        """The nodes that may get a `Send`."""
        choices = (choice for node in self.nodes.values() for choice in node.choices)
        return sorted({name for choice in choices for name in choice.sent})


class ProgramDescription(GraphDescription):
    # The JSON Schema of its runtime context, if it has one.
    context: dict[str, Json] | None
    reads_configurable: bool
    notes: list[str]
