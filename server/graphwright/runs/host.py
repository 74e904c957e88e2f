"""The `Host` of one pass over a stored run."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from datetime import timedelta
from functools import partial

from graphwright.runs import checkpoints, sources, status
from graphwright.runs.journal import Journal
from graphwright.runs.memory import load_memos, load_pauses
from graphwright.runs.node_services import NodeServices, read_in_thread
from graphwright.runs.past import load_past
from graphwright.runs.pauses import open_pause
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.tables import CacheRow, RunRow
from graphwright.runs.views import open_pauses
from graphwright.runtime.citations import Citations
from graphwright.runtime.host import Call, Edit, HostError, Pause, Resolution
from graphwright.runtime.keys import TOP, visit_of_pause, without_indexes
from graphwright.runtime.past import Past
from graphwright.storage.batches import BatchWriter
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.core.budget import Usage, add_usage
from graphwright_nodes.kit import Json


class Draining(HostError):
    """The process is stopping, and the run is between two steps."""


def _edits_in(pauses: Mapping[str, Resolution | None]) -> list[Edit]:
    edited = {
        key: end.answer for key, end in pauses.items() if end and end.answer and end.answer.get("values")
    }
    in_order = sorted(edited, key=lambda key: edited[key]["at"])
    return [Edit(key, visit_of_pause(key), edited[key]["values"]) for key in in_order]


class RunHost:
    """Loads what the run remembers and waits for at the start, and answers from memory after that."""

    def __init__(
        self,
        transaction: Transaction,
        run: RunRow,
        database: Database,
        documents: PinnedDocuments,
        writer: BatchWriter,
        services: NodeServices,
        is_draining: Callable[[], bool],
    ) -> None:
        assert run.lease
        self._database, self._is_draining = database, is_draining
        self.services, self._cache_stamp = services.by_protocol(), services.cache_stamp
        self.run_id, self.thread, self.workflow = run.id, run.thread, run.workflow
        self.usage: Usage = run.usage or {}
        self._breakpoints, self.is_stepping = set(run.pause_before), run.stepping
        self._stored_scopes = set(checkpoints.scopes(transaction, run.id))
        self._heads: dict[str, checkpoints.Checkpoint] = {}
        self._follows, self.generation = run.follows, run.generation
        self._between_steps = True
        self._load_past = lambda: load_past(database, run.id, documents.get(run.document).plan)
        self._past: Past | None = None
        self._loading_past = asyncio.Lock()
        self._citations: Citations | None = None
        self._loading_citations = asyncio.Lock()
        self._memos, self._pauses = load_memos(transaction, run.id), load_pauses(transaction, run.id)
        # The pauses that this pass has come to.
        self.reached: set[str] = set()
        self.edits: Sequence[Edit] = _edits_in(self._pauses)
        self.journal = Journal(writer, run.id, run.lease, set(self._memos))

    def emit(self, type: str, node: str, data: dict[str, Json]) -> None:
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
        earlier = self._heads[TOP] = await read_in_thread(self._load, TOP, self._follows)
        return dict(earlier.data["values"])

    async def load_frame(self, scope: str) -> dict[str, Json] | None:
        if scope not in self._stored_scopes:
            return None
        await self.flush()
        head = self._heads[scope] = await read_in_thread(self._load, scope)
        return head.data

    def _load(self, scope: str, id: str | None = None) -> checkpoints.Checkpoint:
        with self._database.read() as session:
            found = checkpoints.load(session, id or checkpoints.latest_id(session, self.run_id, scope))
        assert found
        return found

    async def save_frame(self, scope: str, frame: dict[str, Json], like: str | None) -> None:
        base = self._heads.get(scope) or (None if like is None else self._heads.get(like))
        self._heads[scope], row = checkpoints.encode(self.run_id, scope, frame, base)
        self._stored_scopes.add(scope)
        self.journal.checkpoint(row)
        self._between_steps = scope == TOP
        await self.journal.keep_up()

    def release(self, scope: str) -> None:
        self._heads.pop(scope, None)

    def recall(self, step: str, key: str) -> Json:
        # Every visit begins by asking this.
        if self._between_steps and self._is_draining():
            raise Draining
        self._between_steps = False
        return self._memos.get(step, {}).get(key)

    def memos(self, step: str) -> Mapping[str, Json]:
        return self._memos.get(step, {})

    def remember(self, step: str, key: str, value: Json) -> None:
        self._memos.setdefault(step, {})[key] = value
        self.journal.memo(step, key, value)

    def forget(self, step: str) -> None:
        self._memos.pop(step, None)
        self.journal.forget(step)

    def pause(self, pause: Pause) -> Resolution | None:
        self.reached.add(pause.key)
        if pause.key not in self._pauses:
            self._pauses[pause.key] = None
            self.journal.act(partial(open_pause, pause=pause))
        return self._pauses[pause.key]

    def end_of(self, pause: str) -> Resolution | None:
        return self._pauses.get(pause)

    def is_open(self, pause: str) -> bool:
        self.reached.add(pause)
        return pause in self._pauses and self._pauses[pause] is None

    def close_pauses(self, prefix: str) -> None:
        def close(transaction: Transaction, run: RunRow) -> None:
            inside = [pause for pause in open_pauses(transaction, run.id) if pause.key.startswith(prefix)]
            status.close_pauses(transaction, run, inside, "closed")

        if any(key.startswith(prefix) and end is None for key, end in self._pauses.items()):
            self.journal.act(close)

    def breaks_at(self, path: str) -> bool:
        return bool(self._breakpoints and {path, without_indexes(path)} & self._breakpoints)

    async def cache_stamp(self, connections: Sequence[str], bases: Sequence[str]) -> str:
        return await read_in_thread(partial(self._cache_stamp, connections, bases))

    async def cached(self, key: str) -> Json:
        def look() -> Json:
            with self._database.read() as session:
                row = session.get(CacheRow, key)
            return row.value if row and row.expires_at > now() else None

        await self.flush()
        return await read_in_thread(look)

    def cache(self, key: str, value: Json, seconds: float) -> None:
        def store(transaction: Transaction, run: RunRow) -> None:
            lock(transaction, "cache", key)
            transaction.merge(CacheRow(key=key, value=value, expires_at=now() + timedelta(seconds=seconds)))

        self.journal.act(store)
