"""When a run moves to another document, its last finished step follows that document's edges."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import networkx as nx

from graphwright.debugging.stand import Stand
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.runs.editions import ScopeNames
from graphwright.runtime import keys
from graphwright.runtime.frame import Frame, Result, routed
from graphwright.runtime.past import PastVisit
from graphwright_nodes.kit.graph import START

# A node's id in the earlier graph, and one of its ports.
Exit = tuple[str, str]


class Rerouting:
    def __init__(self, stand: Stand, scope: str, old: GraphPlan, new: GraphPlan, names: ScopeNames) -> None:
        self._stand, self._scope, self.old, self.new, self.rename = stand, scope, old, new, names.node
        self.old_frame = stand.frames[scope]
        # With the earlier ids: the step and the node of each open visit that has finished.
        self.finished_visits = {(keys.step_of(visit), r.node) for visit, r in stand.results(scope).items()}
        self._finished = {node for _, node in self.finished_visits}

    @cached_property
    def _exits_by_step(self) -> dict[int, list[Exit]]:
        """What the record shows of the ports that were taken. A fork's record lacks its first steps."""
        past, exits = self._stand.past, defaultdict(list, {0: [(START, "out")]})
        scope: str | None = self._scope
        while scope is not None:
            for visit in (*past.visits[scope].values(), *past.kept[scope].values()):
                ports = visit.result.ports if visit.result and not self._is_undone(visit) else ()
                exits[keys.step_of(visit.key)] += [(visit.node, port) for port in ports]
            origin = self._stand.ledger(scope).origin
            scope = origin.scope if origin and origin.continues else None
        return dict(exits)

    def _is_undone(self, visit: PastVisit) -> bool:
        """Branches are at different steps, so a step's number doesn't tell whether the run is past it."""
        is_open = (keys.step_of(visit.key), visit.node) in self.old_frame.open_visits
        return self.old.is_independent and (is_open or self._stand.is_cut(visit.key))

    def _last_exits(self) -> list[Exit]:
        """Those that led to the nodes that are due."""
        old, frame = self.old, self.old_frame
        for step in reversed(range(frame.step)):  # A step whose writes were refused led nowhere.
            if step not in self._exits_by_step:
                break
            if set(frame.next) <= {node for each in self._exits_by_step[step] for node in old.targets(*each)}:
                return self._exits_by_step[step]
        entries = (old.edges_into(node) for node in frame.next)
        return [(edges[0].source, edges[0].port) for edges in entries if len(edges) == 1]

    def new_targets(self, source: str, port: str) -> list[str]:
        return self.new.targets(self.rename(source), port)

    def rerouted(self, frame: Frame) -> Frame:
        exits, new = self._last_exits(), self.new
        were = {self.rename(node) for each in exits for node in self.old.targets(*each)}
        are = {node for each in exits for node in self.new_targets(*each)}
        if were == are or not frame.next:
            return frame
        finished = set(map(self.rename, self._finished))
        edges = new.topology.graph
        # Going back to a node that was put before a finished one would run that one again.
        too_late = {
            node for done in finished & (were - are) & set(edges) for node in nx.ancestors(edges, done)
        }
        led = routed(new, frame, [Result(self.rename(source), [], [port]) for source, port in exits])
        coming = (set(frame.next) - (were - are - finished)) | (set(led.next) - were - too_late)
        joins = {join: edges for join, edges in led.arrivals.items() if join in are - were - too_late}
        return replace(led, next=sorted(coming), arrivals={**frame.arrivals, **joins})

    def taken_exits(self, frame: Frame) -> list[Exit] | None:
        """All before the open step. None if the record lacks a step."""
        record = self._exits_by_step
        if not all(step in record for step in range(frame.step)):
            return None
        steps = sorted(record) if self.old.is_independent else range(frame.step)
        return [each for step in steps for each in record[step]]

    def still_to_come(self, frame: Frame) -> set[str]:
        edges = self.new.topology.graph
        return {
            *frame.pending,
            *(n for due in set(frame.pending) & set(edges) for n in nx.descendants(edges, due)),
        }

    def with_new_arrivals(self, frame: Frame) -> Frame:
        """A branch that ended before the run moved still counts at a join that it now leads to."""
        old, arrivals, to_come = self.old, dict(frame.arrivals), self.still_to_come(frame)
        for source, port in self.taken_exits(frame) or ():
            edge, were = [self.rename(source), port], set(map(self.rename, old.targets(source, port)))
            for join in set(self.new_targets(source, port)) & to_come & self.new.nodes.keys() - were:
                is_late = self.new.nodes[join].gathers and edge[0] not in to_come
                if is_late and edge not in arrivals.get(join, []):
                    arrivals[join] = [*arrivals.get(join, []), edge]
        return replace(frame, arrivals=arrivals)

    def skipped(self, frame: Frame) -> list[str]:
        """The nodes that the new edges would have led the run to on its way, and that it didn't visit."""
        new, edges = self.new, self.new.topology.graph
        ahead = set(frame.pending) - set(map(self.rename, self._finished))
        if (exits := self.taken_exits(frame)) is None:
            added = new.nodes.keys() - set(map(self.rename, self.old.nodes)) - ahead
            return sorted(added & nx.descendants(edges.subgraph(set(edges) - ahead), START))
        visited = {self.rename(source) for source, _ in exits} | set(frame.pending)
        unvisited = edges.subgraph(new.nodes.keys() - visited)
        met = {
            node
            for each in exits
            for node in set(self.new_targets(*each)) - set(map(self.rename, self.old.targets(*each)))
            if node in unvisited
        }
        # What the run still comes to is skipped only if it also lies before the run's place, as in a loop.
        behind = {node for due in set(frame.pending) & set(edges) for node in nx.ancestors(edges, due)}
        met |= {node for first in met for node in nx.descendants(unvisited, first)}
        return sorted(met - (self.still_to_come(frame) - behind))

    def approvals_added_inside(self, frame: Frame) -> list[str]:
        """The paths of the new approvals in subgraphs and maps that have finished."""
        finished = {source for source, _ in self.taken_exits(frame) or self._last_exits()}
        added = []
        for id in sorted((finished | self._finished) & self.old.nodes.keys()):
            if now := self.new.nodes.get(self.rename(id)):
                before, after = list(_approvals_in(self.old.nodes[id])), list(_approvals_in(now))
                added += [path for path in after if path not in before] if len(after) > len(before) else []
        return added

    def blocked_join(self, frame: Frame, skipped: list[str]) -> tuple[str, str] | None:
        """A join ahead that needs every branch, and a skipped node that one of them comes from."""
        to_come, new = self.still_to_come(frame), self.new
        joins = sorted(id for id in to_come & new.nodes.keys() if new.nodes[id].requires_all)
        missing = set(skipped) - to_come
        return next(((id, e.source) for id in joins for e in new.edges_into(id) if e.source in missing), None)


def _approvals_in(node: NodePlan) -> Iterator[str]:
    if node.consent_port:
        yield node.id
    for inner in (each for graph in node.graphs for each in graph.listed):
        yield from (f"{node.id}/{path}" for path in _approvals_in(inner))
