"""The `Host` of a replay. It keeps the run in memory, and answers every call from the test."""

from copy import deepcopy
from functools import cached_property
from typing import NoReturn

import httpx2

from graphwright.hashing import digest
from graphwright.language.document import Document
from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import CallResult, SavedTest, Step
from graphwright.runtime.asking import EDITS
from graphwright.runtime.assignees import PEOPLE
from graphwright.runtime.host import Call, Pause, Resolution
from graphwright.runtime.unstored_host import UnstoredHost
from graphwright.sandbox.moment import TICK
from graphwright.saved_tests.addressing import Addresses
from graphwright.saved_tests.coverage import graphs_of
from graphwright.saved_tests.likeness import Likeness
from graphwright.saved_tests.replies import Replies
from graphwright.saved_tests.requests import Requests
from graphwright.saved_tests.trace import Trace, addresses
from graphwright_nodes.kit import (
    Budget,
    CodeVersions,
    ConnectionLookup,
    Json,
    KnowledgeSearch,
    NodeError,
    OutboundHttp,
)

NOT_RECORDED = "not-recorded"

_CALLS_IN_WORDS = {
    "model": "asked a model",
    "http": "sent a request",
    "function": "called a function",
    "search": "searched a knowledge base",
    "read": "read a file",
    "write": "wrote a file",
    "tool": "called a tool",
    "tools": "asked what its tools take",
}


def not_recorded(message: str, request: Json = None) -> NodeError:
    error = NodeError(NOT_RECORDED, message)
    error.fatal, error.about = True, {"request": request}
    return error


class _Offline:
    """Stands in for every service. A replay answers recorded calls before they get here."""

    @cached_property
    def client(self) -> httpx2.AsyncClient:
        def refuse(request: httpx2.Request) -> NoReturn:
            raise _unrecorded("sent a request", method=request.method, host=request.url.host)

        return httpx2.AsyncClient(transport=httpx2.MockTransport(refuse), trust_env=False)

    async def find(self, name: str) -> NoReturn:
        raise _unrecorded("looked up a connection", connection=name)

    async def version(self, reference: str) -> str:
        return ""

    async def search(self, base: str, query: str, limit: int, budget: Budget | None) -> NoReturn:
        raise _unrecorded("made a search", knowledge=base)


def _unrecorded(did: str, **request: str) -> NodeError:
    return not_recorded(f"{did} that its node type doesn't record, so it can't be replayed", request)


class Playback(UnstoredHost):
    def __init__(self, test: SavedTest, plan: GraphPlan, began: int) -> None:
        """`began` is a time in milliseconds. It decides the clock and the chance that the test lacks."""
        protocols = CodeVersions, ConnectionLookup, KnowledgeSearch, OutboundHttp
        super().__init__(test.run, test.thread, "", test.starter, dict.fromkeys(protocols, _Offline()))
        self.trace, self.began = Trace(), began
        workflows = (graph.spec for _, graph in graphs_of(plan) if isinstance(graph.spec, Document))
        sources = [test.model_dump_json(), *(spec.model_dump_json(exclude={"tests"}) for spec in workflows)]
        self.likeness = Likeness(sources)
        self.requests = Requests(self.likeness, test.complete)
        self.expected = dict(zip(addresses([step.node for step in test.steps]), test.steps, strict=True))
        self.replies = Replies(self.expected, plan, self.requests)
        self.addresses = Addresses(self.expected)
        self.frames: dict[str, dict[str, Json]] = {}
        self._memos: dict[str, dict[str, Json]] = {}

    def step_of(self, visit: str) -> Step | None:
        return self.expected.get(self.addresses[visit])

    def _next_result(self, call: Call) -> CallResult | None:
        return self.replies.next_result(self.addresses[call.visit], call)

    def replayed(self, call: Call) -> Resolution | None:
        if result := self._next_result(call):
            if result.error is None:
                return Resolution(deepcopy(result.reply))
            error = NodeError(**result.error.model_dump(exclude={"fatal"}))
            error.fatal = result.error.fatal
            raise error
        if call.kind in (EDITS, PEOPLE):
            return None
        if call.kind == "clock":
            seed = int(digest([self.began, self.addresses[call.visit], call.key], 12), 16)
            return Resolution({"time": self.began / 1000, "seed": seed, "tick": TICK})
        if call.kind == "connection":
            return Resolution({})
        if call.kind == "first try":
            return Resolution(True)
        did = _CALLS_IN_WORDS.get(call.kind, f"made a call of the kind `{call.kind}`")
        raise not_recorded(f"{did}, and the test holds no reply to that", call.request)

    def pause(self, pause: Pause) -> Resolution | None:
        assert pause.call
        if result := self._next_result(pause.call):
            return _still_possible(pause, result.reply)
        step = self.step_of(pause.call.visit)
        is_timer = pause.kind == "wait" and not pause.request["event"]
        return Resolution(None) if is_timer and (not step or step.status == "succeeded") else None

    def record_call(self, call: Call, result: dict[str, Json] | None) -> None:
        has_no_reply = result and result.get("error", {}).get("code") == NOT_RECORDED
        # A copy, since the node may change its reply.
        self.trace.add_call(call.visit, 0, deepcopy(call.with_result(None if has_no_reply else result)))

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None:
        self.trace.add_event(type, node, data)

    async def load_frame(self, scope: str) -> dict[str, Json] | None:
        return self.frames.get(scope)

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        self.frames[scope] = frame

    def recall(self, step: str, key: str) -> Json:
        return self._memos.get(step, {}).get(key)

    def remember(self, step: str, key: str, value: Json) -> None:
        self._memos.setdefault(step, {})[key] = value

    def forget(self, step: str) -> None:
        self._memos.pop(step, None)


def _still_possible(pause: Pause, answer: Json) -> Resolution | None:
    """The recorded end of a wait, unless today's node could not end that way."""
    if answer is None:
        return None if pause.seconds is None else Resolution(None)
    request = pause.request
    if pause.kind == "wait":
        return Resolution(answer if request["event"] else None)
    is_allowed = answer["choice"] in request["choices"] and answer["values"].keys() <= set(request["edit"])
    return Resolution(answer) if is_allowed else None
