"""The store of a workflow's LangGraph programs."""

from collections.abc import Sequence
from functools import partial

from sqlmodel import Session, col, func, select

from graphwright.hashing import digest
from graphwright.runs.journal import Journal
from graphwright.runs.node_services import read_in_thread
from graphwright.runs.tables import RunRow, StoreItemRow
from graphwright.storage.database import Database, Transaction
from graphwright.storage.locks import lock
from graphwright_nodes.core.values import require_json, require_small
from graphwright_nodes.kit import Json, NodeError

MAX_SEARCHED = 10_000
MAX_LABELS = 50


def _hashed(namespace: Sequence[str]) -> str:
    return "".join(f"{digest(label, 24)}." for label in namespace)


def _rows(session: Session, workflow: str, namespace: Sequence[str], key: str | None) -> list[StoreItemRow]:
    place, query = _hashed(namespace), select(StoreItemRow).filter_by(workflow=workflow)
    if key is None:
        query = query.where(func.substr(StoreItemRow.namespace, 1, len(place)) == place)
    else:
        query = query.filter_by(namespace=place, key=digest(key))
    return list(session.exec(query.order_by(col(StoreItemRow.number)).limit(MAX_SEARCHED + 1)))


async def _find(database: Database, workflow: str, namespace: Sequence[str], key: str | None) -> list[Json]:
    rows = await read_in_thread(partial(database.fetch, _rows, workflow, namespace, key))
    if len(rows) > MAX_SEARCHED:
        message = f"A search of the store covers at most {MAX_SEARCHED:,} items. Give it a longer namespace."
        raise NodeError("too-large", message)
    return [row.body for row in rows]


def _checked_item(namespace: Sequence[str], key: str, body: dict[str, Json] | None) -> Json:
    if len(namespace) > MAX_LABELS:
        raise NodeError("too-large", f"A namespace of the store has at most {MAX_LABELS} labels.")
    item = body and {**body, "namespace": list(namespace), "key": key, "created": body["at"]}
    try:
        require_json(item)
        require_small(item)
    except ValueError as error:
        raise NodeError("bad-write", f"The store can't take the item `{key:.80}`: {error}") from None
    return item


class RunStore:
    """It writes through the run's journal, so a worker that has lost the run stores nothing."""

    def __init__(self, database: Database, workflow: str, journal: Journal) -> None:
        self._database, self._workflow, self._journal = database, workflow, journal

    async def find(self, namespace: Sequence[str], key: str | None) -> list[Json]:
        return await _find(self._database, self._workflow, namespace, key)

    async def put(self, namespace: Sequence[str], key: str, body: dict[str, Json] | None) -> None:
        item, labels, hashed_key = _checked_item(namespace, key, body), _hashed(namespace), digest(key)

        def store(transaction: Transaction, run: RunRow) -> None:
            lock(transaction, "store item", self._workflow, labels, hashed_key)
            row = next(iter(_rows(transaction, self._workflow, namespace, key)), None)
            if row and item:
                row.body = {**item, "created": row.body["created"]}
            elif row:
                transaction.delete(row)
            elif item:
                transaction.add(
                    StoreItemRow(workflow=self._workflow, namespace=labels, key=hashed_key, body=item)
                )

        self._journal.act(store)
        await self._journal.flush()


class TrialStore:
    """It reads the real items, and keeps its changes to itself."""

    def __init__(self, database: Database, workflow: str) -> None:
        self._database, self._workflow = database, workflow
        self._changes: dict[tuple[str, str], Json] = {}

    async def find(self, namespace: Sequence[str], key: str | None) -> list[Json]:
        stored = await _find(self._database, self._workflow, namespace, key)
        items = {(_hashed(item["namespace"]), item["key"]): item for item in stored} | self._changes
        if key is not None:
            return list(filter(None, [items.get((_hashed(namespace), key))]))
        return [item for (place, _), item in items.items() if item and place.startswith(_hashed(namespace))]

    async def put(self, namespace: Sequence[str], key: str, body: dict[str, Json] | None) -> None:
        self._changes[_hashed(namespace), key] = _checked_item(namespace, key, body)
