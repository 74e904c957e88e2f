"""Finds the recorded reply to a call, by the call's node and by what it asks.

A changed request gets the reply that was recorded in its place, unless it changes the outside world:
the reply to one payment says nothing about another.
"""

from collections import Counter
from itertools import chain

from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import CallResult, RecordedCall, Step
from graphwright.runtime.asking import EDITS
from graphwright.runtime.assignees import PEOPLE
from graphwright.runtime.host import Call
from graphwright.runtime.keys import without_indexes
from graphwright.saved_tests.requests import Requests, index_key, is_an_effect
from graphwright.saved_tests.trace import Address

# These calls ask nothing. The reply to one of the first belongs to its visit, and to the others to its node.
_OF_A_VISIT = ("clock", EDITS, "first try", PEOPLE)
_OF_A_NODE = ("connection", "tools")
ASKING_NOTHING = (*_OF_A_VISIT, *_OF_A_NODE)

# Stands for the nodes that are gone. A node that was renamed is known by making the very call of one.
_GONE = ""

# A visit, and the key of one of its calls.
Place = tuple[Address, str]


class Replies:
    def __init__(self, steps: dict[Address, Step], plan: GraphPlan, requests: Requests) -> None:
        self._requests = requests
        self._recorded: dict[Place, RecordedCall] = {}
        self._index: dict[tuple[str, str], list[Place]] = {}
        for address, step in steps.items():
            node = without_indexes(step.node) if plan.find(step.node) else _GONE
            for call in step.calls:
                self._recorded[address, call.key] = call
                self._index.setdefault((node, _asked(call)), []).append((address, call.key))
        self._tries: Counter[Place] = Counter()
        # For each recorded call, the replayed one that asked the same.
        self._takers: dict[Place, Place] = {}
        # The changed calls that got the reply that was recorded in their place.
        self.by_position: set[Place] = set()

    def next_result(self, address: Address, call: Call) -> CallResult | None:
        place = address, call.key
        self._tries[place] += 1
        own = self._recorded.get(place)
        own = own if own and own.kind == call.kind else None
        nodes = without_indexes(address[0]), _GONE
        alike = chain.from_iterable(self._index.get((node, _asked(call)), ()) for node in nodes)
        if call.kind in ASKING_NOTHING:
            shared = (self._recorded[other] for other in alike if call.kind in _OF_A_NODE)
            return self._result(place, own or next(shared, None))
        for other in chain([place] if own else [], alike):
            recorded = self._recorded[other]
            if self._takers.get(other, place) == place and not self._requests.mismatches(
                recorded, call.request
            ):
                self._takers[other] = place
                self.by_position.discard(place)
                return self._result(place, recorded)
        if not (own and (result := self._result(place, own))):
            return None
        # Only the last attempt's request is recorded, and a failed one may have held another time.
        if result.error is None and any(is_an_effect(call.kind, made.request) for made in (own, call)):
            return None
        self.by_position.add(place)
        return result

    def is_taken(self, place: Place) -> bool:
        """Whether another call asked what was recorded in this place."""
        return self._takers.get(place, place) != place

    def _result(self, place: Place, recorded: RecordedCall | None) -> CallResult | None:
        results = recorded.results[: self._tries[place]] if recorded else []
        return results[-1] if results else None


def _asked(call: Call | RecordedCall) -> str:
    return call.key if call.kind in ASKING_NOTHING else index_key(call.kind, call.request)
