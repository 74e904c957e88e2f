"""The shapes of a graph in a workflow file. Whether its names agree is the checker's business."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from graphwright_nodes.core.results import MAX_SECONDS

START = "START"
END = "END"

FieldType = Literal[
    "string", "integer", "number", "boolean", "list", "object", "messages", "file", "files", "any"
]
ReducerName = Literal["replace", "add", "multiply", "max", "min", "merge", "messages"]
Point = Annotated[list[float], Field(min_length=2, max_length=2)]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, serialize_by_alias=True)


class CustomReducer(Shape):
    expression: str


class ProgramReducer(Shape):
    """The reducer that a LangGraph program has for the field's `program_key`."""

    program: str


Reducer = ReducerName | CustomReducer | ProgramReducer


class StateField(Shape):
    type: FieldType
    reducer: Reducer | None = None
    # The key of a LangGraph program's state that the field holds.
    program_key: str | None = None
    keep_last: int | None = Field(None, ge=1)
    default: Any = None
    # As an input, the field may be left out, and then stays empty.
    optional: bool = False
    reset: bool = False
    json_schema: dict[str, Any] | None = Field(None, alias="schema")
    nullable: bool = False
    description: str | None = None

    @property
    def has_default(self) -> bool:
        return "default" in self.model_fields_set

    @property
    def is_required(self) -> bool:
        """Whether a run must be given this field, if it is an input."""
        return not (self.has_default or self.optional)

    @property
    def combine(self) -> Reducer:
        """The reducer in force."""
        return self.reducer or ("messages" if self.type == "messages" else "replace")

    def definition(self) -> dict[str, Any]:
        """The field as its file has it."""
        return self.model_dump(exclude_unset=True)


class Retry(Shape):
    max_attempts: int = Field(3, ge=1)
    initial_interval: float = Field(0.5, ge=0, le=MAX_SECONDS)
    backoff_factor: float = Field(2, ge=0)
    max_interval: float = Field(128, ge=0, le=MAX_SECONDS)
    jitter: bool = True
    when: str | None = None


class Cache(Shape):
    ttl: float = Field(gt=0, le=MAX_SECONDS)


class Node(Shape):
    id: str
    type: str
    config: dict[str, Any] = {}
    title: str | None = None
    position: Point | None = None
    retry: Retry | None = None
    timeout: float | None = Field(None, gt=0, le=MAX_SECONDS)
    cache: Cache | None = None
    then: dict[str, str] = {}
    error_to: str | None = None


class Edge(Shape):
    source: str
    port: str = "out"
    target: str


class Note(Shape):
    id: str
    text: str
    position: Point
    size: Point | None = None
    color: str | None = None


class Graph(Shape):
    state: dict[str, StateField] | None = None
    nodes: list[Node] = []
    edges: list[Edge] = []
    max_steps: int | None = Field(None, ge=1)
    notes: list[Note] = []
    terminals: dict[str, Point] = {}
