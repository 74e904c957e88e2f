"""What the exporter lends a node type while that writes its function. Every `str` given back is Python."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.graph import StateField
from graphwright_nodes.kit.node_type import Write


class Writes(NamedTuple):
    """Writes that are known only at run time, to some of `fields`.

    `source` is a variable that holds a dict or, if `ordered`, anything that gives a list made of `pairs`.
    """

    source: str
    fields: Sequence[str]
    overwrite: bool = False
    ordered: bool = False


class CalledWorkflow(NamedTuple):
    """One of a node's `workflows`. `function` takes its input as a dict, and gives its output."""

    description: str
    inputs: Mapping[str, StateField]
    required: Sequence[str]
    outputs: Mapping[str, StateField]
    function: str


class Exporter(Protocol):
    """The function has one parameter, `state`. No setting may enter it but through these methods."""

    @property
    def fields(self) -> Mapping[str, StateField]: ...

    @property
    def all_arrived(self) -> str:
        """For a node that gathers: whether every edge into it was taken."""

    @property
    def budget(self) -> str | None:
        """If the workflow has a budget: an object with the `check_budget` and `count_tokens` of `Context`."""

    @property
    def has_files(self) -> bool:
        """Whether the program has `FILES` anyway: a field is of a file type, or a node's helper uses it."""

    @property
    def can_retry_parts(self) -> bool:
        """Whether the node has a retry policy, and no timeout, which only a whole attempt can have."""

    def literal(self, value: Json) -> str: ...

    def read(self, field: str) -> str: ...

    def expression(self, source: str, *, names: Sequence[str] = (), inner: str | None = None) -> str:
        """Its value. `names` are local variables that it sees; `inner` is one that holds an inner state."""

    def condition(self, source: str) -> str: ...

    def template(self, template: str, *, names: Sequence[str] = (), quote: str | None = None) -> str:
        """Its text. `quote` is a function that escapes each value but one at the very start."""

    def call(self, source: str, arguments: str, name: str = "code") -> str:
        """What `run(state, **arguments)`, as `source` defines it, returns."""

    def imported(self, reference: str) -> str:
        """The variable that holds `module:name` of the team's project. The file imports it by name."""

    def program(self, reference: str) -> str:
        """The reference of a LangGraph program in the team's project, which the file then imports."""

    def write(self, field: str, source: str, *, overwrite: bool = False, inner: str | None = None) -> Write:
        """The write of an expression's value."""

    def pairs(self, writes: Sequence[Write]) -> str:
        """A list of these writes, for ordered `Writes`."""

    def leave(
        self, *writes: Write | Writes, port: str = "out", chosen: str | None = None, several: bool = False
    ) -> str:
        """The return statement. A `Write`'s value is Python here.

        `chosen` is a variable that holds the port or, with `several`, a list of them.
        """

    def pause(self, question: Mapping[str, str]) -> str:
        """The answer to an interrupt, which is {choice, values, comment} or, for an event, {choice, data}.

        Each value is Python. The keys are `message`, `choices`, `values`, `edit` and `comment`, or `event`.
        Past a `deadline`, the choice is `expired`.
        """

    def expect_approvals(self) -> None:
        """Say that a helper asks for approvals by itself."""

    def connection(self, name: str, kind: str) -> str:
        """The `Connection`, read from the environment."""

    def passages(self, base: str) -> str:
        """A function of a query and a limit that searches a knowledge base."""

    def run_graph(self, inputs: Mapping[str, str], *, names: Sequence[str] = ()) -> str:
        """The inner graph's last state."""

    def inner_graph(self, inputs: Mapping[str, str], *, names: Sequence[str] = ()) -> tuple[str, str]:
        """The compiled inner graph and its input, for a helper that runs it."""

    def inner_outcome(self, inner: str) -> tuple[list[Writes], str | None]:
        """From that state: what was written to shared fields, and the list of exits, if there can be any."""

    def workflow(self, name: str) -> CalledWorkflow: ...

    def take_retry_policy(self) -> str:
        """A new `Retries`, for a node that retries its parts with `retries.run(work)`, not as a whole."""
