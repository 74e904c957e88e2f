"""Reads the visits of a run or a replay from its events, in an order that timing can't change."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from graphwright.language.saved_test import CallResult, Ending, Failure, RecordedCall, Resume, Step, Turn
from graphwright.runtime import keys
from graphwright.runtime.frame import Frame
from graphwright_nodes.kit import Json

# A node's path and the number of the visit to it. Edits to other nodes don't change it.
Address = tuple[str, int]

_STOPS = ("run.failed", "run.paused", "run.cancelled")


def failure(error: Json) -> Failure | None:
    return Failure(code=error["code"], message=error["message"], node=error["node"]) if error else None


def addresses(paths: list[str]) -> Iterator[Address]:
    seen: Counter[str] = Counter()
    for path in paths:
        seen[path] += 1
        yield path, seen[path]


def open_visits(scope: str, frame: Frame) -> list[str]:
    return [keys.visit_key(scope, step, node) for step, node in sorted(frame.open_visits)]


class MergeOrder:
    """Reads from a run's frames in which order its visits' writes were taken in."""

    def __init__(self) -> None:
        # By scope. Only those whose branches were apart at some time have turns.
        self.open: dict[str, list[str]] = {}
        self.branched: set[str] = set()
        self.turns: dict[str, Turn] = {}
        self._frames = 0

    def add(self, scope: str, frame: Frame, resumes: int) -> list[str]:
        """Gives the visits that this frame has taken in."""
        self._frames += 1
        earlier, self.open[scope] = self.open.get(scope, []), open_visits(scope, frame)
        self.branched |= {scope} if frame.branches else set()
        taken_in = list(set(earlier).difference(self.open[scope]))
        self.turns |= dict.fromkeys(taken_in, Turn(number=self._frames, after=resumes))
        return taken_in

    def turn_of(self, visit: str) -> Turn | None:
        return self.turns.get(visit, Turn()) if keys.parent_scope(visit) in self.branched else None


@dataclass(eq=False)
class TracedVisit:
    key: str
    node: str
    parent: "TracedVisit | None"
    # How many resumes came before it.
    after: int
    status: Ending = "waiting"
    ports: list[str] = field(default_factory=list)
    writes: dict[str, Json] = field(default_factory=dict)
    error: Failure | None = None
    is_cancelled: bool = False
    holds_graph: bool = False
    # By key, each call with the run's generation at that time.
    calls: dict[str, list[tuple[int, Json]]] = field(default_factory=dict)

    @property
    def scope(self) -> str:
        return keys.parent_scope(self.key)

    def recorded_calls(self) -> list[RecordedCall]:
        """Each call's last result, and its earlier attempts in the visit's last generation."""
        last_generation = max(
            (generation for made in self.calls.values() for generation, _ in made), default=0
        )
        recorded = []
        for key, made in self.calls.items():
            call = made[-1][1]
            if (call["kind"], call["result"]) == ("connection", {"reply": {}}):
                continue
            attempts = [
                earlier["result"] for generation, earlier in made[:-1] if generation == last_generation
            ]
            results = [result for result in [*attempts, call["result"]] if result is not None]
            if call["result"] is None:
                results = []
            while results and results[-2:-1] == results[-1:]:
                results.pop()
            kept = [CallResult.model_validate(result) for result in results]
            recorded.append(RecordedCall(key=key, kind=call["kind"], request=call["request"], results=kept))
        return recorded


class Trace:
    def __init__(self) -> None:
        self.resumes: list[Resume] = []
        # By visit, for `Step.edited` and `Step.kept`.
        self.edits: dict[str, Resume] = {}
        self.order = MergeOrder()
        self._visits: dict[str, TracedVisit] = {}
        self._scope_ranks: dict[str, int] = {}
        self._stop: dict[str, Json] | None = None
        self._edit = Resume()

    def add_event(self, type: str, node: str | None, data: dict[str, Json]) -> None:
        if type in _STOPS:
            self._stop, self._edit = data, Resume()
        elif type == "state.edited":
            self._edit = Resume(
                scope=keys.scope_path(data["scope"]), values=data["values"], kept=data.get("kept", [])
            )
        elif type == "run.resumed" and self._stop is not None:
            self._drop_resumed_failure(self._stop.get("error"))
            self.resumes.append(self._edit)
            self._stop = None
        elif type == "node.started" and node:
            self._start(node, data["visit"], data["scope"])
        elif visit := self._visits.get(data.get("visit", "")):
            visit.is_cancelled = type == "node.cancelled" or (
                visit.is_cancelled and type == "approval.closed"
            )
            if type in ("node.finished", "node.failed"):
                visit.status = "succeeded" if type == "node.finished" else "failed"
                visit.ports, visit.writes = data.get("ports", []), data.get("writes", {})
                visit.error = failure(data.get("error"))
            if not (visit.holds_graph or visit.is_cancelled):
                visit.after = len(self.resumes)

    def add_frame(self, scope: str, frame: Frame) -> list[str]:
        return self.order.add(scope, frame, len(self.resumes))

    def add_stopped(self, key: str) -> None:
        """A branch had come to this visit when it was stopped. It may not have begun."""
        scope = keys.parent_scope(key)
        if key not in self._visits and (scope == keys.TOP or keys.visit_holding(scope) in self._visits):
            self._start(keys.visit_path(key), key, scope)
            self._visits[key].is_cancelled = True

    def set_after(self, visit: str, resumes: int) -> None:
        self._visits[visit].after = resumes

    def add_call(self, visit: str, generation: int, call: Json) -> None:
        if visited := self._visits.get(visit):
            visited.calls.setdefault(call["key"], []).append((generation, call))

    def _start(self, node: str, key: str, scope: str) -> None:
        self._scope_ranks.setdefault(scope, len(self._scope_ranks))
        if parent := self._visits.get(keys.visit_holding(scope)):
            parent.holds_graph = True
        visit = self._visits.setdefault(key, TracedVisit(key, node, parent, len(self.resumes)))
        visit.status, visit.error, visit.is_cancelled = "waiting", None, False

    def _drop_resumed_failure(self, error: Json) -> None:
        """After a resume, the test leaves out the earlier failure and any step that was discarded."""
        if not error:
            return
        at_node = [visit for visit in self._visits.values() if visit.node == error["node"]]
        if at_node and at_node[-1].status == "succeeded" and "field" in error:
            discarded = tuple(self._discarded_with(at_node[-1]))
            self._visits = {k: v for k, v in self._visits.items() if not keys.inside(k).startswith(discarded)}
        for visit in self._visits.values():
            if visit.status == "failed" and visit.error == failure(error):
                visit.is_cancelled = True

    def _discarded_with(self, refused: TracedVisit) -> Iterator[str]:
        """What the keys start with. If writes conflict where branches meet, no visit runs again."""
        step, node = keys.split_visit(refused.key)
        if refused.scope not in self.order.branched:
            yield f"{step}."
            return
        again = {
            keys.split_visit(key)[1] for key in self.order.open[refused.scope] if key not in self._visits
        }
        if node in again:
            turns = self.order.turns
            yield from (keys.inside(key) for key in turns if turns[key] is turns.get(refused.key))

    def visits(self) -> list[TracedVisit]:
        """Sorted by step, node id and item. A node with an inner graph follows the visits in it."""
        return sorted(self._visits.values(), key=lambda visit: self._sort_key(visit, math.inf, 0))

    def _sort_key(self, visit: TracedVisit, item: float, rank: int) -> list[tuple[int, str, float, int]]:
        step, _, node = visit.key.rpartition("/")[2].partition(".")
        outer = []
        if visit.parent:
            outer = self._sort_key(visit.parent, keys.item_of(visit.scope), self._scope_ranks[visit.scope])
        return [*outer, (int(step), node, item, rank)]

    def steps(self, ending: Ending, error: Failure | None) -> list[Step]:
        """The steps that a test expects of a run with this ending."""
        visits = self.visits()
        failed_scopes = {
            visit.scope for visit in visits if visit.status == "failed" and not visit.is_cancelled
        }

        def is_stopped(visit: TracedVisit) -> bool:
            if visit.status == "succeeded":
                return False
            if visit.is_cancelled:
                return True
            parent = visit.parent
            if visit.status == "failed":  # Of several failures at once, only one counts.
                counted = parent.error if parent else error
                return counted != visit.error and bool(counted or not parent)
            if parent is None:
                return ending != "waiting"
            return parent.status != "waiting" or visit.scope in failed_scopes or is_stopped(parent)

        return [self.step(visit, is_stopped=is_stopped(visit)) for visit in visits]

    def step(self, visit: TracedVisit, *, is_stopped: bool = False) -> Step:
        ended = {key: getattr(visit, key) for key in ("status", "ports", "writes", "error")}
        ending: dict[str, Json] = {"status": "stopped"} if is_stopped else ended
        edit = self.edits.get(visit.key, Resume())
        return Step(
            node=visit.node,
            calls=visit.recorded_calls(),
            edited=edit.values,
            kept=edit.kept,
            after=visit.after,
            turn=self.order.turn_of(visit.key),
            **ending,
        )
