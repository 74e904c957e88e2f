"""Between a stored `Frame` and the `Branches` that it stands for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from graphwright.language.branching.shape import shape_of
from graphwright.language.names import exit_name
from graphwright.language.plan import GraphPlan
from graphwright.language.state import Reduce
from graphwright.runtime.frame import (
    BadStep,
    Frame,
    Result,
    after_writes,
    applied,
    as_bad_step,
    logged,
    replaces,
    step_writes,
)
from graphwright_nodes.core.branches import Branch, Branches, TakenEdge, history_of, nodes_of
from graphwright_nodes.kit import Json, NodeError


def has_branches(plan: GraphPlan, frame: Frame) -> bool:
    """Whether the graph goes on from this frame in independent branches."""
    return bool(frame.branches) or (plan.is_independent and (plan.has_splits or len(frame.pending) > 1))


def taken_edges(plan: GraphPlan, results: Sequence[Result]) -> list[TakenEdge]:
    """Also those to an end."""
    return [
        [r.node, port, target] for r in results for port in r.ports for target in plan.targets(r.node, port)
    ]


def _at_branch(plan: GraphPlan, frame: Frame, branch: Branch, values: dict[str, Json]) -> Frame:
    nodes = nodes_of(branch)
    joins = [node for node in nodes if node in plan.nodes and plan.nodes[node].gathers]
    return replace(
        frame,
        values=values,
        step=branch["step"],
        streak=branch["streak"],
        next=[node for node in nodes if node not in joins],
        arrivals={join: [e[:2] for e in branch["edges"] if e[0] and e[2] == join] for join in joins},
        branches={},
        parts={},
    )


def seen_by(plan: GraphPlan, frame: Frame, step: int, node: str, reduce: Reduce) -> Frame:
    """The frame as an open visit sees it: with the values of its own branch, and no other branch."""
    if (id := frame.branch_at(step, node)) is None:
        return frame
    history = history_of(frame.parts, [frame.branches[id]["part"]])
    writes = [write[:3] for part in history for write in frame.parts[part]["writes"]]
    values = dict(frame.values)
    for name, last in {write[0]: write[1] for write in writes}.items():
        try:
            values = after_writes(
                plan.fields, values, (write for write in writes if write[0] == name), reduce
            )
        except NodeError:  # The field has been edited since, and a person must see what no longer fits.
            values[name] = last
    return _at_branch(plan, frame, frame.branches[id], values)


def merged_so_far(plan: GraphPlan, frame: Frame, reduce: Reduce) -> dict[str, Json]:
    """The values if every branch ended where it is. If they can't be merged, those from before the split."""
    branches = _branches_of(plan, replace(frame, branches={}), reduce)
    with suppress(NodeError):
        branches.settle()
    return branches.base


def _branches_of(plan: GraphPlan, frame: Frame, reduce: Reduce) -> Branches:
    rules = partial(applied, plan.fields, reduce), partial(replaces, plan.fields)
    return Branches(shape_of(plan), *rules, frame.values, frame.branches, frame.parts, frame.visited).copy()


@dataclass(frozen=True)
class Progress:
    """A frame, with its branches. `started` has those that the last change has started."""

    plan: GraphPlan
    frame: Frame
    branches: Branches
    started: list[str]

    @classmethod
    def of(cls, plan: GraphPlan, frame: Frame, reduce: Reduce) -> "Progress":
        """Starts what is due. The frame may be from lockstep, or from another document."""
        branches = _branches_of(plan, frame, reduce)
        if not frame.branches:
            # The frame doesn't say by which edge it came to a node that is no join.
            edges = [["", "", node] for node in frame.pending if not frame.arrivals.get(node)]
            edges += [[*edge, join] for join, arrived in frame.arrivals.items() for edge in arrived]
            branches.visited = {
                node: step for node, step in frame.visited.items() if node not in frame.pending
            }
            branches.begin(edges, frame.step, frame.streak)
        with as_bad_step():
            progress = cls(plan, frame, branches, [])._moved(branches, [])
            for id in branches.branches:
                branches.values_of(id)
        return progress

    def after(self, id: str, results: Sequence[Result], reduce: Reduce) -> "Progress":
        """When the nodes of a branch have finished."""
        plan, edges = self.plan, taken_edges(self.plan, results)
        branches = replace(self.branches.copy(), apply=partial(applied, plan.fields, reduce))
        onward = [edge for edge in edges if edge[2] in plan.nodes]
        waited = any(result.waited for result in results)
        branches.finish(id, step_writes(plan.fields, results), onward, waited=waited)
        try:
            with as_bad_step():
                return self._moved(branches, [name for edge in edges if (name := exit_name(edge[2]))])
        except BadStep as error:
            error.is_at_meeting = True
            raise

    def again(self, id: str) -> Frame:
        """The frame in which a branch, whose writes were refused, runs its nodes anew under the next step."""
        branches, branch = self.branches.copy(), self.branches.branches[id]
        branches.branches[id] = {**branch, "is_running": False}
        return self._moved(branches, []).frame

    def running_at(self, step: int, node: str) -> str | None:
        """The id of the branch with this open visit, also if it is the only one."""
        return replace(self.frame, branches=self.branches.branches).branch_at(step, node)

    def with_visited(self, visited: dict[str, int]) -> "Progress":
        branches = replace(self.branches, visited=visited)
        return replace(self, frame=replace(self.frame, visited=visited), branches=branches)

    def view(self, id: str) -> Frame:
        """What the nodes of a running branch see."""
        return _at_branch(self.plan, self.frame, self.branches.branches[id], self.branches.values_of(id))

    def _moved(self, branches: Branches, exits: list[str]) -> "Progress":
        started, settled = branches.start_due(), branches.settle()
        steps = [branch["step"] for branch in branches.branches.values()]
        frame = replace(
            self.frame,
            values=branches.base,
            step=min(steps, default=self.frame.step + 1),
            next=[],
            arrivals={},
            exits=sorted({*self.frame.exits, *exits}),
            log=logged(self.plan.fields, self.frame.log, settled) if settled else self.frame.log,
            branches=branches.branches,
            parts=branches.parts,
            visited=branches.visited,
        )
        if len(steps) == 1 and not branches.parts:
            [only] = branches.branches.values()
            frame = _at_branch(self.plan, frame, only, branches.base)
        return Progress(self.plan, frame, branches, started)
