"""One visit to a node. Its policies, the error port and the write checks wrap every type here."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright.language.mentions import mentions_in_force, mentions_of
from graphwright.language.plan import NodePlan
from graphwright.language.state import combined, read_all
from graphwright.runtime import events, keys
from graphwright.runtime.asking import Asking
from graphwright.runtime.calls import THEN, part_of_visit
from graphwright.runtime.citations import Citations
from graphwright.runtime.context import NodeContext
from graphwright.runtime.frame import Frame, Result, after_writes, checked_write, writes_by_field
from graphwright.runtime.host import Call, HostError, run_facts
from graphwright.runtime.keys import EXPIRIES, STARTED, USAGE
from graphwright.runtime.ledger import Link
from graphwright.runtime.leftovers import Leftovers
from graphwright.runtime.share import Slot
from graphwright.runtime.time_limit import TimeLimit
from graphwright_nodes.core.budget import Usage, add_usage
from graphwright_nodes.core.fields import UNSET
from graphwright_nodes.core.files import files_in
from graphwright_nodes.core.messages import without_made_up_ids
from graphwright_nodes.core.retry import Retries
from graphwright_nodes.core.steps import expiry_error, timeout_error
from graphwright_nodes.kit import CodeVersions, Json, NodeError, Outcome, Suspended, Write

if TYPE_CHECKING:
    from graphwright.runtime.scope import Scope

log = logging.getLogger(__name__)


def fingerprint(workflow: str, node: NodePlan, read: Mapping[str, Json]) -> str:
    """Stands for everything in the workflow and its state that can change what the node does."""
    shapes = {name: (node.fields[name].type, node.fields[name].json_schema) for name in node.own_writes}
    if "_run" in read:  # The rest follows from the id, and stored fingerprints lack it.
        read = {**read, "_run": {key: read["_run"][key] for key in ("id", "thread")}}
    # A program knows a field by its key, so renaming the field changes nothing for it.
    if known_as := {name: f"key {node.fields[name].program_key or name}" for name in node.unnamed_fields}:
        read, shapes = ({known_as.get(name, name): each[name] for name in each} for each in (read, shapes))
    return digest([workflow, node.spec.type, node.spec.config, read, shapes])


class Visit:
    def __init__(self, scope: "Scope", node: NodePlan, frame: Frame) -> None:
        self.scope, self.node, self.frame, self.host = scope, node, frame, scope.host
        self.path = scope.path_of(node.id)
        self.step_key = keys.step_key(scope.key, frame.step)
        self.key = keys.visit_key(scope.key, frame.step, node.id)
        self.place = {"visit": self.key, "scope": scope.key}
        self.attempt = 0
        self.last_error: NodeError | None = None
        self.usage: Usage = self.host.recall(self.step_key, node.id + USAGE) or {}
        self.waited = False
        self.is_reentry = False
        # By index, for the items of a map that are running.
        self.item_slots: dict[int, Slot] = {}
        self._cached = False

    @cached_property
    def state(self) -> dict[str, Json]:
        return read_all(self.scope.plan.fields, self._values)

    @cached_property
    def asking(self) -> Asking:
        return Asking(self)

    @property
    def _values(self) -> dict[str, Json]:
        return {**self.frame.values, **self.asking.edits.values}

    @cached_property
    def names(self) -> dict[str, Json]:
        """What an expression sees."""
        return {**self.state, "_run": run_facts(self.host.run_id, self.host.thread, self.host.starter)}

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.host.workflow, self.node, self._reads())

    def _reads(self) -> dict[str, Json]:
        return {name: self.names[name] for name in self.node.depends_on}

    @property
    def link(self) -> Link | None:
        return self.scope.reuse.ledger.link(self.key)

    @property
    def lineage(self) -> list[str]:
        """Its key, and those of the unfinished visits whose place it has taken."""
        return self.scope.reuse.ledger.lineage(self.key)

    @cached_property
    def leftovers(self) -> Leftovers:
        return Leftovers(self.scope.reuse.ledger, self.key)

    @cached_property
    def work(self) -> str:
        """What its saved work is stored under. It is new each time that the visit starts over."""
        return (
            digest([self.fingerprint, link.since]) if (link := self.link) and link.since else self.fingerprint
        )

    def memo_key(self, name: str) -> str:
        return f"{self.node.id}#{self.work[:12]}#{name}"

    @property
    def time_limit(self) -> float | None:
        return self.node.spec.timeout

    @property
    def expiries(self) -> int:
        """How many passed deadlines a resume has set aside, so that the visit waits anew."""
        return int(self.host.recall(self.step_key, self.node.id + EXPIRIES) or 0)

    def emit(self, event: events.NodeEvent) -> None:
        self.host.emit(event.type, self.path, {**event.as_json(), **self.place})

    def spend(self, usage: Usage) -> None:
        self.usage = add_usage(self.usage, usage)
        self.host.remember(self.step_key, self.node.id + USAGE, self.usage)
        self.host.spend(usage)
        self.emit(events.NodeUsage(self.usage))

    async def cite(self, search: Json) -> Json:
        numbered = (await self._citations()).add(self.key, search)
        # After a restart, the run's numbers are read from these events.
        self.emit(events.NodeDetail("search", self.attempt, numbered))
        return numbered

    async def _citations(self) -> Citations:
        if self.scope.parent:
            return await self.scope.parent._citations()
        fields, node = self.scope.plan.fields, self.node
        replaced = {name for name in node.own_writes if fields[name].combine == "replace"} - set(
            node.own_reads
        )
        return await self.host.citations({k: v for k, v in self.frame.values.items() if k not in replaced})

    def finished(self) -> Result | None:
        """Takes back a consent that a parallel edit has made void, so that the visit starts anew."""
        if not (saved := self.host.recall(self.step_key, self.node.id)):
            return None
        result = Result(**saved)
        if self.node.consent_port not in result.ports or result.round == self.asking.edits.round:
            return result
        for key in self.node.id, self.node.id + STARTED:
            self.host.remember(self.step_key, key, False)
        return None

    async def run(self) -> Result:
        self.is_reentry = bool(self.host.recall(self.step_key, self.node.id + STARTED))
        if not self.is_reentry:
            self.host.remember(self.step_key, self.node.id + STARTED, True)
            self.emit(events.NodeStarted(self.frame.step))
        if self.node.kind and self.node.kind.calls_out:
            await self.host.flush()  # A crash must not take back the steps that led to such a call.
        began = time.perf_counter()
        handled_error = None
        try:
            await self.scope.share.take_turn()
            outcome = await self._through_cache()
            self._require_way_on(outcome)
            outcome = await self.with_then(outcome)
        except NodeError as error:
            error.node = error.node or self.path
            outcome, handled_error = self._leave_by_error(error), error.as_value()
        except asyncio.CancelledError:
            self.emit(events.NodeCancelled())
            raise
        made = [list(write) for write in outcome.writes]
        result = Result(self.node.id, made, list(outcome.ports), self.waited, self.asking.edits.round)
        self.host.remember(self.step_key, self.node.id, vars(result))
        writes, each_write = self._shown(outcome)
        self.emit(
            events.NodeFinished(
                step=self.frame.step,
                writes=writes,
                ports=list(result.ports),
                cached=self._cached,
                attempts=self.attempt,
                duration_ms=round((time.perf_counter() - began) * 1000, 2),
                error=handled_error,
                each_write=each_write,
                usage=self.usage or None,
                marks=list(outcome.marks) or None,
                then=None if handled_error else list(self.node.spec.then) or None,
            )
        )
        return result

    def keep(self, result: Result, source: str) -> Result:
        self.host.remember(self.step_key, self.node.id, vars(result))
        writes, each_write = self._shown(Outcome([Write(*write) for write in result.writes]))
        self.emit(events.NodeKept(self.frame.step, writes, list(result.ports), source, each_write))
        return result

    def _shown(self, outcome: Outcome) -> tuple[dict[str, Json], list[tuple[str, Json, bool]] | None]:
        """The writes by field, and each write too if that alone doesn't show what happened to the state."""
        writes = self.by_field(outcome)
        needs_each = len(writes) < len(outcome.writes) or any(write.overwrite for write in outcome.writes)
        return writes, [*outcome.writes] if needs_each else None

    async def with_then(self, outcome: Outcome) -> Outcome:
        """Adds the writes of `then`. No retry or cache covers them, so a fault there repeats no work."""
        if not (then := self.node.spec.then):
            return outcome
        context, after = NodeContext(self), await self._state_after(outcome)
        with part_of_visit(THEN):
            writes = [Write(name, await context.evaluate(then[name], names=after)) for name in then]
        return replace(outcome, writes=[*outcome.writes, *await self._checked_writes(writes)])

    async def _state_after(self, outcome: Outcome) -> dict[str, Json]:
        fields, values = self.scope.plan.fields, self._values
        try:
            work = partial(after_writes, fields, values, outcome.writes)
            return read_all(fields, await self.scope.compute_writes(work, outcome.writes, values))
        except NodeError as error:
            raise replace(error, fatal=True) from None  # A reducer's fault takes no error port.

    def by_field(self, outcome: Outcome) -> dict[str, Json]:
        return {
            name: combined(self.scope.plan.fields[name], more if first is UNSET else [first, *more])
            for name, (first, more) in writes_by_field(outcome.writes).items()
        }

    def _require_way_on(self, outcome: Outcome) -> None:
        if "expired" in outcome.ports and not self.scope.plan.targets(self.node.id, "expired"):
            raise expiry_error(self.path)

    def _leave_by_error(self, error: NodeError) -> Outcome:
        if self.node.nesting or (self.node.behaviour and self.node.behaviour.may_wait()):
            self.host.close_pauses(keys.inside(self.key))
        outcome = None
        if not error.fatal and self.scope.plan.targets(self.node.id, "error"):
            field = self.node.spec.error_to
            try:
                writes = (
                    [checked_write(self.scope.plan.fields, Write(field, error.as_value()))] if field else []
                )
                outcome = Outcome(writes, ["error"])
            except NodeError as refused:
                error, refused.node = refused, self.path
        self.emit(events.NodeFailed(error.as_value(), handled=outcome is not None))
        if outcome is None:
            raise error
        return outcome

    async def _through_cache(self) -> Outcome:
        if (cache := self.node.spec.cache) is None:
            return (await self._with_retries())[1]
        stamp = await self._stamp()
        ids: list[str] = []
        reads = self._reads()
        read = await self.scope.share.compute(lambda _: without_made_up_ids(reads, ids), reads)
        key = digest([fingerprint(self.host.workflow, self.node, read), cache.ttl, stamp])
        if (hit := await self.host.cached(key)) and await self._cite_again(hit.get("searches", ())):
            self._cached = True
            self.host.record_call(Call(self.key, "cache", "cache", {}), {"reply": hit["made_by"]})
            writes = [Write(*write) for write in hit["writes"]]
            return await self._checked(Outcome(writes, hit["ports"], hit.get("marks", ())))
        # Kept as the node gave it, so that a cached message gets a new id each time.
        given, outcome = await self._with_retries()
        entry = {"writes": list(given.writes), "ports": list(given.ports), "marks": list(given.marks)}
        if ids and any(map(repr(entry).__contains__, ids)):  # Another run's messages have other ids.
            return outcome
        if any(mention.role == "knowledge" for mention in mentions_of(self.node.spec)):
            entry["searches"] = (await self._citations()).by_visit[self.key]
        if files := await self.scope.share.compute(lambda _: list(files_in(reads)), reads):
            entry["read_files"] = files
        # After a change in mid-call, nobody knows which side of it the answer is from.
        if "expired" not in given.ports and stamp == await self._stamp():
            self.host.cache(key, {**entry, "made_by": [self.host.run_id, self.key]}, cache.ttl)
        return outcome

    async def _cite_again(self, searches: Sequence[Json]) -> bool:
        """False if a cached result cites passages by other numbers than this run would give them."""
        if searches and not (await self._citations()).agree_with(searches):
            return False
        for search in searches:
            await self.cite(search)
        return True

    async def _stamp(self) -> str:
        assert self.node.behaviour
        mentions = mentions_in_force(self.node.spec, self.node.behaviour.config)
        stamp = await self.host.cache_stamp(
            [mention.text for mention in mentions if mention.role == "connection"],
            [mention.text for mention in mentions if mention.role == "knowledge"],
        )
        stamp += "".join(filter(None, map(NodeContext(self).guide_to, self.node.own_writes)))
        for function in (mention.text for mention in mentions if mention.role == "function"):
            stamp += await NodeContext(self).service(CodeVersions).version(function)
        return stamp

    async def _with_retries(self) -> tuple[Outcome, Outcome]:
        if (policy := self.node.retry) is None:
            return await self.attempt_once()
        retries = Retries(**policy.model_dump(exclude={"when"}))
        while True:
            try:
                return await self.attempt_once()
            except NodeError as error:
                if not (retries.may_retry(error) and await self._should_retry(policy.when, error)):
                    raise
                self.last_error, delay = error, retries.next_delay(error)
                self.emit(events.NodeRetrying(self.attempt, error.as_value(), round(delay, 3)))
            await self.back_off(delay)

    async def back_off(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _should_retry(self, when: str | None, error: NodeError) -> bool:
        if when is None:
            return error.transient
        names = {**self.names, "error": error.as_value()}
        try:
            return bool(await self.scope.share.sandbox.evaluate(when, names, "truth"))
        except NodeError as fault:
            fault.node = self.path
            raise

    async def attempt_once(self) -> tuple[Outcome, Outcome]:
        """The outcome as the node gave it, and with its writes checked."""
        assert self.node.behaviour
        self.attempt += 1
        if self.time_limit and any(mention.role == "code" for mention in self.node.mentions):
            await self.scope.share.sandbox.warm_up()
        clock = TimeLimit(self, self.time_limit) if self.time_limit else None
        limit = asyncio.timeout(clock.left if clock else None)
        try:
            if clock and not clock.left:
                raise self.timeout_error()
            async with limit:
                outcome = await self.node.behaviour.run(NodeContext(self))
            if clock:
                clock.end()
            return outcome, await self._checked(outcome)
        except Suspended:
            if clock:
                await clock.note_pause()
            raise
        except HostError:
            raise
        except NodeError as error:
            error.node = error.node or self.path
            raise
        except Exception as fault:
            if limit.expired():
                late = self.timeout_error()
                # What was cancelled may have noted where the time went.
                late.message = " ".join([late.message, *getattr(fault.__cause__, "__notes__", ())])
                raise late from None
            log.exception("The node type %s raised", self.node.spec.type)
            kind = type(fault).__name__
            raise NodeError("node-error", f"{kind}: {fault}", type=kind, node=self.path) from None

    def timeout_error(self) -> NodeError:
        return timeout_error(self.path, self.node.spec.timeout or 0)

    async def _checked(self, outcome: Outcome) -> Outcome:
        if unknown := set(outcome.ports) - {*self.node.ports, "error"}:
            raise NodeError("node-error", f"The node left by `{unknown.pop()}`, which is none of its ports.")
        return replace(outcome, writes=await self._checked_writes(outcome.writes))

    async def _checked_writes(self, writes: Sequence[Write]) -> list[Write]:
        fields = self.scope.plan.fields
        return await self.scope.compute_writes(
            lambda _: [checked_write(fields, w) for w in writes], writes, {}
        )
