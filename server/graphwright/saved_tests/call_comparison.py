"""Compares the calls of a replayed visit with the recorded ones."""

from collections.abc import Iterator

from graphwright.language.document import dotted
from graphwright.language.saved_test import RecordedCall, Step
from graphwright.saved_tests.difference import Difference, Kind, differs, named
from graphwright.saved_tests.playback import NOT_RECORDED
from graphwright.saved_tests.replay import Replay
from graphwright.saved_tests.replies import ASKING_NOTHING
from graphwright.saved_tests.requests import is_an_effect
from graphwright.saved_tests.trace import Address, TracedVisit

_SUBJECTS = {
    "model": "What {node} sends the model",
    "http": "The request that {node} sends",
    "tool": "The tool call of {node}",
    "function": "The function call of {node}",
    "search": "The search of {node}",
    "read": "What {node} reads",
    "write": "The file that {node} writes",
    "answer": "The approval of {node}",
    "event": "What {node} waits for",
}


class CallComparison:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._requests = replay, replay.requests
        # What the test can't check, by visit and key: the call as it was replayed, or None if it wasn't made.
        self.unchecked: dict[Address, dict[str, RecordedCall | None]] = {}

    def differences(self, address: Address, step: Step, visit: TracedVisit) -> Iterator[Difference]:
        recorded, made = (
            {call.key: call for call in calls if call.kind not in ASKING_NOTHING}
            for calls in (step.calls, visit.recorded_calls())
        )
        for key in {**made, **recorded}:
            if key in recorded and key in made:
                yield from self._changed(address, recorded[key], made[key])
            elif step.status == "stopped":
                continue
            elif key in made:
                yield from self._added(address, step, visit, made[key])
            elif visit.status in ("succeeded", step.status) and not lacks_a_reply(visit):
                yield from self._dropped(address, step, recorded[key])

    def _changed(self, address: Address, old: RecordedCall, new: RecordedCall) -> Iterator[Difference]:
        kind, subject = _kind_of(old, new), _SUBJECTS.get(new.kind, "A call of {node}")
        mismatches, reply = self._requests.mismatches(old, new.request), ""
        if kind == "request" and new.results:
            is_by_position = (address, new.key) in self._replay.replies.by_position
            reply = " The recorded reply was used." if is_by_position else " It got that request's own reply."
        for found in mismatches:
            message = f"{subject.format(node=named(address))} differs in `{dotted(found.place)}`.{reply}"
            yield differs(kind, address[0], message, found.expected, found.actual)
        if self._requests.has_unchecked_parts(old, new.request):
            yield self._unchecked(address, new, is_made=True)

    def _added(
        self, address: Address, step: Step, visit: TracedVisit, new: RecordedCall
    ) -> Iterator[Difference]:
        if not new.results and lacks_a_reply(visit):
            return  # That is told as the visit's ending.
        if not (new.results or self._requests.is_complete) and step.status == visit.status:
            yield self._unchecked(address, new, is_made=True)
        else:
            yield differs(_kind_of(new), address[0], f"{named(address)} now {_does(new)}.", None, new.request)

    def _dropped(self, address: Address, step: Step, old: RecordedCall) -> Iterator[Difference]:
        if not old.results and old.kind != "answer":
            return  # It was cut short, and a replay may not get as far.
        if step.after and not self._requests.is_complete:  # It may be from before the resume.
            yield self._unchecked(address, old, is_made=False)
        else:
            yield differs(_kind_of(old), address[0], f"{named(address)} no longer {_does(old)}.", old.request)

    def _unchecked(self, address: Address, call: RecordedCall, *, is_made: bool) -> Difference:
        self.unchecked.setdefault(address, {})[call.key] = call if is_made else None
        node = named(address)
        if not is_made:
            message = f"{node} no longer {_does(call)}. The test can't tell if only a resume ended that."
            return differs("unchecked", address[0], message, call.request)
        lack = f"who must agree at {node}" if call.kind == "answer" else f"all of this call of {node}"
        message = f"The test doesn't hold {lack}, so a change there can't fail it."
        return differs("unchecked", address[0], message, None, call.request)


def lacks_a_reply(visit: TracedVisit) -> bool:
    return bool(visit.error and visit.error.code == NOT_RECORDED)


def _kind_of(*calls: RecordedCall) -> Kind:
    if any(call.kind == "answer" for call in calls):
        return "approval"
    return "call" if any(is_an_effect(call.kind, call.request) for call in calls) else "request"


def _does(call: RecordedCall) -> str:
    return "asks for this approval" if call.kind == "answer" else "makes this call"
