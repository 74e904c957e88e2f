"""What a node can use while it runs."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import httpx2

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.connections import Connection
from graphwright_nodes.kit.graph import StateField
from graphwright_nodes.kit.node_type import Write
from graphwright_nodes.kit.people import Deciders
from graphwright_nodes.kit.planned import Allowance
from graphwright_nodes.kit.services import Budget

ServiceT = TypeVar("ServiceT")
ItemWork = Callable[[int, Json], Awaitable[Json]]
Tally = Callable[[dict[str, Json], Json], None]


class Suspended(Exception):
    """The visit waits for something outside. Let this through: the node starts again from its top."""


@dataclass(frozen=True)
class Question:
    message: str
    choices: Sequence[str]
    values: Mapping[str, Json]
    fields: Mapping[str, StateField]
    edit: Sequence[str] = ()
    deadline: float | None = None
    # For the approval of a tool's call: its {name, description, call}.
    tool: Mapping[str, Json] | None = None
    deciders: Deciders = field(default_factory=Deciders)
    # The template that `message` was made from. With it, the message follows people's edits.
    template: str | None = None
    # False if `values` are not the state's fields. Then an edit concerns no other approval.
    is_about_state: bool = True


@dataclass(frozen=True)
class Answer:
    """`values` holds only what people changed."""

    choice: str
    values: Mapping[str, Json]
    comment: str
    by: str
    at: str


@dataclass(frozen=True)
class Signal:
    """An event that was posted to the run."""

    data: Json


@dataclass(frozen=True)
class GraphResult:
    """A finished inner run. `writes` is what it wrote to the parent's fields, if it shares them."""

    state: Mapping[str, Json]
    exits: Sequence[str]
    writes: Sequence[Write]
    # The fields of `state` that aren't just empty.
    written: Collection[str] = ()


@dataclass(frozen=True)
class SavedWorkflow:
    """One of a node's `workflows`. `run(input, index)` gives its output; `index` tells several runs apart."""

    description: str
    inputs: Mapping[str, StateField]
    required: Sequence[str]
    outputs: Mapping[str, StateField]
    run: Callable[[Mapping[str, Json], int], Awaitable[Mapping[str, Json]]]


class Context(Budget, Protocol):
    @property
    def state(self) -> Mapping[str, Json]:
        """Every field as the step found it. Don't change these values."""

    @property
    def written(self) -> Collection[str]:
        """The fields that have a value. `state` has the others too, as empty."""

    @property
    def fields(self) -> Mapping[str, StateField]: ...

    @property
    def thread(self) -> str: ...

    @property
    def visit_key(self) -> str:
        """The same through retries and crashes, and new for each visit."""

    @property
    def timeout(self) -> float | None:
        """The node's `timeout` policy, which takes the place of a default time limit."""

    @property
    def allowance(self) -> Allowance | None:
        """In a graph that is made at run time, what that may use."""

    @property
    def last_error(self) -> NodeError | None:
        """In a retry: the error of the attempt before this one."""

    @property
    def all_arrived(self) -> bool:
        """For a node that gathers: whether every edge into it was taken."""

    @property
    def http(self) -> httpx2.AsyncClient:
        """Short for `service(OutboundHttp).client`."""

    def service(self, protocol: Callable[..., ServiceT]) -> ServiceT:
        """The service with this protocol, such as `KnowledgeSearch`. Fails the node if there is none."""

    async def evaluate(
        self, expression: str, *, inner: GraphResult | None = None, names: Mapping[str, Json] | None = None
    ) -> Json:
        """The value of an expression over the state, or over an inner run's. It also sees `names`."""

    async def test(self, expression: str) -> bool: ...

    async def render(
        self,
        template: str,
        *,
        quote: Callable[[str], str] | None = None,
        names: Mapping[str, Json] | None = None,
    ) -> str:
        """Fill a template. `quote` escapes each value but one at the very start."""

    async def call(self, source: str, params: Mapping[str, Json]) -> Json:
        """What `run(state, **params)`, as `source` defines it, returns."""

    def stream(self, text: str, *, afresh: bool = False) -> None:
        """Show watchers more of the node's text or, `afresh`, the start of another in its place."""

    def stream_reasoning(self, text: str, *, afresh: bool = False) -> None:
        """Show the team more of a model's reasoning or, `afresh`, a new part. Callers never get it."""

    def record(self, kind: str, **facts: Json) -> None:
        """Keep a detail of this attempt for the debugger."""

    async def cite(self, base: str, query: str, passages: Sequence[Json]) -> list[Json]:
        """Gives each passage its `number` in this run, and shows the search in the chat and the debugger."""

    async def outside(
        self,
        kind: str,
        request: Mapping[str, Json],
        work: Callable[[], Awaitable[Json]],
        *,
        key: str | None = None,
    ) -> Json:
        """The result of `work`, which reaches outside the run. A test replays it without calling `work`.

        `request` says what is asked, with no secret in it. Calls are told apart by their order, or by `key`
        where that order may vary.
        """

    async def idempotency_key(
        self, kind: str, request: Mapping[str, Json], own: str, hidden: Json = None
    ) -> str:
        """The key to send with the next call to `outside`, which has this `kind` and `request`.

        It is `own`, unless a resume has moved or changed the call. `hidden` is what `request` leaves out
        because it may be secret. Only its hash is kept, to tell calls apart.
        """

    async def connection(self, name: str, kind: str) -> Connection:
        """Fails the node if there is no such connection. In a replay it has no address and no secrets."""

    async def ask(self, question: Question, *, key: str | None = None) -> Answer | None:
        """A person's answer, or None past the deadline. Raises `Suspended` until then.

        Questions are told apart by their order, or by `key` where that order may vary.
        """

    async def wait(self, seconds: float | None, event: str | None) -> Signal | None:
        """The named event, or None once the time has passed. Raises `Suspended` until then."""

    async def items(self, inputs: Mapping[str, str], work: Callable[[], Awaitable[list[Json]]]) -> list[Json]:
        """The list that `work` gives, saved as by `once`, for a node that calls `run_graph` for each item.

        `inputs` see `item` and `index`. After a resume, each item is matched with its earlier run.
        """

    async def each_item(
        self, items: Sequence[Json], work: ItemWork, concurrency: int, tally: Tally
    ) -> list[Json]:
        """The result of `work(index, item)` for each item, each saved as by `once`.

        Items run in parallel, within the run's limit. Raises `Suspended` while any of them waits.
        `tally(totals, result)` sees each result once, with a dict of its own, and may raise to stop them all.
        """

    async def all_of(self, works: Sequence[Callable[[], Awaitable[Json]]]) -> list[Json]:
        """The result of each, in parallel. One that waits or fails doesn't stop the others.

        One that waits is called again when its answer comes, so give its questions a `key`.
        """

    async def run_graph(
        self, inputs: Mapping[str, str], *, names: Mapping[str, Json] | None = None, index: int | None = None
    ) -> GraphResult:
        """Run the node's inner graph, or go on with it.

        `inputs` maps its fields to expressions, which also see `names`. `index` tells several runs apart.
        """

    def guide_to(self, field: str) -> str | None:
        """What a model must be told to write this field, if a subgraph runs it as a document."""

    def workflow(self, name: str) -> SavedWorkflow: ...

    async def once(self, key: str, work: Callable[[], Awaitable[Json]], *, durable: bool = False) -> Json:
        """The result of `work`, saved so that this visit does it again only after an edit.

        It is on disk a moment later or, if `durable`, by the time that this returns.
        """

    def read_log(self) -> list[Json]:
        """What this visit has appended so far, in any attempt and before any crash."""

    async def append_to_log(self, entry: Json) -> None:
        """Returns once it is on disk. The log is dropped when the visit's step ends."""
