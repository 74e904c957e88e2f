"""Independent branches: which nodes may start, what each one sees, and how their writes are merged.

Nothing here depends on the order in which branches finish. It does no I/O, and all that it holds is JSON.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from graphwright_nodes.core.steps import conflict_error
from graphwright_nodes.core.values import Json

# [field, value, whether it skips the reducer, node]
NodeWrite = list[Json]
# [source, port, target]
TakenEdge = list[str]


@dataclass(frozen=True)
class Shape:
    """A branch is at a place. That is a node, some nodes that run together, or the end of a loop's pass."""

    # For each place where branches meet, the places that it waits for.
    meetings: Mapping[str, Collection[str]] = dataclasses.field(default_factory=dict)
    # For the end of each loop's pass, the places in that loop.
    loops: Mapping[str, Collection[str]] = dataclasses.field(default_factory=dict)
    # For each source and target of an edge that leads back, the end of its loop's pass.
    back: Mapping[tuple[str, str], str] = dataclasses.field(default_factory=dict)
    # The place of each node that runs together with others.
    together: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # The source and target of each edge that brings a consent from a loop to a join that needs all.
    consents: Collection[tuple[str, str]] = ()
    # For each node that several passes of a loop may lead to, the fields that it makes from their old values.
    updates: Mapping[str, Collection[str]] = dataclasses.field(default_factory=dict)

    def place_of(self, node: str) -> str:
        return self.together.get(node, node)

    def place_after(self, edge: TakenEdge) -> str:
        return self.back.get((edge[0], edge[2])) or self.place_of(edge[2])


class Branch(TypedDict):
    place: str
    # Those that it came by.
    edges: list[TakenEdge]
    # False while it waits for other branches.
    is_running: bool
    # One more than the highest step before it.
    step: int
    # Steps since its last pause.
    streak: int
    # It orders the branches: [place, first node] for each split, and [place, number] for a loop's pass.
    path: list[list[Json]]
    # The last of the writes that it sees.
    part: str | None


class Part(TypedDict):
    """The writes of one branch, which come after those of other parts."""

    after: list[str]
    path: list[list[Json]]
    writes: list[NodeWrite]


def nodes_of(branch: Branch) -> list[str]:
    return sorted({edge[2] for edge in branch["edges"]})


def rank_of(item: Branch | Part) -> list[tuple[bool, Json]]:
    """A later pass of a loop comes after all the branches of an earlier one."""
    return [(isinstance(turn, int), turn) for _, turn in item["path"]]


def history_of(parts: Mapping[str, Part], last: Iterable[str | None]) -> list[str]:
    """These parts and all before them, each once and in the order of their writes."""
    found: list[str] = []
    seen: set[str] = set()
    todo = [(id, False) for id in reversed(list(last)) if id]
    while todo:
        id, is_ready = todo.pop()
        if is_ready:
            found.append(id)
        elif id not in seen:
            seen.add(id)
            todo += [(id, True), *((earlier, False) for earlier in reversed(parts[id]["after"]))]
    return found


def without_replaced(writes: list[list[Json]], replaces: Callable[[Json], bool]) -> list[list[Json]]:
    """A write that replaces its field takes the place of the writes before it."""
    last = {write[0]: place for place, write in enumerate(writes) if replaces(write)}
    kept, placed = [], set()
    for place, write in enumerate(writes):
        if place > last.get(name := write[0], -1):
            kept.append(write)
        elif name not in placed:
            placed.add(name)
            kept.append(writes[last[name]])
    return kept


def _passes_of(item: Branch | Part) -> dict[str, int]:
    return {place: turn for place, turn in item["path"] if isinstance(turn, int)}


def _new_id(items: Collection[str]) -> str:
    return str(int(next(reversed(list(items)), 0)) + 1)


@dataclass
class Branches:
    """The branches of one run of a graph. A method that raises leaves it spoilt, so call it on a `copy`."""

    shape: Shape
    # The values after some writes.
    apply: Callable[[Mapping[str, Json], Sequence[NodeWrite]], dict[str, Json]]
    replaces: Callable[[NodeWrite], bool]
    # The values that all branches start from.
    base: dict[str, Json]
    branches: dict[str, Branch] = dataclasses.field(default_factory=dict)
    # Also those of the branches that have ended.
    parts: dict[str, Part] = dataclasses.field(default_factory=dict)
    # The last step of each node. A branch that leaves a loop in each pass may come to one at the same step.
    visited: dict[str, int] = dataclasses.field(default_factory=dict)
    # What some of the branches see. It only saves work.
    seen: dict[str, dict[str, Json]] = dataclasses.field(default_factory=dict)

    def copy(self) -> "Branches":
        return replace(
            self,
            branches=dict(self.branches),
            parts=dict(self.parts),
            visited=dict(self.visited),
            seen=dict(self.seen),
        )

    def values_of(self, id: str) -> dict[str, Json]:
        if id not in self.seen:
            history = history_of(self.parts, [self.branches[id]["part"]])
            self.seen[id] = self.apply(self.base, self._writes_of(history))
        return self.seen[id]

    def begin(self, edges: list[TakenEdge], step: int = 1, streak: int = 0) -> None:
        """Adds a branch for each target of these edges. They see `base`."""
        start = Branch(place="", edges=[], is_running=False, step=step, streak=streak, path=[], part=None)
        self._spread(_new_id(self.branches), start, self.base, edges, self._target_place)

    def finish(self, id: str, writes: list[NodeWrite], edges: list[TakenEdge], *, waited: bool) -> None:
        """The branch's nodes have run. If `edges` lead to one place, it keeps its id."""
        values, branch = self.apply(self.values_of(id), writes), self.branches[id]
        moved: Branch = {
            **branch,
            "part": self._with_writes(id, writes),
            "step": branch["step"] + 1,
            "streak": 0 if waited else branch["streak"] + 1,
        }
        self._spread(id, moved, values, edges, self.shape.place_after)

    def start_due(self) -> list[str]:
        """Lets each branch go on that no other can still catch up with. Gives those that now run."""
        started = []
        while groups := self._due():
            for id in map(self._meet, groups):
                branch = self.branches[id]
                if branch["place"] in self.shape.loops:
                    self._start_pass(id, branch)
                    continue
                step = max(branch["step"], *(self.visited.get(node, 0) + 1 for node in nodes_of(branch)))
                self.visited |= dict.fromkeys(nodes_of(branch), step)
                self.branches[id] = {**branch, "step": step, "is_running": True}
                started.append(id)
        lowest = min((branch["step"] for branch in self.branches.values()), default=0)
        self.visited = {node: step for node, step in self.visited.items() if lowest and step >= lowest}
        return started

    def settle(self) -> list[NodeWrite]:
        """If no branch is left, or one that sees every write, moves the writes to `base` and gives them."""
        if len(self.branches) > 1:
            return []
        if not self.branches:
            earlier = {id for part in self.parts.values() for id in part["after"]}
            last = sorted(self.parts.keys() - earlier, key=lambda id: rank_of(self.parts[id]))
            writes = self._added_by(last, ())
            self.base, self.parts = self.apply(self.base, writes), {}
            return writes
        [(id, branch)] = self.branches.items()
        if len(history := history_of(self.parts, [branch["part"]])) < len(self.parts):
            return []
        self.base, writes = self.values_of(id), self._writes_of(history)
        self.parts, self.branches = {}, {id: {**branch, "path": [], "part": None}}
        return writes

    def _writes_of(self, parts: Iterable[str]) -> list[NodeWrite]:
        return [write for id in parts for write in self.parts[id]["writes"]]

    def _with_writes(self, id: str, writes: list[NodeWrite]) -> str | None:
        """The branch's last part after these writes. A part that no other sees can grow."""
        last, path = self.branches[id]["part"], self.branches[id]["path"]
        if not writes:
            return last
        is_shared = any(last in part["after"] for part in self.parts.values()) or any(
            other["part"] == last for other in self.branches.values() if other is not self.branches[id]
        )
        if last is None or is_shared:
            return self._add_part([last] if last else [], path, writes)
        writes = without_replaced([*self.parts[last]["writes"], *writes], self.replaces)
        self.parts[last] = {**self.parts[last], "path": path, "writes": writes}
        return last

    def _add_part(self, after: list[str], path: list[list[Json]], writes: list[NodeWrite]) -> str:
        self.parts[id := _new_id(self.parts)] = Part(after=after, path=path, writes=writes)
        return id

    def _spread(
        self,
        id: str,
        branch: Branch,
        values: dict[str, Json],
        edges: list[TakenEdge],
        place_after: Callable[[TakenEdge], str],
    ) -> None:
        """Puts a branch for each place that the edges lead to where this one was."""
        by_place: dict[str, list[TakenEdge]] = {}
        for edge in sorted(edges, key=lambda edge: edge[2]):
            by_place.setdefault(place_after(edge), []).append(edge)
        is_split, number = len(by_place) > 1, int(_new_id(self.branches))
        if len(by_place) != 1:
            self.branches.pop(id, None)
            self.seen.pop(id, None)
        for count, (place, taken) in enumerate(by_place.items()):
            own = str(number + count) if is_split else id
            path = [*branch["path"], [branch["place"], taken[0][2]]] if is_split else branch["path"]
            self.branches[own] = {**branch, "place": place, "edges": taken, "path": path, "is_running": False}
            self.seen[own] = values

    def _start_pass(self, id: str, branch: Branch) -> None:
        place, path = branch["place"], branch["path"]
        before = next((n for n, turn in enumerate(path) if turn[0] in self.shape.loops[place]), len(path))
        passes = [*map(_passes_of, self.branches.values()), *map(_passes_of, self.parts.values())]
        number = 1 + max((number for each in passes for number in each.values()), default=0)
        again: Branch = {**branch, "path": [*path[:before], [place, number]]}
        self._spread(id, again, self.values_of(id), branch["edges"], self._target_place)

    def _target_place(self, edge: TakenEdge) -> str:
        return self.shape.place_of(edge[2])

    def _due(self) -> list[list[str]]:
        """The waiting branches that may go on, with those that they meet."""
        waiting: dict[tuple[str, Json], list[str]] = {}
        at: dict[str, list[Branch]] = {}
        for id, branch in self.branches.items():
            at.setdefault(place := branch["place"], []).append(branch)
            if not branch["is_running"]:
                kind = self._passes(branch, place) if place in self.shape.meetings else id
                waiting.setdefault((place, kind), []).append(id)
        return [
            group
            for (place, passes), group in waiting.items()
            if not any(
                self._passes(other, place) == passes
                for before in at.keys() & self.shape.meetings.get(place, ())
                for other in at[before]
            )
        ]

    def _passes(self, branch: Branch, meeting: str) -> tuple[int, ...]:
        """Branches that left a loop in different passes meet only at a place that waits for that loop."""
        awaited = self.shape.meetings[meeting]
        return tuple(number for loop, number in _passes_of(branch).items() if loop not in awaited)

    def _meet(self, ids: list[str]) -> str:
        """Makes one branch of these. It takes the place of the first."""
        first, *others = sorted(ids, key=lambda id: rank_of(self.branches[id]))
        if not others:
            return first
        met = [self.branches[id] for id in (first, *others)]
        last = list(dict.fromkeys(branch["part"] for branch in met if branch["part"]))
        added = self._added_by(last, history_of(self.parts, [met[0]["part"]]))
        self.seen[first] = self.apply(self.values_of(first), added)
        for id in others:
            del self.branches[id]
            self.seen.pop(id, None)
        step = max(branch["step"] for branch in met)
        edges = (
            edge
            for branch in met
            for edge in branch["edges"]
            if (edge[0], edge[2]) not in self.shape.consents or not self._is_overtaken(branch, met)
        )
        self.branches[first] = {
            **met[0],
            "edges": list({tuple(edge): edge for edge in edges}.values()),
            "step": step,
            "streak": step - max(branch["step"] - branch["streak"] for branch in met),
            "part": self._add_part(last, met[0]["path"], []),
        }
        self._fold(first)
        return first

    def _is_overtaken(self, branch: Branch, others: list[Branch]) -> bool:
        """Whether one of the others comes from a later pass of a loop that the branch has left."""
        loops, own = self.shape.loops, _passes_of(branch)
        return any(
            any(place in loops[loop] for place, _ in branch["path"])
            and all(own[each] < number for each in own if each in loops[loop] or loop in loops[each])
            for other in others
            for loop, number in _passes_of(other).items()
        )

    def _added_by(self, last: Sequence[str], known: Sequence[str]) -> list[NodeWrite]:
        """The writes up to each of `last` in turn, without those that are `known`. Raises for a conflict."""
        merged, added = dict.fromkeys(known), []
        # For each field that is written so far, whether a write replaces it.
        written: dict[str, bool] = {}

        def note(writes: list[NodeWrite]) -> None:
            for write in writes:
                written[write[0]] = written.get(write[0]) or self.replaces(write)

        note(self._writes_of(known))
        for id in last:
            history = history_of(self.parts, [id])
            theirs = self._writes_of(part for part in history if part not in merged)
            if any(written[w[0]] or self.replaces(w) for w in theirs if w[0] in written):
                shared = set(history)
                self._refuse_conflicts(self._writes_of(p for p in merged if p not in shared), theirs)
            merged |= dict.fromkeys(history)
            note(theirs)
            added += theirs
        return added

    def _refuse_conflicts(self, ours: list[NodeWrite], theirs: list[NodeWrite]) -> None:
        """Of one node's writes in several passes of a loop the last counts, unless it read the field."""
        writers: dict[str, dict[tuple[str, bool], None]] = {}
        for write in without_replaced(ours, self.replaces):
            writers.setdefault(write[0], {})[write[3], self.replaces(write)] = None
        for write in without_replaced(theirs, self.replaces):
            for node, replaces in writers.get(write[0], ()):
                is_lost = node != write[3] or write[0] in self.shape.updates.get(node, ())
                if is_lost and (replaces or self.replaces(write)):
                    raise conflict_error(node, write[3], write[0], "on parallel branches")

    def _fold(self, id: str) -> None:
        """Makes one part of those that only this branch sees, so that a loop doesn't pile them up."""
        last = self.branches[id]["part"]
        assert last
        own = history_of(self.parts, [last])
        elsewhere = [branch["part"] for other, branch in self.branches.items() if other != id]
        shared = set(history_of(self.parts, [*elsewhere, *(self.parts.keys() - set(own))]))
        folded = [part for part in own if part not in shared]
        if own[-len(folded) :] != folded:
            return
        writes = without_replaced(self._writes_of(folded), self.replaces)
        up_to_shared = self.parts | dict.fromkeys(shared, Part(after=[], path=[], writes=[]))
        after = [part for part in history_of(up_to_shared, [last]) if part in shared]
        self.parts[last] = {**self.parts[last], "after": after, "writes": writes}
        for part in folded[:-1]:
            del self.parts[part]
