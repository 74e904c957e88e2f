"""A fork in one independent branch takes the others as far as its source got with them."""

from collections.abc import Callable

from graphwright.debugging.stand import Stand
from graphwright.language.plan import GraphPlan
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import Progress
from graphwright.runtime.frame import BadStep, Result
from graphwright_nodes.core.branches import nodes_of

# Whether the node at a path in a scope would do something else in the fork, so that its result can't be kept.
IsOutdated = Callable[[str, str], bool]


class OtherBranches:
    """Those beside `own`. The stand's frame is that from before the event `seq`."""

    def __init__(self, stand: Stand, graph: GraphPlan, own: str, seq: int) -> None:
        self._stand, self._graph, self._own, self._seq = stand, graph, own, seq
        self._scope = keys.parent_scope(own)
        past = stand.past
        self._visits = [*past.visits[self._scope].values(), *past.kept[self._scope].values()]
        self._results = {(keys.step_of(v.key), v.node): v.result for v in self._visits if v.result}

    def catch_up(self, is_outdated: IsOutdated, *, keeps_own: bool) -> set[str]:
        """Moves the frame on, and gives the keys of the visits that the fork doesn't run again."""
        stand, frame = self._stand, self._stand.frames[self._scope]
        own = stand.seen_at(self._own).open_visits
        passed, again = set[tuple[int, str]](), set() if keeps_own else set(own)
        progress = Progress.of(self._graph, frame, stand.reduce) if frame.branches else None
        todo = list(frame.branches) if progress else []
        while progress and todo:
            if not (branch := progress.branches.branches.get(id := todo.pop())) or not branch["is_running"]:
                continue
            visits = [(branch["step"], node) for node in nodes_of(branch)]
            results: list[Result] = [self._results[visit] for visit in visits if visit in self._results]
            if visits[0] in own or len(results) < len(visits):
                continue
            paths = (f"{stand.path_of(self._scope)}/{node}".lstrip("/") for _, node in visits)
            if not any(is_outdated(self._scope, path) for path in paths) and (
                moved := _after(progress, id, results, stand)
            ):
                progress = moved
                passed.update(visits)
                todo += progress.started
            else:
                again.update(visits)
        if progress:
            frame = stand.frames[self._scope] = progress.frame
        reached = passed | set(frame.open_visits)
        return {
            visit.key
            for visit in self._visits
            if (at := (keys.step_of(visit.key), visit.node)) not in again
            and (at in reached or visit.started_at < self._seq)
        }


def _after(progress: Progress, id: str, results: list[Result], stand: Stand) -> Progress | None:
    try:
        return progress.after(id, results, stand.reduce)
    except BadStep:
        return None
