"""Makes the independent branches of a replay go on in the order in which the recorded ones did.

That order decides how far each branch was at a failure or an edit, and which pass of a loop came first to a
node beside it.
"""

import math
from collections import defaultdict

from graphwright.language.saved_test import Step
from graphwright.runtime import keys
from graphwright.saved_tests.addressing import Addresses, GraphRun
from graphwright.saved_tests.trace import Address


def _number(step: Step) -> float:
    return math.inf if step.turn is None or step.turn.number is None else step.turn.number


class Turns:
    """A visit that the test lacks, or that was recorded in lockstep, waits for no turn."""

    def __init__(self, expected: dict[Address, Step], addresses: Addresses) -> None:
        self._expected, self._addresses = expected, addresses
        # The turns that are still to come, in their order. So are the edits that come before a turn.
        self._coming: defaultdict[GraphRun, dict[Address, float]] = defaultdict(dict)
        self._edits: defaultdict[GraphRun, dict[Address, float]] = defaultdict(dict)
        for address, step in sorted(expected.items(), key=lambda each: _number(each[1])):
            if step.turn and step.turn.number is not None:
                self._coming[addresses.graph_runs[address]][address] = step.turn.number
            if step.turn and step.edited:
                self._edits[addresses.graph_runs[address]][address] = _number(step)
        # By scope, the visits that wait for their turn.
        self._held: defaultdict[str, dict[str, Step]] = defaultdict(dict)
        self.are_enforced = True

    def _run_of(self, scope: str) -> GraphRun:
        return self._addresses.holder(scope), keys.scope_path(scope)

    def _next(self, scope: str) -> float:
        return next(iter(self._coming[self._run_of(scope)].values()), math.inf)

    def _step_of(self, visit: str) -> Step | None:
        step = self._expected.get(self._addresses[visit])
        return step if step and step.turn and self.are_enforced else None

    def _hold_if(self, visit: str, step: Step, must_wait: bool) -> bool:
        held = self._held[keys.parent_scope(visit)]
        held.pop(visit, None)
        held |= {visit: step} if must_wait else {}
        return must_wait

    def holds_start(self, visit: str) -> bool:
        """An edit is made when its step's turn has come, and later steps must see it."""
        scope = keys.parent_scope(visit)
        if not ((step := self._step_of(visit)) and (edits := self._edits[self._run_of(scope)])):
            return False
        first, number = next(iter(edits.items()))
        if first != self._addresses[visit]:
            return self._hold_if(visit, step, number <= _number(step))
        if self._hold_if(visit, step, number > self._next(scope)):
            return True
        del edits[first]
        return False

    def holds_writes(self, visit: str, resumes: int) -> bool:
        """Of a visit that has finished. Those that were never taken in are held to the end."""
        if not (step := self._step_of(visit)):
            return False
        is_due = self._can_come(step, resumes) and _number(step) <= self._next(keys.parent_scope(visit))
        return self._hold_if(visit, step, not is_due)

    @staticmethod
    def _can_come(step: Step, resumes: int) -> bool:
        return bool(step.turn and step.turn.number is not None and step.turn.after <= resumes)

    def is_last(self, visit: str) -> bool:
        """Whether it was recorded with a turn, and no other of its graph is still to come."""
        coming = self._coming[self._run_of(keys.parent_scope(visit))]
        return bool(self._step_of(visit)) and coming.keys() <= {self._addresses[visit]}

    def take(self, scope: str, visits: list[str]) -> list[str]:
        """The writes of these visits were taken in. Gives the held visits that may now go on."""
        coming = self._coming[self._run_of(scope)]
        for visit in filter(self._addresses.__contains__, visits):
            coming.pop(self._addresses[visit], None)
        due = self._next(scope)
        return [visit for visit, step in self._held[scope].items() if _number(step) <= due]

    def stuck_scopes(self, resumes: int) -> list[str]:
        """Call it when nothing runs. In these, a visit waits for a turn that a changed workflow lacks."""
        return [scope for scope in self._held if self._first_held(scope, resumes) < math.inf]

    def _first_held(self, scope: str, resumes: int) -> float:
        held = self._held[scope].values()
        return min((_number(step) for step in held if self._can_come(step, resumes)), default=math.inf)

    def skip(self, scope: str, resumes: int) -> None:
        first, run = self._first_held(scope, resumes), self._run_of(scope)
        for turns in self._coming, self._edits:
            turns[run] = {address: number for address, number in turns[run].items() if number >= first}
        self._held[scope].clear()

    @property
    def holds_any(self) -> bool:
        return self.are_enforced and any(self._held.values())
