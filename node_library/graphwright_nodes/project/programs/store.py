"""The store that a program gets. Its items are in Graphwright's database."""

import asyncio
import datetime
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from graphwright_nodes.project.link import Link
from graphwright_nodes.project.programs.marking import marked, revived


class LinkedStore(BaseStore):
    """Filters and ranking are LangGraph's own, over the items of one namespace.

    `index` is that of the store which the program was compiled with. A search by meaning embeds the items.
    """

    def __init__(self, link: Link, index: Any = None) -> None:
        self._link, self._index = link, index

    def batch(self, ops: Iterable[Any]) -> list[Any]:
        return [self._apply(op) for op in ops]

    async def abatch(self, ops: Iterable[Any]) -> list[Any]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _apply(self, op: Any) -> Any:
        if isinstance(op, PutOp):
            now = datetime.datetime.now(datetime.UTC).isoformat()
            body = (
                None if op.value is None else {"value": marked(dict(op.value)), "index": op.index, "at": now}
            )
            return self._link.ask("put item", {"namespace": op.namespace, "key": op.key, "body": body})
        if isinstance(op, GetOp):
            rows = self._link.ask("find items", {"namespace": op.namespace, "key": op.key})
            return _item_of(rows[0]) if rows else None
        prefix = op.namespace_prefix if isinstance(op, SearchOp) else ()
        rows = self._link.ask("find items", {"namespace": prefix, "key": None})
        items = {(item.namespace, item.key): item for item in map(_item_of, rows)}
        memory = InMemoryStore(index=self._index if getattr(op, "query", None) else None)
        puts = zip(items.values(), rows, strict=True)
        memory.batch([PutOp(item.namespace, item.key, item.value, row["index"]) for item, row in puts])
        [found] = memory.batch([op])
        for hit in found if isinstance(op, SearchOp) else ():  # type: ignore[union-attr]
            _copy_times(items, hit)
        return found


def _item_of(row: Any) -> Item:
    created, updated = map(datetime.datetime.fromisoformat, (row["created"], row["at"]))
    value, namespace = revived(row["value"]), tuple(row["namespace"])
    return Item(value=value, key=row["key"], namespace=namespace, created_at=created, updated_at=updated)


def _copy_times(items: dict[Any, Item], hit: Any) -> None:
    stored = items[hit.namespace, hit.key]
    hit.created_at, hit.updated_at = stored.created_at, stored.updated_at
