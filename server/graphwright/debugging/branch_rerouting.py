"""When a run whose branches are apart moves to another document, each branch follows the new edges."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import networkx as nx

from graphwright.debugging.rerouting import Exit, Rerouting
from graphwright.errors import BadInput
from graphwright.language.branching.shape import shape_of
from graphwright.runtime.frame import Frame
from graphwright_nodes.core.branches import Branch, TakenEdge, history_of, nodes_of, rank_of
from graphwright_nodes.kit.graph import START


class BranchRerouting:
    """`frame` has the new document's names."""

    def __init__(self, rerouting: Rerouting, frame: Frame) -> None:
        self._rerouting, self._frame = rerouting, frame
        self._old, self._new, self._rename = rerouting.old, rerouting.new, rerouting.rename
        self._shape = shape_of(self._new)
        # For each edge that is new, the passes of loops in which a branch now follows it.
        self._followed: defaultdict[tuple[str, ...], list[list[int]]] = defaultdict(list)

    def rerouted(self) -> Frame:
        frame = self._frame
        # One whose own edge is gone is the one to follow the edge that replaces it.
        in_turn = sorted(frame.branches, key=lambda id: self._kept_edges(id) == self._edges_of(id))
        moved = [branch for id in in_turn for branch in self._moved(id)]
        moved += self._late_arrivals(replace(frame, branches=_numbered(moved)))
        return replace(frame, branches=_numbered(moved))

    def _exits_of(self, id: str) -> Iterator[tuple[Exit, str]]:
        """With the earlier names: each port that led the branch here, and the node that it led to."""
        branch = self._rerouting.old_frame.branches[id]
        for source, port, target in branch["edges"]:
            into = [e for e in self._old.edges_into(target) if (e.source == START) == (branch["step"] == 1)]
            if not source and len(into) == 1:
                source, port = into[0].source, into[0].port
            yield (source, port), target

    def _edges_of(self, id: str) -> list[TakenEdge]:
        rename = self._rename
        return [[source and rename(source), port, rename(to)] for (source, port), to in self._exits_of(id)]

    def _has_finished(self, id: str) -> bool:
        branch = self._rerouting.old_frame.branches[id]
        visits = ((branch["step"], node) for node in nodes_of(branch))
        return branch["is_running"] and not self._rerouting.finished_visits.isdisjoint(visits)

    def _kept_edges(self, id: str) -> list[TakenEdge]:
        stays = self._has_finished(id)
        return [e for e in self._edges_of(id) if stays or not e[0] or e[2] in self._new.targets(e[0], e[1])]

    def _new_edges(self, exit: Exit) -> Iterator[TakenEdge]:
        """Those from this port that the earlier graph lacked."""
        were = set(map(self._rename, self._old.targets(*exit)))
        for target in self._rerouting.new_targets(*exit):
            edge = self._rename(exit[0]), exit[1], target
            if target in self._new.nodes and target not in were:
                yield list(edge)

    def _moved(self, id: str) -> Iterator[Branch]:
        branch, shape, kept = self._frame.branches[id], self._shape, self._kept_edges(id)
        added = [edge for exit, _ in self._exits_of(id) if exit[0] for edge in self._new_edges(exit)]
        passes = [turn for _, turn in branch["path"] if isinstance(turn, int)]
        added = [e for e in added if passes not in self._followed[tuple(e)] and not self._repeats_work(id, e)]
        for edge in added:
            self._followed[tuple(edge)].append(passes)
        path = [turn for turn in branch["path"] if not isinstance(turn[1], int) or turn[0] in shape.loops]
        has_passed_loop_end = branch["place"] not in shape_of(self._old).loops.keys() | shape.loops.keys()
        by_place: dict[str, list[TakenEdge]] = {}
        for edge in [*kept, *added]:
            place = (
                shape.place_of(edge[2]) if has_passed_loop_end and edge in kept else shape.place_after(edge)
            )
            by_place.setdefault(place, []).append(edge)
        for place, edges in by_place.items():
            has_new_company = place != branch["place"] or any(self._has_new_source(e[2]) for e in edges)
            goes_on = self._has_finished(id) or not has_new_company
            yield {
                **branch,
                "place": place,
                "edges": edges,
                "is_running": branch["is_running"] and goes_on and all(edge in kept for edge in edges),
                "path": [*path, [edges[0][0], edges[0][2]]] if len(by_place) > 1 else path,
            }

    def _repeats_work(self, id: str, edge: TakenEdge) -> bool:
        """Whether following the edge would run a finished node again. Its target then counts as skipped."""
        topology, exits = self._new.topology, self._rerouting.taken_exits(self._frame) or ()
        if edge[2] not in topology.index or (edge[0], edge[2]) in self._shape.back:
            return False

        def ahead_of(nodes: list[str]) -> set[str]:
            return {*nodes, *(n for node in nodes for n in topology.members(topology.later.get(node, 0)))}

        # These may have run in another pass of a loop, and are to run again anyway.
        coming = {place for inside in self._shape.loops.values() for place in inside}
        coming |= ahead_of(nodes := nodes_of(self._frame.branches[id]))
        done = {self._rename(source) for source, _ in exits} - coming
        return not ahead_of([edge[2]]).isdisjoint(done | set(nodes if self._has_finished(id) else ()))

    def _has_new_source(self, node: str) -> bool:
        """Then the node waits for that branch too, and starts again with its writes."""
        earlier = {(self._rename(e.source), self._rename(e.target)) for e in self._old.spec.edges}
        return any((edge.source, node) not in earlier for edge in self._new.edges_into(node))

    def _late_arrivals(self, frame: Frame) -> Iterator[Branch]:
        """A finished node that now leads to one that is still to come brings its branch's writes there."""
        to_come, graph = self._rerouting.still_to_come(frame), self._new.topology.graph
        for exit in dict.fromkeys(self._rerouting.taken_exits(frame) or ()):
            for edge in self._new_edges(exit):
                source, _, target = edge
                if (
                    self._followed[tuple(edge)]
                    or source in to_come
                    or source not in graph
                    or target not in to_come
                ):
                    continue
                part = self._last_part({source, *nx.ancestors(graph, source)})
                seen = {w[3] for id in history_of(frame.parts, [part]) for w in frame.parts[id]["writes"]}
                if not seen & self._new.nodes.keys() <= nx.ancestors(graph, target):
                    message = f"The run has already passed `{source}`, which now leads to `{target}`."
                    raise BadInput("invalid-workflow", f"{message} Fork it from `{source}`.")
                path = frame.parts[part]["path"] if part else []
                place = self._shape.place_of(target)
                yield Branch(
                    place=place,
                    edges=[edge],
                    is_running=False,
                    step=frame.step,
                    streak=0,
                    path=path,
                    part=part,
                )

    def _last_part(self, writers: set[str]) -> str | None:
        parts = self._frame.parts
        in_order = history_of(parts, sorted(parts, key=lambda id: rank_of(parts[id])))
        return next(
            (id for id in reversed(in_order) if any(w[3] in writers for w in parts[id]["writes"])), None
        )


def _numbered(branches: list[Branch]) -> dict[str, Branch]:
    return {str(number): branch for number, branch in enumerate(branches, 1)}
