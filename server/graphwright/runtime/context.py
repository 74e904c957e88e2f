"""The `Context` that a node gets for one attempt."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, cast

import httpx2

from graphwright.hashing import digest
from graphwright.language.document import Document
from graphwright.language.planned.guide import guide_to
from graphwright.language.state import Fields, output_of
from graphwright.python_source import code_state_use
from graphwright.runtime import events, keys
from graphwright.runtime.assignees import assignees_of
from graphwright.runtime.calls import Calls, part_of_visit
from graphwright.runtime.host import Call, Pause, PauseKind
from graphwright.runtime.inner_runs import InnerRuns
from graphwright.runtime.items import Items
from graphwright.runtime.planned_run import allowance_in, refusals
from graphwright.runtime.side_by_side import SideBySide
from graphwright.runtime.terms import terms_of
from graphwright.sandbox import CODE_SECONDS
from graphwright.sandbox.moment import Moment, needs_moment
from graphwright_nodes.core.approvals import changed_values
from graphwright_nodes.core.budget import require_budget
from graphwright_nodes.kit import (
    Allowance,
    Answer,
    Connection,
    ConnectionLookup,
    GraphResult,
    Json,
    NodeError,
    OutboundHttp,
    Question,
    SavedWorkflow,
    Signal,
    Suspended,
)
from graphwright_nodes.kit.context import ItemWork, ServiceT, Tally
from graphwright_nodes.kit.people import Deciders

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

_KIND_WORDS = {"openai": "model", "http": "HTTP", "mcp": "MCP"}


class NodeContext:
    def __init__(self, visit: "Visit") -> None:
        self._visit, self._host, self._scope = visit, visit.host, visit.scope
        self._sandbox = visit.scope.share.sandbox
        self.last_error = visit.last_error
        self._has_streamed = False
        self._pauses = 0
        # Tells a pause from the one that expired before a resume.
        self._round = f"+{expiries}" if (expiries := visit.expiries) else ""
        self._calls = Calls(visit)
        self._log_length: int | None = None

    @property
    def state(self) -> Mapping[str, Json]:
        return self._visit.state

    @property
    def written(self) -> Collection[str]:
        return self._visit.frame.values.keys()

    @property
    def fields(self) -> Fields:
        return self._scope.plan.fields

    @property
    def thread(self) -> str:
        return self._host.thread

    @property
    def visit_key(self) -> str:
        return digest([self._host.run_id, self._visit.lineage[-1]])

    @property
    def timeout(self) -> float | None:
        return self._visit.node.spec.timeout

    @property
    def allowance(self) -> Allowance | None:
        return allowance_in(self._scope)

    @property
    def all_arrived(self) -> bool:
        node = self._visit.node.id
        arrived = set(map(tuple, self._visit.frame.arrivals.get(node, [])))
        return all((edge.source, edge.port) in arrived for edge in self._scope.plan.edges_into(node))

    @property
    def http(self) -> httpx2.AsyncClient:
        return self.service(OutboundHttp).client

    def service(self, protocol: Callable[..., ServiceT]) -> ServiceT:
        if protocol not in self._host.services:
            raise NodeError("node-error", f"The node needs `{protocol.__name__}`, which is no known service.")
        return cast(ServiceT, self._host.services[protocol])

    async def evaluate(
        self, expression: str, *, inner: GraphResult | None = None, names: Mapping[str, Json] | None = None
    ) -> Json:
        seen = {**inner.state, "_run": self._visit.names["_run"]} if inner else self._visit.names
        seen = {**seen, **names} if names else seen
        return await self._sandbox.evaluate(expression, seen, "value", await self._moment(expression))

    async def test(self, expression: str) -> bool:
        moment = await self._moment(expression)
        return bool(await self._sandbox.evaluate(expression, self._visit.names, "truth", moment))

    async def render(
        self,
        template: str,
        *,
        quote: Callable[[str], str] | None = None,
        names: Mapping[str, Json] | None = None,
    ) -> str:
        seen = {**self._visit.names, **(names or {})}
        return await self._sandbox.render(template, seen, quote, await self._moment(template))

    async def call(self, source: str, params: Mapping[str, Json]) -> Json:
        use, timeout = code_state_use(source), self._visit.node.spec.timeout
        state = {name: value for name, value in self.state.items() if use.whole or name in use.keys}
        inputs = {"_state": state, "_params": dict(params), "_run": self._visit.names["_run"]}
        # With a timeout, that ends the attempt, and the sandbox's own limit is only a backstop.
        seconds = timeout + 1 if timeout else CODE_SECONDS
        moment = await self._moment(source)
        return await self._sandbox.call(
            source, inputs, seconds, lambda text: self.record("print", text=text), moment
        )

    async def _moment(self, source: str) -> Moment:
        return await self._calls.moment(afresh=False) if needs_moment(source) else None

    async def idempotency_key(
        self, kind: str, request: Mapping[str, Json], own: str, hidden: Json = None
    ) -> str:
        return await self._calls.idempotency_key(kind, request, own, hidden)

    async def outside(
        self,
        kind: str,
        request: Mapping[str, Json],
        work: Callable[[], Awaitable[Json]],
        *,
        key: str | None = None,
    ) -> Json:
        return await self._calls.make(kind, request, work, key)

    def stream(self, text: str, *, afresh: bool = False) -> None:
        self._visit.emit(events.Token(text, first=afresh or not self._has_streamed))
        self._has_streamed = True

    def stream_reasoning(self, text: str, *, afresh: bool = False) -> None:
        self._visit.emit(events.Reasoning(text, first=afresh))

    def record(self, kind: str, **facts: Json) -> None:
        # A node that holds a graph starts again for each answer inside, with nothing new to tell.
        if not (self._visit.is_reentry and self._visit.node.nesting):
            self._visit.emit(events.NodeDetail(kind, self._visit.attempt, facts))

    async def cite(self, base: str, query: str, passages: Sequence[Json]) -> list[Json]:
        search = await self._visit.cite({"knowledge": base, "query": query, "passages": passages})
        return deepcopy(list(search["passages"]))

    def check_budget(self, *, priced: bool, tokens: int = 0, cost: float = 0) -> None:
        document = self._scope.program.plan.spec  # The trial of one node may run an inner graph alone.
        if isinstance(document, Document) and (most := document.budget):
            require_budget(self._host.usage, most.tokens, most.cost, priced=priced, tokens=tokens, cost=cost)

    def count_tokens(
        self, input_tokens: int, output_tokens: int, *, cost: float | None = None, estimated: bool = False
    ) -> None:
        tokens = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        self._visit.spend({**tokens, "cost": cost, "estimated": estimated})

    async def connection(self, name: str, kind: str) -> Connection:
        found: Connection | None = None

        async def look() -> Json:
            """Gives what a replay needs to build the same requests."""
            nonlocal found
            found = await self.service(ConnectionLookup).find(name)
            if found is None or found.kind != kind:
                message = f"There is no {_KIND_WORDS.get(kind, kind)} connection `{name}`."
                error = NodeError("no-connection", f"{message} Add it under Connections.")
                error.about = {"connection": {"name": name, "kind": kind}}
                raise error
            if kind == "openai":
                return {key: getattr(found, key) for key in ("model", "structured_output", "provider")}
            return {"settings": found.settings} if found.settings else {}

        recorded = await self.outside("connection", {}, look, key=f"connection {name}")
        blank = {"model": "unknown", "settings": defaultdict(str), "secrets": defaultdict(str)}
        return found or Connection(name, kind, "http://replay.invalid", **{**blank, **recorded})

    async def ask(self, question: Question, *, key: str | None = None) -> Answer | None:
        is_about_state = question.is_about_state and not question.tool
        refused = await refusals(self._scope.owner, question.values) if is_about_state else {}
        asking = self._visit.asking
        asked = f"{key or self._pauses + 1}{self._round}{asking.edits.round}"
        assignees = await assignees_of(self, self._host, question.deciders, asked)
        request = {
            "title": self._visit.node.spec.title,
            "message": question.message,
            "values": dict(question.values),
            "fields": {name: field.definition() for name, field in question.fields.items()},
            "edit": list(question.edit),
            "choices": list(question.choices),
            "tool": question.tool,
            "basis": None if question.tool else asking.basis(question),
            **({"refusals": refused} if refused else {}),
            **question.deciders.model_dump(include=set(Deciders.model_fields)),
            "assignees": assignees["found"],
        }
        # After an edit the node may ask something else under the same key, and needs a new answer.
        name = key and digest([self._visit.work, key], 16)
        call = self._call_of_pause("answer", terms_of(question, assignees["named"]), key)
        asking.record()
        try:
            answer = self._pause("approval", request, question.deadline, call, name)
        except Suspended:
            self._host.record_call(call, None)  # A test of a waiting run compares the question too.
            raise
        edits = answer and changed_values(question.values, answer["values"])
        self._host.record_call(call, {"reply": answer and {**answer, "values": edits}})
        return None if answer is None else Answer(**{**answer, "values": {**asking.edits.own, **edits}})

    async def wait(self, seconds: float | None, event: str | None) -> Signal | None:
        call = self._call_of_pause("event", {"event": event, "seconds": seconds})
        answer = self._pause("wait", {"event": event}, seconds, call)
        self._host.record_call(call, {"reply": answer})
        return None if answer is None else Signal(answer["data"])

    def _call_of_pause(self, kind: str, request: dict[str, Json], key: str | None = None) -> Call:
        return Call(self._visit.key, f"{kind} {key or self._pauses + 1}", kind, request)

    def _pause(
        self,
        kind: PauseKind,
        request: dict[str, Json],
        seconds: float | None,
        call: Call,
        name: str | None = None,
    ) -> Json:
        visit = self._visit
        self._pauses += name is None
        edited = f"@{after}" if (after := visit.asking.edits.round) else ""
        key, *earlier = (
            f"{keys.inside(v)}{name or self._pauses}{self._round}{edited}" for v in visit.lineage
        )
        # A question with a name is about a call, so its answer holds wherever the visit goes on.
        if name and (ended := next(filter(None, map(self._host.end_of, earlier)), None)):
            return ended.answer
        if self._round:
            self._host.record_call(call, None)  # A test must not replay the expiry that the resume overcame.
        pause = Pause(key, kind, visit.path, {**request, **visit.place}, seconds, call)
        return self._scope.wait_for(pause, visit).answer

    async def items(self, inputs: Mapping[str, str], work: Callable[[], Awaitable[list[Json]]]) -> list[Json]:
        items: list[Json] = await self.once(keys.ITEMS, work)
        names = ({"item": item, "index": index} for index, item in enumerate(items))
        await InnerRuns(self._visit, self._calls, inputs).match(enumerate(names))
        return items

    async def each_item(
        self, items: Sequence[Json], work: ItemWork, concurrency: int, tally: Tally
    ) -> list[Json]:
        return await Items(self._visit, items, work, tally).run(concurrency)

    async def all_of(self, works: Sequence[Callable[[], Awaitable[Json]]]) -> list[Json]:
        results: dict[int, Json] = {}
        failures: dict[int, Exception] = {}

        async def run(number: int) -> None:
            try:
                results[number] = await works[number]()
            except Suspended:
                raise
            except Exception as error:
                failures[number] = error

        pieces, numbers = SideBySide(run), range(len(works))
        pieces.add(numbers)
        with self._host.wakes.listen(keys.inside(self._visit.key), lambda _: pieces.wake(numbers)):
            await pieces.run()
        if failures or pieces.waiting:
            raise failures[min(failures)] if failures else Suspended
        return [results[number] for number in numbers]

    async def run_graph(
        self, inputs: Mapping[str, str], *, names: Mapping[str, Json] | None = None, index: int | None = None
    ) -> GraphResult:
        runs = InnerRuns(self._visit, self._calls, inputs)
        if index is None:
            await runs.match([(None, names or {})])
        return await runs.run(index, names or {})

    def guide_to(self, field: str) -> str | None:
        return guide_to(self._scope.owner.plan, field)

    def workflow(self, name: str) -> SavedWorkflow:
        visit, plan = self._visit, self._visit.node.called[name]
        saved = plan.document

        async def run(given: Mapping[str, Json], index: int) -> Mapping[str, Json]:
            opening = partial(self._scope.opening_values, plan, given)
            scope = self._scope.inner(plan, keys.inner_scope(visit.key, index, given, name), visit)
            origin = await self._scope.reuse.called_origin(visit, scope.key)
            return output_of(saved.output_fields, (await scope.run(opening, origin)).values)

        about = saved.description or saved.name
        return SavedWorkflow(about, saved.input_fields, saved.required_input, saved.output_fields, run)

    async def once(self, key: str, work: Callable[[], Awaitable[Json]], *, durable: bool = False) -> Json:
        visit = self._visit
        if keys.is_item_memo(memo := visit.memo_key(key)):
            await self._host.load_items(visit.step_key)
        if (saved := self._host.recall(visit.step_key, memo)) is None:
            with part_of_visit(key):
                saved = [await work()]
            self._host.remember(visit.step_key, memo, saved)
            if durable:
                await self._host.flush()
        return saved[0]

    def read_log(self) -> list[Json]:
        saved = (self._host.recall(self._visit.step_key, self._log_key(number)) for number in count())
        entries = [entry for [entry] in takewhile(bool, saved)]
        self._log_length = len(entries)
        return entries

    async def append_to_log(self, entry: Json) -> None:
        number = len(self.read_log()) if self._log_length is None else self._log_length
        self._log_length = number + 1
        self._host.remember(self._visit.step_key, self._log_key(number), [entry])
        await self._host.flush()

    def _log_key(self, number: int) -> str:
        return self._visit.memo_key(f"log {number}")
