"""Where one graph stands between two steps, and how a step moves it on. A checkpoint is a frame."""

import functools
import operator
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import repeat

from graphwright.language.names import exit_name
from graphwright.language.plan import GraphPlan
from graphwright.language.state import Fields, Reduce, rules_of
from graphwright.runtime.keys import parent_scope
from graphwright_nodes.core.branches import Branch, NodeWrite, Part, nodes_of, without_replaced
from graphwright_nodes.core.fields import UNSET, Field
from graphwright_nodes.core.steps import refuse_conflicts
from graphwright_nodes.kit import Json, NodeError, Write
from graphwright_nodes.kit.graph import START


@dataclass(frozen=True)
class Frame:
    """Stored as it is, so a field may be added here, with a default, but never renamed or dropped."""

    # Only the fields that were written: the others read as empty.
    values: dict[str, Json]
    step: int = 1
    # Steps since the last pause, which is what max_steps limits.
    streak: int = 0
    next: list[str] = field(default_factory=list)
    # For each join that waits, the [source, port] of the edges that were taken into it.
    arrivals: dict[str, list[list[str]]] = field(default_factory=dict)
    exits: list[str] = field(default_factory=list)
    # For a graph that shares its parent's fields, each write that it made, to be handed up.
    log: list[list[Json]] | None = None
    # While independent branches are apart, these stand for `next` and `arrivals`, and `values` are those
    # that all of them start from. See `Branches`.
    branches: dict[str, Branch] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)
    visited: dict[str, int] = field(default_factory=dict)
    # For a graph that was made at run time, its document as JSON.
    document: str | None = None

    @property
    def pending(self) -> list[str]:
        apart = (node for branch in self.branches.values() for node in nodes_of(branch))
        return [*self.next, *self.arrivals, *dict.fromkeys(apart)]

    @property
    def open_visits(self) -> list[tuple[int, str]]:
        """The step and the node of each visit that may be under way."""
        if not self.branches:
            return [(self.step, node) for node in self.pending]
        running = (branch for branch in self.branches.values() if branch["is_running"])
        return [(branch["step"], node) for branch in running for node in nodes_of(branch)]

    @property
    def open_steps(self) -> set[int]:
        apart = {branch["step"] for branch in self.branches.values() if branch["is_running"]}
        return apart or ({self.step} if self.next or self.arrivals else set())

    def branch_at(self, step: int, node: str) -> str | None:
        """The id of the branch that this open visit is on."""
        running = ((id, b) for id, b in self.branches.items() if b["is_running"] and b["step"] == step)
        return next((id for id, branch in running if node in nodes_of(branch)), None)

    def due(self, plan: GraphPlan) -> list[str]:
        """The nodes of the coming step. Joins go last, and each after the joins that can still reach it."""
        return self.next or first_joins(plan, self.arrivals)

    def edited(self, values: Mapping[str, Json]) -> "Frame":
        """The values take the place of every write so far."""
        log = None if self.log is None else [write for write in self.log if write[0] not in values]
        branches: dict[str, Branch] = {id: {**branch, "streak": 0} for id, branch in self.branches.items()}
        edited = replace(self, values={**self.values, **values}, log=log, streak=0, branches=branches)
        return edited.with_part_writes(lambda _, writes: [w for w in writes if w[0] not in values])

    def with_part_writes(self, change: Callable[[str, list[NodeWrite]], list[NodeWrite]]) -> "Frame":
        """`change` gets the id and the writes of each part."""
        parts: dict[str, Part] = {
            id: {**p, "writes": change(id, p["writes"])} for id, p in self.parts.items()
        }
        return replace(self, parts=parts)


def first_joins(plan: GraphPlan, joins: Collection[str]) -> list[str]:
    """Those that none of the others can reach."""
    index, after = plan.topology.index, plan.topology.later
    later = functools.reduce(operator.or_, map(after.get, joins, repeat(0)), 0)
    return [join for join in joins if join not in index or not later >> index[join] & 1]


@dataclass(frozen=True)
class Result:
    """A finished visit. Stored until its step is merged."""

    node: str
    writes: Sequence[Sequence[Json]]
    ports: Sequence[str]
    waited: bool = False
    # The `round` of the parallel edits that it saw.
    round: str = ""


class BadStep(NodeError):
    """The step's writes can't be merged."""

    # False until the graph whose step it was has put its own path before the node's id.
    located = False
    # Whether each branch's own writes were sound, and the fault came when they were merged.
    is_at_meeting = False


def _rules(fields: Fields, name: str, reduce: Reduce | None = None) -> Field:
    if name not in fields:  # Also when the run was resumed with a document that lacks it.
        raise Field(name).error("is no field")
    return rules_of(name, fields[name], reduce)


def checked_write(fields: Fields, write: Write) -> Write:
    name, value, overwrite = write
    return Write(name, _rules(fields, name).accept(value, whole=overwrite), overwrite)


def opening_values(
    fields: Fields, given: Mapping[str, Json], earlier: Mapping[str, Json] | None, reduce: Reduce
) -> dict[str, Json]:
    """The state that a graph starts with. `earlier` is its thread's, if that has run before."""
    values = dict(earlier or {})
    for name in fields:
        rules, old, afresh = _rules(fields, name, reduce), values.get(name, UNSET), earlier is None
        if old is not UNSET and not rules.reset:
            try:  # The field may have been edited since the thread's last run.
                old = rules.accept(old, whole=True)
            except NodeError as error:
                if name not in given:
                    remedy = ", earlier on this thread. Give it as input, or start a new one."
                    raise replace(error, message=error.message.removesuffix(".") + remedy) from None
                afresh = True
        values[name] = rules.opening(old, given.get(name, UNSET), new_thread=afresh)
    return {name: value for name, value in values.items() if value is not UNSET}


def opening_frame(plan: GraphPlan, values: dict[str, Json]) -> Frame:
    return routed(plan, Frame(values, log=[] if plan.shares_state else None), [Result(START, [], ["out"])])


def step_writes(fields: Fields, results: Iterable[Result]) -> list[NodeWrite]:
    """In the order in which they count. Raises BadStep if they conflict."""
    results = sorted(results, key=lambda result: result.node)
    writes = [[*write, result.node] for result in results for write in result.writes]
    if len(results) > 1:
        with as_bad_step():
            refuse_conflicts((write[3], write[0], write[1], replaces(fields, write)) for write in writes)
    return writes


@contextmanager
def as_bad_step() -> Iterator[None]:
    try:
        yield
    except NodeError as error:
        raise BadStep(**{**vars(error), "fatal": True}) from None


def applied(
    fields: Fields, reduce: Reduce, values: Mapping[str, Json], writes: Sequence[NodeWrite]
) -> dict[str, Json]:
    """As `after_writes`. Its BadStep names the node whose write was the first to fail."""

    def values_after(count: int) -> dict[str, Json] | NodeError:
        try:
            return after_writes(fields, values, (write[:3] for write in writes[:count]), reduce)
        except NodeError as error:
            return error

    if isinstance(after := values_after(len(writes)), NodeError):
        counts = range(1, len(writes))
        sound = bisect_left(counts, True, key=lambda count: isinstance(values_after(count), NodeError))
        with as_bad_step():
            raise replace(after, node=writes[sound][3])
    return after


def logged(
    fields: Fields, log: list[list[Json]] | None, writes: Iterable[NodeWrite]
) -> list[list[Json]] | None:
    if log is None:
        return None
    return without_replaced([*log, *(write[:3] for write in writes)], functools.partial(replaces, fields))


def merge(plan: GraphPlan, frame: Frame, results: Iterable[Result], reduce: Reduce) -> Frame:
    results = sorted(results, key=lambda result: result.node)
    writes = step_writes(plan.fields, results)
    moved = replace(
        frame,
        values=applied(plan.fields, reduce, frame.values, writes),
        step=frame.step + 1,
        streak=0 if any(result.waited for result in results) else frame.streak + 1,
        log=logged(plan.fields, frame.log, writes),
    )
    return routed(plan, moved, results)


def replaces(fields: Fields, write: Sequence[Json]) -> bool:
    name, _, overwrite, *_ = write
    return bool(overwrite or (name in fields and fields[name].combine == "replace"))


def writes_by_field(writes: Iterable[Sequence[Json]]) -> dict[str, tuple[Json, list[Json]]]:
    """For each field: the last value that overwrites it, or UNSET; and the writes after that."""
    by_field: dict[str, tuple[Json, list[Json]]] = {}
    for name, value, overwrite in writes:
        if overwrite:
            by_field[name] = value, []
        else:
            by_field.setdefault(name, (UNSET, []))[1].append(value)
    return by_field


def after_writes(
    fields: Fields, values: Mapping[str, Json], writes: Iterable[Sequence[Json]], reduce: Reduce
) -> dict[str, Json]:
    """The state after checked writes."""
    after = dict(values)
    for name, (first, more) in writes_by_field(writes).items():
        old = after.get(name, UNSET) if first is UNSET else first
        after[name] = _rules(fields, name, reduce).write_all(old, more)
    return after


def routed(plan: GraphPlan, frame: Frame, results: list[Result]) -> Frame:
    finished = {result.node for result in results}
    arrivals = {join: edges for join, edges in frame.arrivals.items() if join not in finished}
    # An approval's new answer takes back its consent from an earlier pass of a loop.
    for edge in (
        edge for node in finished for edge in plan.consents.get(node, ()) if edge.target in arrivals
    ):
        arrivals[edge.target] = [each for each in arrivals[edge.target] if each != [edge.source, edge.port]]
    coming, exits = set(), list(frame.exits)
    arriving: dict[str, list[list[str]]] = {}
    for result in results:
        for port in result.ports:
            for target in plan.targets(result.node, port):
                if target not in plan.nodes:
                    exits += [name] if (name := exit_name(target)) and name not in exits else []
                elif plan.nodes[target].gathers:
                    arriving.setdefault(target, []).append([result.node, port])
                else:
                    coming.add(target)
    for join, edges in arriving.items():
        arrivals[join] = list({tuple(edge): edge for edge in [*arrivals.get(join, []), *edges]}.values())
    return replace(frame, next=sorted(coming), arrivals=arrivals, exits=exits)


def owning_scope(scope: str, frames: Mapping[str, Frame]) -> str:
    """The scope whose fields this one sees."""
    while frames[scope].log is not None:
        scope = parent_scope(scope)
    return scope


def fitted(plan: GraphPlan, frame: Frame) -> Frame:
    """The frame for a plan that may have been edited since it was saved."""
    for name in frame.pending:
        if name not in plan.nodes:
            message = (
                f"The run stopped at `{name}`, which today's workflow lacks. Put it back, or fork earlier."
            )
            raise NodeError("invalid-workflow", message)
    if frame.branches and not plan.is_independent:
        message = (
            "The run stopped in independent branches, and today's workflow is in lockstep. Fork earlier."
        )
        raise NodeError("invalid-workflow", message)
    if frame.branches:
        return frame
    joins = {name: frame.arrivals.get(name, []) for name in frame.pending if plan.nodes[name].gathers}
    coming = sorted(set(frame.pending) - set(joins))
    return (
        frame
        if (coming, joins) == (frame.next, frame.arrivals)
        else replace(frame, next=coming, arrivals=joins)
    )
