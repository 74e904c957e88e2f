"""Whether a replay can become what its test expects, and the test that it then is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from graphwright.language.saved_test import Failure, RecordedCall, SavedTest, Step
from graphwright.runtime.keys import without_indexes
from graphwright.saved_tests.call_comparison import lacks_a_reply
from graphwright.saved_tests.comparison import Comparison
from graphwright.saved_tests.difference import named
from graphwright.saved_tests.replies import ASKING_NOTHING
from graphwright.saved_tests.requests import is_an_effect
from graphwright.saved_tests.trace import Address, TracedVisit


def obstacles(comparison: Comparison) -> Iterator[str]:
    """Why only a real run can say what is right: the replay lacks a reply, fails anew or is cut off."""
    replay = comparison.replay
    test, unanswered = replay.test, _without_a_true_reply(comparison)
    known = {_fault(error) for error in (test.error, *(step.error for step in test.steps)) if error}
    for address, visit in comparison.all_visits.items():
        step, node = replay.expected.get(address), named(address)
        is_new_ending = visit.status not in ("succeeded", step and step.status)
        if address in unanswered:
            yield f"The test holds no reply to what {node} now asks."
        elif address not in comparison.visits:
            continue
        elif visit.error and (is_new_ending or _fault(visit.error) not in known):
            yield f"{node} fails in a way that the recorded run didn't."
        elif is_new_ending:
            yield f"{node} waits, and the test holds no answer that fits."
    if test.status == "stopped" and not comparison.is_cut_short:
        return
    if replay.error and (test.status != "failed" or _fault(replay.error) not in known):
        yield "The run fails in a way that the recorded run didn't."
    elif comparison.is_cut_short or replay.ending not in ("succeeded", test.status):
        yield "The replay doesn't get to the end."


def _fault(error: Failure) -> tuple[str, ...]:
    """A fail node stops the run on purpose, so other words don't make it another fault."""
    return without_indexes(error.node or ""), error.code, "" if error.code == "stopped" else error.message


def _without_a_true_reply(comparison: Comparison) -> set[Address]:
    """The visits that got no reply, or one that is likely to belong to another request."""
    replay = comparison.replay
    lacking = {address for address, visit in comparison.visits.items() if lacks_a_reply(visit)}
    recorded = _items(address for address, step in replay.expected.items() if step.status != "stopped")
    replayed = _items(comparison.visits)
    for address, visit in comparison.all_visits.items():
        step, node = replay.expected.get(address), without_indexes(address[0])
        old_calls = {call.key: call for call in step.calls} if step else {}
        for call in visit.recorded_calls():
            place, old = (address, call.key), old_calls.get(call.key)
            is_changing = any(made and is_an_effect(made.kind, made.request) for made in (old, call))
            if place in replay.replies.by_position:
                if is_changing or replay.replies.is_taken(place) or recorded[node] != replayed[node]:
                    lacking.add(address)
            elif old and is_changing and not call.results and replay.requests.mismatches(old, call.request):
                lacking.add(address)
    return lacking


def _items(visits: Iterable[Address]) -> dict[str, set[str]]:
    """For each node, the items of maps that it ran for."""
    paths = defaultdict(set)
    for path, _ in visits:
        paths[without_indexes(path)].add(path)
    return paths


def as_test(comparison: Comparison) -> SavedTest:
    """Takes from the replay only what was compared, so that nothing is stored unseen."""
    replay, steps = comparison.replay, []
    for address, visit in comparison.all_visits.items():
        if address in comparison.visits:
            steps.append(replay.trace.step(visit))
        elif stopped := replay.expected.get(address):
            turn = replay.trace.order.turn_of(visit.key)
            steps.append(
                stopped.model_copy(update={"calls": _calls_until_stopped(stopped, visit), "turn": turn})
            )
    ending = {"status": replay.ending, "error": replay.error, "output": replay.output}
    changes = {"steps": steps, "complete": True, **({} if replay.test.status == "stopped" else ending)}
    return replay.test.model_copy(update=changes)


def _calls_until_stopped(step: Step, visit: TracedVisit) -> list[RecordedCall]:
    made = {call.key: call for call in visit.recorded_calls() if call.kind not in ASKING_NOTHING}
    return [made.get(call.key, call) for call in step.calls]
