"""A fork in one independent branch takes the others as far as its source got with them."""

from collections.abc import Callable

from graphwright.debugging.stand import Stand
from graphwright.language.plan import GraphPlan
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import Progress
from graphwright.runtime.frame import BadStep, Frame
from graphwright.runtime.past import PastVisit

# Whether the node at a path in a scope would do something else in the fork, so that its result can't be kept.
IsOutdated = Callable[[str, str], bool]
# A step and a node.
At = tuple[int, str]


def _at(visit: PastVisit) -> At:
    return keys.step_of(visit.key), visit.node


class OtherBranches:
    """Those beside the visit `own`. The stand's frame is that from before the event `seq`."""

    def __init__(self, stand: Stand, graph: GraphPlan, own: str, seq: int, is_outdated: IsOutdated) -> None:
        self._stand, self._graph, self._seq, self._scope = stand, graph, seq, keys.parent_scope(own)
        self._own = stand.seen_at(own).open_visits
        past, path = stand.past, stand.path_of(self._scope)
        self._visits = [*past.visits[self._scope].values(), *past.kept[self._scope].values()]
        self._finished = sorted((v for v in self._visits if v.result), key=lambda v: v.finished_at or 0)
        # What happened before a person last changed the run can't be played again.
        changed = max((each for each in past.changed_at if each < seq), default=0)
        step, node = self._own[0] if self._own else (keys.step_of(own), "")

        def may_run_again(visit: PastVisit) -> bool:
            """Work that came earlier both in steps and in time is kept. A consent beside the fork is not."""
            if _at(visit)[0] >= step or not _ended_before(visit, seq):
                return _at(visit) not in self._own
            asks = visit.node in graph.nodes and graph.nodes[visit.node].has_approval
            return asks and visit.node not in graph.topology.members(graph.topology.earlier.get(node, 0))

        self._outdated = [
            visit
            for visit in self._finished
            if not _ended_before(visit, changed)
            and may_run_again(visit)
            and is_outdated(self._scope, f"{path}/{visit.node}".lstrip("/"))
        ]

    def catch_up(self, frame_before: Callable[[int], Frame], *, keeps_own: bool) -> set[str]:
        """Moves the stand's frame, and gives the keys of the visits that the fork doesn't run again."""
        while True:
            since = min([self._seq, *(visit.finished_at or 0 for visit in self._outdated[:1])])
            frame, passed = self._played(frame_before(since))
            if since == self._seq or set(self._own) <= set(frame.open_visits):
                break
            del self._outdated[0]  # The fork's own visit came after it, as in a later pass of a loop.
        self._stand.frames[self._scope] = frame
        still_open = set(frame.open_visits)
        again = still_open & {*map(_at, self._outdated), *(() if keeps_own else self._own)}
        return {
            visit.key
            for visit in self._visits
            if _at(visit) not in again and (_at(visit) in passed | still_open or _ended_before(visit, since))
        }

    def _played(self, frame: Frame) -> tuple[Frame, set[At]]:
        """The frame after each result that the fork keeps, and the visits of those.

        The source's way is played beside it, because the order of all visits decides a step's number.
        """
        passed: set[At] = set()
        if not frame.branches:
            return frame, passed
        source = fork = Progress.of(self._graph, frame, self._stand.reduce)
        held, visited = {*self._own, *map(_at, self._outdated)}, dict(fork.frame.visited)
        done: dict[At, PastVisit] = {}
        for visit in self._finished:
            done[at := _at(visit)] = visit
            numbered = fork.with_visited(source.branches.visited)
            source = self._after(source, at, done) or source
            id = fork.running_at(*at)
            step = fork.view(id).open_visits if id else []
            if step and held.isdisjoint(step) and (moved := self._after(numbered, at, done)):
                fork = moved
                passed.update(step)
                for number, node in fork.frame.open_visits:
                    visited[node] = max(number, visited.get(node, 0))
        return fork.with_visited(visited).frame, passed

    def _after(self, progress: Progress, at: At, done: dict[At, PastVisit]) -> Progress | None:
        """None unless the visit is the last of a running branch's step, and its writes can be merged."""
        if (id := progress.running_at(*at)) is None:
            return None
        results = [done[each].result if each in done else None for each in progress.view(id).open_visits]
        try:
            return (
                progress.after(id, list(filter(None, results)), self._stand.reduce) if all(results) else None
            )
        except BadStep:
            return None


def _ended_before(visit: PastVisit, seq: int) -> bool:
    """Also one that never finished, because another took its place."""
    return (visit.finished_at or visit.started_at) < seq
