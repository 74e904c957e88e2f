"""Where a stopped run stands: its open top steps, and every graph that was started inside them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from sqlmodel import Session

from graphwright.language.plan import GraphPlan
from graphwright.language.state import Reduce
from graphwright.runs import checkpoints
from graphwright.runs.editions import Editions
from graphwright.runs.past import frame_of
from graphwright.runtime import keys
from graphwright.runtime.branch_frames import seen_by
from graphwright.runtime.frame import Frame, Result
from graphwright.runtime.ledger import Ledger, MemoTable
from graphwright.runtime.locating import Graphs
from graphwright.runtime.past import Past
from graphwright_nodes.kit import Json


def scope_of(place: str) -> str:
    return keys.parent_scope(place) if keys.is_visit(place) else place


@dataclass
class Stand:
    plan: GraphPlan
    # By scope. A scope comes after the one around it.
    frames: dict[str, Frame]
    memos: MemoTable
    read_past: Callable[[], Past]
    reduce: Reduce
    # The checkpoint that each frame was read from.
    bases: dict[str, checkpoints.Checkpoint] = field(default_factory=dict)
    # The path in `plan` of each scope whose key has a node's earlier id.
    paths: dict[str, str] = field(default_factory=dict)
    # The id in `plan` of a scope's node that has this id in the past.
    renamed: Callable[[str, str], str] = field(default=lambda scope, node: node)
    # Tells the visits of the past that a fork runs again.
    is_cut: Callable[[str], bool] = field(default=lambda visit: False)

    @cached_property
    def past(self) -> Past:
        return self.read_past()

    def path_of(self, scope: str) -> str:
        return self.paths.get(scope) or keys.scope_path(scope)

    def graph_of(self, scope: str) -> GraphPlan | None:
        return self.graphs.of_scope(scope, self.path_of(scope))

    @property
    def graphs(self) -> Graphs:
        return Graphs(self.plan, lambda scope: self.frames[scope].document if scope in self.frames else None)

    def ledger(self, scope: str) -> Ledger:
        return Ledger(self.memos, scope)

    def open_visits(self, scope: str) -> list[str]:
        return [keys.visit_key(scope, step, node) for step, node in self.frames[scope].open_visits]

    def _memo(self, visit: str, suffix: str = "") -> Json:
        step, node = keys.split_visit(visit)
        return self.memos.memos(step).get(node + suffix)

    def results(self, scope: str) -> dict[str, Result]:
        """By visit, for the scope's open visits that have finished."""
        return {visit: Result(**saved) for visit in self.open_visits(scope) if (saved := self._memo(visit))}

    def set_result(self, visit: str, result: Result) -> None:
        self.memos.remember(keys.split_visit(visit)[0], result.node, vars(result))

    def interrupted(self, scope: str) -> list[str]:
        """The scope's open visits that have started, and not finished."""
        started = (visit for visit in self.open_visits(scope) if self._memo(visit, keys.STARTED) is not None)
        return [visit for visit in started if not self._memo(visit)]

    def is_in_open_step(self, visit: str) -> bool:
        frame = self.frames.get(keys.parent_scope(visit))
        if frame and frame.branches:
            return self.branch_of(visit) is not None
        return frame is not None and frame.step == keys.step_of(visit)

    def is_open(self, visit: str) -> bool:
        return self.is_in_open_step(visit) and not self._memo(visit)

    def branch_of(self, visit: str) -> str | None:
        """The id of the independent branch that an open visit is on, while branches are apart."""
        frame, step = self.frames[keys.parent_scope(visit)], keys.step_of(visit)
        return frame.branch_at(step, self._node_of(visit))

    def _node_of(self, visit: str) -> str:
        """A visit from before a rename has the node's earlier id in its key."""
        scope, node = keys.parent_scope(visit), keys.split_visit(visit)[1]
        if node in self.frames[scope].pending:
            return node
        earlier = self.past.visits[scope].get(visit)
        return self.renamed(scope, earlier.node if earlier else node)

    def places(self, scope: str) -> list[str]:
        """Where the scope's state can be seen and set: the scope, or a visit for each running branch."""
        visits = reversed(self.open_visits(scope)) if self.frames[scope].branches else ()
        return sorted({self.branch_of(visit): visit for visit in visits}.values()) or [scope]

    def seen_at(self, place: str) -> Frame:
        """The frame of a scope, or of an open visit's own branch."""
        frame, graph = self.frames[scope := scope_of(place)], self.graph_of(scope)
        if place == scope or graph is None:
            return frame
        return seen_by(graph, frame, keys.step_of(place), self._node_of(place), self.reduce)

    def unfinished(self) -> list[str]:
        """The scopes that go on, leaving out those that an earlier resume has dropped."""
        found = dict.fromkeys([keys.TOP])
        for scope, frame in self.frames.items():
            parent = keys.parent_scope(scope)
            is_due = scope and frame.pending and parent in found and self.graph_of(scope)
            if is_due and self.ledger(parent).has_place_for(scope):
                found[scope] = None
        return list(found)

    def load_inner_frames(self, session: Session, run: str, scopes: list[str]) -> None:
        editions = Editions(session, run, self.plan)
        for scope in sorted(filter(None, scopes), key=lambda scope: (scope.count("/"), keys.item_of(scope))):
            if scope not in self.frames and self.is_open(keys.visit_holding(scope)):
                self.frames[scope], self.bases[scope] = frame_of(session, run, editions, scope)
