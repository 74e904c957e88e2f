"""What a visit gets from outside the run. A stored run records it, and a test's replay hands it back."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright.runtime.events import NodeDetail
from graphwright.runtime.host import Call
from graphwright.runtime.past import PastCall
from graphwright.sandbox.moment import Moment, draw_moment
from graphwright_nodes.kit import Json, NodeError

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

_ERROR_FACTS = ("code", "message", "type", "status", "transient", "fatal")

# A kind that isn't listed, as from another package's node, is taken to change something.
_HARMLESS_KINDS = frozenset(
    (
        *("answer", "cache", "clock", "connection", "edits", "event", "first try", "model", "search"),
        *("read", "people", "subgraph input", "tools", "write"),
    )
)
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

# The part of a visit that evaluates the node's `then`.
THEN = "then"

# Saved work is skipped when a visit goes on, so the calls within it are counted by themselves.
_part: ContextVar[tuple[str, Counter[str]] | None] = ContextVar("part", default=None)


@contextmanager
def part_of_visit(name: str) -> Iterator[None]:
    token = _part.set((f"{name}: ", Counter()))
    try:
        yield
    finally:
        _part.reset(token)


def changes_outside(kind: str, request: Mapping[str, Json]) -> bool:
    """Whether a call may change the outside world, as a payment does."""
    return request.get("method") not in _SAFE_METHODS if kind == "http" else kind not in _HARMLESS_KINDS


def is_in_part(call_key: str, name: str) -> bool:
    return call_key.startswith(f"{name}: ")


class Calls:
    """The calls of one attempt."""

    def __init__(self, visit: "Visit") -> None:
        self._host, self._visit = visit.host, visit
        self._counts: Counter[str] = Counter()
        self._prepared: dict[str, Call] = {}

    def _next_key(self, kind: str, *, peek: bool = False) -> str:
        prefix, counts = _part.get() or ("", self._counts)
        number = counts[kind] + 1
        counts[kind] += not peek
        return prefix + (kind if number == 1 else f"{kind} {number}")

    async def idempotency_key(self, kind: str, request: Mapping[str, Json], own: str, hidden: Json) -> str:
        call = Call(self._visit.key, self._next_key(kind, peek=True), kind, dict(request))
        if not changes_outside(kind, request):
            return own
        call = replace(call, hidden=digest([self._host.workflow, hidden], 16))
        key = await self._key_after_resume(call, own, link.since) if (link := self._visit.link) else own
        self._prepared[call.key] = replace(call, idempotency_key=key)
        return key

    async def _key_after_resume(self, call: Call, own: str, since: int) -> str:
        """A call that may have taken effect keeps its key. Another request can't use that key."""
        visit = self._visit
        made = (await self._host.past()).calls_of(lineage := visit.lineage)
        unsure = (each for each in made if each.key == call.key and not (each.is_done or each.was_refused))
        if earlier := await visit.scope.reuse.same_call(visit, call) or next(unsure, None):
            usual = own if earlier.visit in lineage else digest([self._host.run_id, earlier.visit])
            return earlier.idempotency_key or usual
        return digest([own, since]) if since and made else own

    async def make(
        self, kind: str, request: Mapping[str, Json], work: Callable[[], Awaitable[Json]], key: str | None
    ) -> Json:
        key = key or self._next_key(kind)
        call = self._prepared.get(key) or Call(self._visit.key, key, kind, dict(request))
        changes = changes_outside(kind, request)
        if changes and (earlier := await self._visit.scope.reuse.same_call(self._visit, call)):
            call = replace(call, same_as=earlier.id)
            if earlier.is_done:
                return self._keep(call, earlier)
        try:
            if (replayed := self._host.replayed(call)) is None and changes:
                self._host.record_call(call, None)  # After a cancel or a crash, this is all that we know.
            reply = await work() if replayed is None else replayed.answer
        except NodeError as error:
            self._host.record_call(call, {"error": {fact: getattr(error, fact) for fact in _ERROR_FACTS}})
            raise
        except asyncio.CancelledError:
            self._host.record_call(call, None)
            raise
        self._host.record_call(call, {"reply": reply})
        return reply

    def _keep(self, call: Call, earlier: PastCall) -> Json:
        assert earlier.result
        self._visit.emit(NodeDetail("kept_call", self._visit.attempt, {"request": call.request}))
        self._host.record_call(call, earlier.result)
        return deepcopy(earlier.result["reply"])

    async def moment(self, *, afresh: bool) -> Moment:
        """After a resume, the clock and chance stay as they were if finished work was made from them."""
        visit, key = self._visit, self._next_key("clock")

        async def work() -> Moment:
            if visit.link and not afresh:
                past = await self._host.past()
                if visit.node.nesting or any(call.is_done for call in past.calls_of(visit.lineage)):
                    drawn: Iterator[Moment] = (past.moments.get((each, key)) for each in visit.lineage)
                    return next(filter(None, drawn), None) or await draw_moment()
            return await draw_moment()

        moment: Moment = await self.make("clock", {}, work, key)
        return moment
