"""A test as a workflow file holds it. It is stored too, so its keys are only added to, with defaults."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, model_validator

from graphwright_nodes.kit.graph import Shape

# `stopped` is a run that was cancelled or paused, or a visit that was cut short: nothing is expected of it.
Ending = Literal["succeeded", "failed", "waiting", "stopped"]
TestName = Annotated[str, Field(min_length=1, max_length=200, pattern=r"\S")]


class Rename(Shape):
    """One entry of `renames`. `graph` is the path of the graph that has the node, or owns the field."""

    kind: Literal["field", "node"]
    graph: str = ""
    old: str
    new: str


class Failure(Shape):
    code: str
    message: str
    node: str | None = None


class CallError(Shape):
    code: str
    message: str
    type: str = "NodeError"
    status: int | None = None
    transient: bool = False
    fatal: bool = False


class CallResult(Shape):
    reply: Any = None
    error: CallError | None = None


class RecordedCall(Shape):
    key: str
    kind: str
    request: dict[str, Any] = Field(default={})
    # One for each attempt. The last also serves any later one. None if it still waited, or was cut short.
    results: list[CallResult] = Field(default=[])


class Turn(Shape):
    """When a step's writes were taken in, in a graph with independent branches."""

    # Its place among the steps of that graph. None if the branch never went on from it.
    number: int | None = None
    # How many of the test's `resumes` came before that.
    after: int = Field(0, ge=0)


class Step(Shape):
    """One visit to a node."""

    node: str
    status: Ending = "succeeded"
    ports: list[str] = Field(default=[])
    writes: dict[str, Any] = Field(default={})
    error: Failure | None = None
    calls: list[RecordedCall] = Field(default=[])
    # The values that a person set in its graph just before it.
    edited: dict[str, Any] = Field(default={})
    # As that of a `Resume`, for `edited`.
    kept: list[str] = Field(default=[])
    # How many of the test's `resumes` came before it.
    after: int = Field(0, ge=0)
    turn: Turn | None = None


class Resume(Shape):
    """The run went on after a stop, with these values set in the graph at the path `scope`."""

    scope: str = ""
    values: dict[str, Any] = Field(default={})
    # The nodes and subgraphs on other branches whose additions to those fields stayed.
    kept: list[str] = Field(default=[])


_Edge = Annotated[list[str], Field(min_length=3, max_length=3)]
_Path = list[Annotated[tuple[str, str | int], Field(strict=False), PlainSerializer(list)]]


class ForkBranch(Shape):
    place: str
    edges: list[_Edge] = Field(min_length=1)
    is_running: bool
    step: int = Field(ge=1)
    streak: int
    path: _Path
    part: str | None


class ForkPart(Shape):
    after: list[str]
    path: _Path
    writes: list[Annotated[tuple[str, Any, bool, str], Field(strict=False), PlainSerializer(list)]]


_Id = Annotated[str, Field(pattern=r"^[0-9]{1,9}$")]


class ForkPoint(Shape):
    """Where a fork began, as in a `Frame`."""

    next: list[str]
    arrivals: dict[str, list[list[str]]] = Field(default={})
    branches: dict[_Id, ForkBranch] = Field(default={})
    parts: dict[_Id, ForkPart] = Field(default={})
    visited: dict[str, int] = Field(default={})

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        named = {branch.part for branch in self.branches.values()}
        named.update(id for part in self.parts.values() for id in part.after)
        if missing := named - {None, *self.parts}:
            raise ValueError(f"The fork has no part `{missing.pop()}`.")
        return self


class SavedTest(Shape):
    name: TestName
    # What expressions saw as `_run`.
    run: str = "test"
    thread: str = "test"
    starter: dict[str, str | None] | None = None
    input: dict[str, Any] = Field(default={})
    # What earlier runs left on the thread or, with `fork`, the state that the run began with.
    state: dict[str, Any] | None = None
    fork: ForkPoint | None = None
    resumes: list[Resume] = Field(default=[])
    status: Ending
    error: Failure | None = None
    output: dict[str, Any]
    steps: list[Step]
    # The workflow's `renames` when the test was saved, which say what its names mean.
    renames: list[Rename] = Field(default=[])
    # Whether it holds all that a replay compares. One from 0.1.0 doesn't say who must agree.
    complete: bool = False
