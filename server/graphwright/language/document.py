"""Reading and writing the workflow file."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails, PydanticSerializationError, to_json

from graphwright.language.saved_test import Rename, SavedTest
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.values import MAX_DEPTH, require_json
from graphwright_nodes.kit import Graph, Json, StateField
from graphwright_nodes.kit.graph import Shape

FORMAT = 1
MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_TESTS_BYTES = 4 * 1024 * 1024
MAX_NODES = 2000
MAX_NESTING = 10
# With the nodes of a saved workflow counted once for each use.
MAX_NODES_IN_ALL = 10_000
TOO_MANY_NODES = (
    f"A workflow may have at most {MAX_NODES_IN_ALL:,} nodes, counting each use of a saved workflow. "
    "Use a loop or a map to repeat one."
)
UNTITLED = "Untitled"

Path = tuple[str | int, ...]

_POINT = re.compile(r"\[\n\s+(-?[\d.e+-]+),\n\s+(-?[\d.e+-]+)\n\s+\]")
_PLAIN_WORDS = {
    "missing": "this is required",
    "extra_forbidden": "this key is unknown",
    "model_type": "this must be an object",
    "string_too_short": "this can't be empty",
    "too_short": "this has too few items",
}


class Budget(Shape):
    """What one run may spend on models. `cost` is in dollars."""

    tokens: int | None = Field(None, ge=1)
    cost: float | None = Field(None, gt=0)


class Document(Graph):
    format: int = Field(ge=1, le=FORMAT)
    name: str = UNTITLED
    description: str | None = None
    state: dict[str, StateField] = Field(default={})
    input: list[str] | None = None
    output: list[str] | None = None
    budget: Budget | None = None
    branches: Literal["lockstep", "independent"] = "lockstep"
    workflows: dict[str, "Document"] = Field(default={})
    renames: list[Rename] = Field(default=[])
    tests: list[SavedTest] = Field(default=[])

    @property
    def input_fields(self) -> dict[str, StateField]:
        return self.state if self.input is None else {name: self.state[name] for name in self.input}

    @property
    def output_fields(self) -> dict[str, StateField]:
        return self.state if self.output is None else {name: self.state[name] for name in self.output}

    @property
    def required_input(self) -> list[str]:
        return [name for name in self.input or () if self.state[name].is_required]


class BadDocument(ValueError):
    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(f"{path}: {message}" if path else message)
        self.reason, self.path = message, path


def read_json(data: bytes | str) -> Json:
    """Parse JSON from outside. Raises BadDocument or TooLarge."""
    try:
        value = json.loads(data, object_pairs_hook=_without_repeats)
        require_json(value)
        to_json(value)
    except RecursionError:
        raise TooLarge(f"JSON may be nested at most {MAX_DEPTH} deep.") from None
    except json.JSONDecodeError as error:
        raise BadDocument(f"This is not JSON: {_why_not_json(error)}.") from None
    except (UnicodeError, PydanticSerializationError):
        raise BadDocument("This is not valid Unicode text. Save it as UTF-8.") from None
    except (TooLarge, BadDocument):
        raise
    except ValueError as error:
        raise BadDocument(f"This JSON can't be used: {error}.") from None
    return value


def _why_not_json(error: json.JSONDecodeError) -> str:
    # The text itself is never quoted, since it may hold a key.
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not rest:
        return "it is empty"
    cause = error.msg
    if rest.startswith("```"):
        cause = "take out the Markdown fence"
    elif rest.startswith(("//", "/*", "#")):
        cause = "take out the comment"
    elif before.endswith(",") and rest.startswith(("}", "]")):
        cause = "take out the comma before the bracket"
    return f"{cause} (line {error.lineno}, column {error.colno})"


def _without_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for key, value in pairs:
        if key in found:
            raise BadDocument(f"The key {key!r:.80} stands twice in one object. Keep one of them.")
        found[key] = value
    return found


def parse_document(raw: Json) -> Document:
    """The model of a document whose shape is right, whatever its nodes' configs hold."""
    if not isinstance(raw, dict):
        raise BadDocument(
            "A workflow file is a JSON object, or its YAML, with `format`, `nodes` and `edges`."
        )
    if isinstance(raw.get("format"), int) and raw["format"] > FORMAT:
        message = f"this file is format {raw['format']}, and this Graphwright reads {FORMAT}. Upgrade it."
        raise BadDocument(message, "format")
    _require_within_limits(raw)
    try:
        return Document.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadDocument(plain_words(fault), dotted(fault_path(fault))) from None


def completed(raw: dict[str, Json]) -> dict[str, Json]:
    """With the `name`, `nodes` and `edges` that a file may leave out. The document's shape must be right."""
    inside = {id: completed(saved) for id, saved in raw.get("workflows", {}).items()}
    name = raw["name"] if raw.get("name", "").strip() else UNTITLED
    return {**_completed_graph(raw), "name": name, **({"workflows": inside} if inside else {})}


def _completed_graph(graph: dict[str, Json]) -> dict[str, Json]:
    nodes = graph.get("nodes", [])
    nodes = [_completed_node(node) for node in nodes] if isinstance(nodes, list) else nodes
    return {**graph, "nodes": nodes, "edges": graph.get("edges", [])}


def _completed_node(node: Json) -> Json:
    match node:
        case {"config": {"graph": {"nodes": _} | {"edges": _} as inner} as config}:
            return {**node, "config": {**config, "graph": _completed_graph(inner)}}
    return node


def without_tests(raw: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in raw.items() if key != "tests"}


def without_any_tests(raw: dict[str, Json]) -> dict[str, Json]:
    """Also without those of the workflows inside it. The document's shape must be right."""
    inside = {id: without_any_tests(saved) for id, saved in raw.get("workflows", {}).items()}
    return {**without_tests(raw), **({"workflows": inside} if inside else {})}


def _require_within_limits(raw: dict[str, Json]) -> None:
    if len(to_json(raw.get("tests"))) > MAX_TESTS_BYTES:
        raise TooLarge("A workflow's tests may be at most 4 MB together.")
    if len(to_json(without_tests(raw))) > MAX_FILE_BYTES:
        raise TooLarge("A workflow file may be at most 5 MB.")
    saved = raw.get("workflows")
    for document in [raw, *(saved.values() if isinstance(saved, dict) else ())]:
        if _count_nodes(document, 0) > MAX_NODES:
            raise TooLarge(f"A workflow may have at most {MAX_NODES:,} nodes.")


def _count_nodes(graph: Json, depth: int) -> int:
    if not isinstance(graph, dict):
        return 0
    if depth > MAX_NESTING:
        raise TooLarge(f"Subgraphs may be nested at most {MAX_NESTING} deep.")
    nodes = graph["nodes"] if isinstance(graph.get("nodes"), list) else []
    configs = [node.get("config") for node in nodes if isinstance(node, dict)]
    return len(nodes) + sum(_count_nodes(c.get("graph"), depth + 1) for c in configs if isinstance(c, dict))


def fault_path(fault: ErrorDetails) -> Path:
    # Pydantic names the member of a union that it tried, which is no part of the file.
    return tuple(
        part
        for part in fault["loc"]
        if not str(part).startswith(("literal[", "kind[", "CustomReducer", "ProgramReducer"))
    )


def plain_words(fault: ErrorDetails) -> str:
    message = fault["msg"].removeprefix("Value error, ").replace("Input should be", "this must be")
    return _PLAIN_WORDS.get(fault["type"], message)


def dotted(path: Sequence[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


def write_document(raw: dict[str, Any]) -> str:
    """The file's text. A position stays on one line, so that moving a node is one line of a diff."""
    return _POINT.sub(r"[\1, \2]", json.dumps(raw, indent=2, ensure_ascii=False)) + "\n"
