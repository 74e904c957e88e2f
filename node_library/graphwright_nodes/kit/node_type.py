"""The class that a node type extends, and what its methods return."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from graphwright_nodes.core.errors import NotExportable
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.graph import Graph, StateField
from graphwright_nodes.kit.planned import Planned
from graphwright_nodes.kit.settings import Settings

if TYPE_CHECKING:
    from graphwright_nodes.kit.context import Context
    from graphwright_nodes.kit.export import Exporter

ConfigT = TypeVar("ConfigT", bound=Settings)


class Write(NamedTuple):
    """One value for one field. `overwrite` skips the field's reducer."""

    field: str
    value: Json
    overwrite: bool = False


@dataclass(frozen=True)
class Outcome:
    """What a visit wrote, in order, and the ports that it leaves by.

    `marks` are shown on the step. Each says how its result differs from a plain one, such as `cut`.
    """

    writes: Sequence[Write] = ()
    ports: Sequence[str] = ("out",)
    marks: Sequence[str] = ()


@dataclass(frozen=True)
class Line:
    """A line on the node's card. One with a `port` says when that port is taken."""

    text: str
    kind: Literal["text", "code", "template"] = "text"
    label: str | None = None
    port: str | None = None


@dataclass(frozen=True)
class Problem:
    """An error or a warning about a config, at the path `setting` inside it."""

    message: str
    setting: tuple[str | int, ...] = ()
    code: str = "bad-config"
    field: str | None = None
    is_warning: bool = False


@dataclass(frozen=True)
class Inner:
    """The graph inside a node: inline, saved or planned. `given` are the fields that the node fills."""

    graph: Graph | None = None
    workflow: str | None = None
    given: Sequence[str] = field(default=())
    may_share_state: bool = False
    leaves_by_exits: bool = False
    planned: Planned | None = None


class NodeType(ABC, Generic[ConfigT]):
    """A kind of node; an instance is one node's config. The subclass's docstring is its help, in Markdown."""

    name: ClassVar[str]
    title: ClassVar[str]
    category: ClassVar[str] = "Other"
    icon: ClassVar[str] = "box"
    Config: ClassVar[type[Settings]]
    starter: ClassVar[Mapping[str, Json]] = {}

    # False where a second attempt or a cached result would repeat finished work or a person's decision.
    repeatable: ClassVar[bool] = True
    retries_by_default: ClassVar[bool] = False
    # False if `run` touches nothing outside the run, so that it needn't wait for earlier steps to be on disk.
    calls_out: ClassVar[bool] = True
    # True if every visit that succeeds writes every field that the config names for writing.
    always_writes: ClassVar[bool] = False
    # True if a visit waits until every branch that can still reach the node has arrived.
    gathers: ClassVar[bool] = False
    # Modules whose functions and imports `export` may use by name. An export copies in those that it does.
    export_helpers: Sequence[str] = ()

    def __init__(self, config: ConfigT) -> None:
        self.config = config

    @abstractmethod
    async def run(self, context: "Context") -> Outcome:
        """Do the work of one attempt. Raise `NodeError` to fail."""

    def export(self, code: "Exporter") -> list[str]:
        """The lines of the node's function in exported Python. Each way through ends with `code.leave`."""
        raise NotExportable(
            f"The node type `{self.name}` can't be exported to Python. "
            "Replace the node, or ask the type's author to give it an `export` method."
        )

    def ports(self) -> list[str]:
        """The ports that a visit may leave by, `error` aside."""
        return ["out"]

    def with_wired_ports(self, ports: Sequence[str]) -> Self:
        """The node, once it knows the ports that edges leave it by. For one that takes ports from them."""
        return self

    def ports_together(self) -> list[str]:
        """Those of the ports of which one visit may take several."""
        return []

    def consent_port(self) -> str | None:
        """The port that means that a person agreed. Where two meet, a join must say how many it needs."""
        return None

    def saves_port_to(self) -> list[str]:
        """The fields that get the name of the port that was taken. Renaming a port changes their values."""
        return []

    def overwrites(self) -> list[str]:
        """The fields that the node writes past their reducers."""
        return []

    def unnamed_fields(self, fields: Mapping[str, StateField]) -> list[str]:
        """The fields that the node may read and write, though no setting names them."""
        return []

    def summary(self) -> list[Line]:
        return []

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        """What is wrong beyond what the config's types and roles already say."""
        return []

    def inner(self) -> Inner | None:
        return None

    def workflows(self) -> Mapping[str, str]:
        """The ids of the saved workflows that a visit may call, by names of letters, digits, `_` and `-`."""
        return {}

    def streams_to(self, fields: Mapping[str, StateField]) -> str | None:
        """The field that all the text it streams is saved to. API keys see the stream of an output."""
        return None

    def may_wait(self) -> bool:
        """For a repeatable type: whether this node may wait for a person, which rules out a cache."""
        return False

    def asks_people(self) -> bool:
        """Whether the node itself may ask for an approval. Callers see no text from before one."""
        return self.may_wait() or not self.repeatable
