"""The `Host` of one pass over a stored run."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from functools import partial

from cachetools import LRUCache

from graphwright.files.node_files import files_of_run
from graphwright.language.plan import GraphPlan
from graphwright.runs import assignees, cache, checkpoints, memory, sources, status
from graphwright.runs.freezes import Freezes
from graphwright.runs.journal import Journal
from graphwright.runs.node_services import NodeServices, read_in_thread
from graphwright.runs.past import load_past
from graphwright.runs.pauses import open_pause
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.program_store import RunStore
from graphwright.runs.stored_writes import with_changes
from graphwright.runs.tables import RunRow
from graphwright.runtime.citations import Citations
from graphwright.runtime.events import NodeFailed, NodeFinished, NodeKept
from graphwright.runtime.frame import Frame
from graphwright.runtime.host import Call, Edit, Pause, Resolution
from graphwright.runtime.keys import TOP, parent_scope, split_visit, visit_holding, without_indexes
from graphwright.runtime.past import Past
from graphwright.runtime.side_by_side import Wakes
from graphwright.storage.batches import BatchWriter
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.core.budget import Usage, add_usage
from graphwright_nodes.core.values import is_large
from graphwright_nodes.kit import Deciders, Files, Json, ProgramStore
from graphwright_nodes.kit.services import Services


class RunHost:
    """Answers from memory. `woken` has the keys of the pauses that have ended since the last pass."""

    def __init__(
        self,
        transaction: Transaction,
        run: RunRow,
        woken: Collection[str],
        database: Database,
        documents: PinnedDocuments,
        writer: BatchWriter,
        services: NodeServices,
        is_draining: Callable[[], bool],
        freezes: Freezes,
    ) -> None:
        assert run.lease
        self._database, self._is_draining, self._freezes = database, is_draining, freezes
        here = services.within(run.workspace)
        self._cache_stamp = here.cache_stamp
        self.run_id, self.thread, self.workflow = run.id, run.thread, run.workflow
        self.starter, self.has_accounts = run.starter, services.has_accounts
        self.usage: Usage = run.usage or {}
        self._breakpoints, self.is_stepping = set(run.pause_before), run.stepping
        self._plan: Callable[[], GraphPlan] = lambda: documents.get(run.document).plan
        self._heads: dict[str, checkpoints.Checkpoint] = {}
        # By scope and node: the first checkpoint of the first inner run of the node's latest visit.
        self._openings: LRUCache[tuple[str, str], checkpoints.Checkpoint] = LRUCache(8)
        self._storing_opening = asyncio.Lock()
        self._follows, self.generation = run.follows, run.generation
        self.has_breakpoints, self.wakes = bool(self._breakpoints or self.is_stepping), Wakes()
        self._load_past = lambda: load_past(database, run.id, self._plan())
        self._past: Past | None = None
        self._loading_past = asyncio.Lock()
        self._citations: Citations | None = None
        self._loading_citations = asyncio.Lock()
        self._memory = memory.Memory(transaction, run.id, woken)
        self._memos, self._pauses = self._memory.memos, self._memory.pauses
        self._reached: set[str] = set()
        self._has_items = False
        self.edits: Sequence[Edit] = self._memory.edits
        self.journal = Journal(writer, run.id, run.lease, self._memory.stored_steps)
        store = RunStore(database, run.workflow, self.journal)
        files = files_of_run(services.files, run.id)
        self.services: Services = {**here.by_protocol(run.workflow), Files: files, ProgramStore: store}

    @property
    def is_draining(self) -> bool:
        return self._is_draining()

    async def take_answers(self) -> None:
        """Gives the pauses that have ended meanwhile to the nodes that wait for them."""
        await self.flush()  # Those that we took before are marked as seen by now.
        ended = await read_in_thread(partial(self._database.fetch, memory.load_unseen, self.run_id))
        for pause in ended:
            self._memory.add_ended(pause)
        for pause in ended:
            self.wakes.wake(pause.key)
        if ended:
            self.journal.act(partial(memory.mark_seen, ended))

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None:
        if type == NodeFailed.type and self._freezes.has_just_ended():
            self.journal.give_up()  # Its time may have run out only because we stood still.
        if type in (NodeFinished.type, NodeKept.type):
            data = with_changes(data, self._heads[data["scope"]])
        self.journal.event(type, node, data)

    def replayed(self, call: Call) -> None: ...

    def record_call(self, call: Call, result: dict[str, Json] | None) -> None:
        # A copy, since the node may change its reply before this is stored.
        body = deepcopy(call.with_result(result))
        self.journal.call(
            {"run": self.run_id, "visit": call.visit, "generation": self.generation, "body": body}
        )

    def spend(self, usage: Usage) -> None:
        total = self.usage = add_usage(self.usage, usage)
        self.journal.act(lambda transaction, run: setattr(run, "usage", total))

    async def citations(self, state: Mapping[str, Json]) -> Citations:
        async with self._loading_citations:
            if self._citations is None:
                await self.flush()
                load = partial(self._database.fetch, sources.citations_of, self.run_id, state)
                self._citations = await read_in_thread(load)
        return self._citations

    async def past(self) -> Past:
        async with self._loading_past:
            if self._past is None:
                self._past = await read_in_thread(self._load_past)
        return self._past

    async def flush(self) -> None:
        await self.journal.flush()

    async def thread_values(self) -> dict[str, Json] | None:
        """The state that earlier runs left on the thread, which the first checkpoint is a change to."""
        if self._follows is None:
            return None
        earlier = await read_in_thread(partial(self._database.fetch, checkpoints.load, self._follows))
        assert earlier
        self._heads[TOP] = earlier
        return dict(earlier.data["values"])

    async def load_frame(self, scope: str) -> dict[str, Json] | None:
        if not self._memory.may_be_stored(scope):
            return None
        await self.flush()
        head, step = await read_in_thread(self._load, scope)
        if head is None:
            return None
        if step:
            self._memory.add_step(step)
        self._heads[scope] = head
        return head.data

    def _load(self, scope: str) -> tuple[checkpoints.Checkpoint | None, memory.StepMemory | None]:
        plan = None if self._memory.is_whole else self._plan()
        with self._database.read() as session:
            head = checkpoints.latest(session, self.run_id, scope)
            if head is None or plan is None:
                return head, None
            return head, memory.load_step(session, self.run_id, plan, scope, Frame(**head.data))

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        await self.journal.keep_up()
        if scope in self._heads or scope == TOP:
            await self._store(scope, frame, self._heads.get(scope))
        else:
            await self._store_opening(scope, frame, None if like is None else self._heads.get(like))

    async def _store_opening(
        self, scope: str, frame: dict[str, Json], around: checkpoints.Checkpoint | None
    ) -> None:
        """A map's items, and a node's visits in a loop, often start with much the same large values."""
        visit = visit_holding(scope)
        node = parent_scope(scope), split_visit(visit)[1]
        async with self._storing_opening:
            earlier = self._openings.get(node)
            await self._store(scope, frame, earlier or around)
            if earlier is None or visit_holding(earlier.scope) != visit:
                self._openings[node] = self._heads[scope]

    async def _store(self, scope: str, frame: dict[str, Json], base: checkpoints.Checkpoint | None) -> None:
        encode = partial(checkpoints.encode, self.run_id, scope, frame, base)
        # Only what has changed is compared and compressed.
        old = base.data["values"] if base else {}
        is_slow = is_large([value for name, value in frame["values"].items() if value is not old.get(name)])
        self._heads[scope], row = await asyncio.to_thread(encode) if is_slow else encode()
        self._memory.scopes.add(scope)
        self.journal.checkpoint(row)

    def release(self, scope: str) -> None:
        self._heads.pop(scope, None)

    def recall(self, step: str, key: str) -> Json:
        return self._memos.get(step, {}).get(key)

    def memos(self, step: str) -> Mapping[str, Json]:
        return self._memos.get(step, {})

    def remember(self, step: str, key: str, value: Json) -> None:
        self._memos.setdefault(step, {})[key] = value
        self.journal.memo(step, key, value)

    def forget(self, step: str) -> None:
        self._memos.pop(step, None)
        self.journal.forget(step)

    def woken_items(self, visit: str) -> Collection[int] | None:
        self._has_items = True
        return None if self._memory.is_whole else self._memory.woken_items.get(visit, ())

    async def load_items(self, step: str) -> None:
        if step in self._memory.lacking_results:
            load = partial(self._database.fetch, memory.load_results, self.run_id, step)
            self._memory.add_memos(step, await read_in_thread(load))
            self._memory.lacking_results.discard(step)

    def rest(self) -> None:
        """Call it when the pass has done all that it can, and the run waits."""
        # A resume's ledger and a breakpoint can concern any item.
        if self._has_items and not (self._memory.has_ledger or self.has_breakpoints):
            self.journal.memo(*memory.AT_REST, True)

    @property
    def left_pauses(self) -> set[str]:
        """The open pauses that the run no longer comes to."""
        return {key for key, end in self._pauses.items() if end is None} - self._reached

    async def find_assignees(self, named: list[str], deciders: Deciders) -> list[str]:
        return await read_in_thread(
            partial(self._database.fetch, assignees.find, self.run_id, named, deciders)
        )

    def pause(self, pause: Pause) -> Resolution | None:
        self._reached.add(pause.key)
        if pause.key not in self._pauses:
            self._pauses[pause.key] = None
            self.journal.act(partial(open_pause, pause=pause))
        return self._pauses[pause.key]

    def end_of(self, pause: str) -> Resolution | None:
        return self._pauses.get(pause)

    def is_open(self, pause: str) -> bool:
        self._reached.add(pause)
        return pause in self._pauses and self._pauses[pause] is None

    def close_pauses(self, prefix: str) -> None:
        def close(transaction: Transaction, run: RunRow) -> None:
            inside = memory.open_pauses_within(transaction, run.id, prefix)
            status.close_pauses(transaction, run, inside, "closed")

        is_any_open = any(end is None and key.startswith(prefix) for key, end in self._pauses.items())
        if is_any_open or not self._memory.is_whole:
            self.journal.act(close)

    async def waits_for_person(self, prefix: str) -> bool:
        await self.flush()
        return await read_in_thread(
            partial(self._database.fetch, memory.waits_for_person, self.run_id, prefix)
        )

    def breaks_at(self, path: str) -> bool:
        return bool(self._breakpoints and {path, without_indexes(path)} & self._breakpoints)

    async def cache_stamp(self, connections: Sequence[str], bases: Sequence[str]) -> str:
        return await read_in_thread(partial(self._cache_stamp, connections, bases))

    async def cached(self, key: str) -> Json:
        await self.flush()
        return await read_in_thread(partial(cache.take, self._database, self.run_id, key))

    def cache(self, key: str, value: Json, seconds: float) -> None:
        self.journal.act(partial(cache.store, key, value, seconds))
