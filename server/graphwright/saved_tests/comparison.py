"""Compares a replay with its test, and describes every difference."""

from collections import deque
from collections.abc import Iterator

from graphwright.language.document import dotted
from graphwright.language.saved_test import Ending, Failure, SavedTest, Step
from graphwright.saved_tests.addressing import graph_of
from graphwright.saved_tests.call_comparison import CallComparison, lacks_a_reply
from graphwright.saved_tests.difference import NOTES, Difference, Kind, differs, named
from graphwright.saved_tests.replay import Replay
from graphwright.saved_tests.trace import Address, TracedVisit
from graphwright_nodes.kit import Json

_PAST_TENSE = {"succeeded": "finished", "failed": "failed", "waiting": "waited"}


def _listed(ports: list[str]) -> str:
    return " and ".join(f"`{port}`" for port in ports) or "no port"


class Comparison:
    def __init__(self, replay: Replay) -> None:
        self.replay, self._test, self._mismatches = replay, replay.test, replay.likeness.mismatches
        self._expected = replay.expected
        visits = replay.trace.visits()
        self._addresses = {visit: replay.addresses[visit.key] for visit in visits}
        self.all_visits = {address: visit for visit, address in self._addresses.items()}
        self._failed_graphs = {graph_of(step.node) for step in self._test.steps if step.status == "failed"}
        # Those that the test says something about.
        self.visits = {address: visit for address, visit in self.all_visits.items() if self._counts(address)}
        self.calls = CallComparison(replay)
        # True if the replay broke off. What would have come after that isn't compared.
        self.is_cut_short = False
        found = list(self._differences())
        self.differences = [difference for difference in found if difference.kind not in NOTES]
        self.notes = [difference for difference in found if difference.kind in NOTES]

    @property
    def reached(self) -> list[Step | TracedVisit]:
        """What the test covers. A replay that breaks off makes that no less."""
        return [*(step for step in self._test.steps if step.status != "stopped"), *self.visits.values()]

    def _counts(self, address: Address) -> bool:
        """A visit doesn't count if the recorded run was stopped at it, or before it could get there."""
        if step := self._expected.get(address):
            return step.status != "stopped"
        parent = self.all_visits[address].parent
        while parent and self._addresses[parent] not in self._expected:
            parent = parent.parent
        if parent is None:
            return self._test.status != "stopped"
        step = self._expected[self._addresses[parent]]
        return step.status != "stopped" and (not step.error or graph_of(address[0]) in self._failed_graphs)

    def _differences(self) -> Iterator[Difference]:
        yield from self._path_differences()
        if self.is_cut_short:
            return
        for address, step in self._expected.items():
            if step.status == "stopped" and address in self.all_visits:
                yield from self.calls.differences(address, step, self.all_visits[address])
        replay, test = self.replay, self._test
        if test.status != "stopped":
            yield from self._ending_differences(None, "The run", test, replay.ending, replay.error)
            yield from self._field_differences("output", None, "The output", test.output, replay.output)

    def _path_differences(self) -> Iterator[Difference]:
        due = deque(address for address, step in self._expected.items() if step.status != "stopped")
        for got, visit in self.visits.items():
            while got in self._expected and due[0] not in self.visits:
                yield _did_not_run(due.popleft(), got)
            if not due:
                message = f"{named(got)} ran, where the test expects no more."
                yield differs("path", got[0], message, None, got[0])
            elif due[0] != got:
                message = f"{named(got)} ran where {named(due[0])} was expected."
                yield differs("path", got[0], message, due[0][0], got[0])
            if got in self._expected:
                due.remove(got)
            yield from self._step_differences(got, visit)
            if self.is_cut_short:
                return
        if due and (error := self.replay.error) and error != self._test.error:
            self.is_cut_short = True
            yield differs("ending", error.node, f"The run failed: {error.message}")
        else:
            yield from (_did_not_run(wanted, None) for wanted in due)

    def _step_differences(self, address: Address, visit: TracedVisit) -> Iterator[Difference]:
        step, node = self._expected.get(address) or Step(node=visit.node, ports=["out"]), named(address)
        calls = list(self.calls.differences(address, step, visit))
        yield from calls
        self.is_cut_short = lacks_a_reply(visit) or visit.status not in ("succeeded", step.status)
        if visit.error and lacks_a_reply(visit):
            if not any(found.kind == "call" for found in calls):
                deferred = self.replay.deferred.get(visit.key)
                request = deferred and deferred.error.about["request"]
                yield differs("not-recorded", step.node, f"{node} {visit.error.message}.", None, request)
            return
        yield from self._ending_differences(step.node, node, step, visit.status, visit.error)
        if self.is_cut_short:
            return
        if sorted(step.ports) != sorted(visit.ports):
            instead = f", not by {_listed(step.ports)}" if address in self._expected and step.ports else ""
            message = f"{node} left by {_listed(visit.ports)}{instead}."
            yield differs("port", step.node, message, ", ".join(step.ports), ", ".join(visit.ports))
        yield from self._field_differences(
            "write", step.node, f"What {node} wrote", step.writes, visit.writes
        )

    def _ending_differences(
        self, node: str | None, subject: str, wanted: Step | SavedTest, status: Ending, error: Failure | None
    ) -> Iterator[Difference]:
        expected, actual = _describe_ending(wanted.status, wanted.error), _describe_ending(status, error)
        if not self._mismatches(expected, actual):
            return
        if error and wanted.error:
            message = f"{subject} failed in another way."
        else:
            did, should = (
                _PAST_TENSE["failed" if e else s] for s, e in ((status, error), (wanted.status, wanted.error))
            )
            message = f"{subject} {did}, and should have {should}."
        yield differs("ending", node or (error and error.node) or None, message, expected, actual)

    def _field_differences(
        self, kind: Kind, node: str | None, subject: str, expected: dict[str, Json], actual: dict[str, Json]
    ) -> Iterator[Difference]:
        for name in {**expected, **actual}:
            if name not in actual:
                yield differs(kind, node, f"{subject} lacks `{name}`.", expected[name], None)
            elif name not in expected:
                yield differs(kind, node, f"{subject} now has `{name}` too.", None, actual[name])
            else:
                for found in self._mismatches(expected[name], actual[name], (name,)):
                    message = f"{subject} differs in `{dotted(found.place)}`."
                    yield differs(kind, node, message, found.expected, found.actual)


def _did_not_run(wanted: Address, got: Address | None) -> Difference:
    return differs("path", wanted[0], f"{named(wanted)} didn't run.", wanted[0], got and got[0])


def _describe_ending(status: Ending, error: Failure | None) -> str:
    if error is None:
        return _PAST_TENSE[status]
    return f"{error.code}: {error.message}" + (" (left by its error port)" if status == "succeeded" else "")
