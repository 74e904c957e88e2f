"""The class that a kind of agent tool extends."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import AfterValidator

from graphwright_nodes.core.errors import NotExportable
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.context import Context
from graphwright_nodes.kit.export import Exporter
from graphwright_nodes.kit.node_type import Problem
from graphwright_nodes.kit.settings import Settings, Text, form_schema, setting


@dataclass(frozen=True)
class ToolCall:
    # Counts a visit's calls, from 0.
    number: int
    arguments: dict[str, Json]


def _callable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise ValueError("models take a name of 1 to 64 ASCII letters, digits, underscores or hyphens")
    return name


class ToolKind(Settings, ABC):
    """A kind of tool. An instance is one entry of an agent's `tools`."""

    # The JSON Schema of what the model fills in.
    arguments: ClassVar[Json] = {}
    # True if a call may change something outside the run. An approval then allows only one try.
    acts_outside: ClassVar[bool] = True
    export_helpers: ClassVar[Sequence[str]] = ()

    kind: str
    name: Annotated[str, AfterValidator(_callable_name)] = setting("Name", "What the model calls it by.")
    description: Text = setting("Description", "Tells the model when to use it.", default="")
    approval: bool = setting(
        "Ask a person first", "They can approve, edit or reject each call.", default=False
    )
    attach_files: bool = setting(
        "Attach its files to the answer",
        "Whoever gets the answer can then download them.",
        default=False,
        advanced=True,
    )

    @abstractmethod
    async def run(self, context: Context, call: ToolCall) -> Json:
        """The call's result. A `NodeError` goes back to the model."""

    def export(self, code: Exporter) -> str:
        """A Python expression for the result. It sees the call's arguments as `args`."""
        raise NotExportable(
            f"The tool kind `{self.kind}` can't be exported to Python. "
            "Replace the tool, or ask the kind's author to give it an `export` method."
        )

    def offer(self, source: Context | Exporter) -> tuple[str, Json]:
        """The description and the schema of the arguments that the model is given."""
        return self.description, self.arguments

    async def load_offer(self, context: Context) -> tuple[str, Json]:
        """For a kind whose `offer` is known only at run time. It also needs `exported_offer`."""
        return self.offer(context)

    def exported_offer(self, code: Exporter) -> str | None:
        """Python for the two values of `load_offer`, as a call's arguments."""
        return None

    def problems(self) -> list[Problem]:
        return []

    def connections(self) -> list[tuple[str, str]]:
        """The name and kind of each connection that a setting names. The agent fails if one is missing."""
        schemas, values = form_schema(type(self))["properties"], self.model_dump()
        named = {key: schema for key, schema in schemas.items() if schema.get("x-role") == "connection"}
        return [(values[key], schema["x-kind"]) for key, schema in named.items() if values[key]]
