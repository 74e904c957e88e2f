"""A request to a model, in a form that is the same for every provider."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graphwright_nodes.kit import Json


@dataclass(frozen=True)
class ModelRequest:
    messages: Sequence[Json]
    tools: Sequence[Json] = ()  # Each is {name, description, parameters}.
    may_call: bool = True
    schema: Json = None
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    extra: Mapping[str, Json] = dataclasses.field(default_factory=dict)
    node_timeout: float | None = None  # It takes the place of the default time limits.
    quiet: bool = False  # Watchers don't see the text.
    marks: Sequence[str] = ()  # The reply gets these marks.
    files: Any = None  # A `ShownFiles`, if a message has attachments. It sets the rest.
    file_tokens: int = 0
    has_audio: bool = False
    fill: Any = None  # Puts the files into the body.

    @property
    def offered(self) -> Sequence[Json]:
        return self.tools if self.may_call else ()
