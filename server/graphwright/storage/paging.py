"""Pages are limited in bytes as well as in items. A page ends with the item that passes its budget."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Integer, Select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Session

PAGE_BYTES = 2 * 2**20
# What a stream reads at once, and what may wait for a socket's client.
STREAM_BYTES = 256 * 2**10
# For a query that reads through a run's log. Without it, all rows are loaded before the first is used.
A_FEW_AT_A_TIME = {"yield_per": 16}
_PARAMETERS = 5000

Item = TypeVar("Item")


class stored_bytes(FunctionElement[int]):
    """The size of these text columns together."""

    type = Integer()
    inherit_cache = True


@compiles(stored_bytes)
def _sum_of_sizes(element: stored_bytes, compiler: SQLCompiler, **options: Any) -> str:
    size = "length(CAST({} AS BLOB))" if compiler.dialect.name == "sqlite" else "octet_length({})"
    columns = (compiler.process(column, **options) for column in element.clauses)
    return " + ".join(f"coalesce({size.format(column)}, 0)" for column in columns)


class Budget:
    def __init__(self, size: int = PAGE_BYTES) -> None:
        self.left = size

    def spend(self, value: Item) -> Item:
        self.left -= len(to_json(value))
        return value


def in_batches(values: Iterable[Item]) -> Iterator[list[Item]]:
    """For `IN`, since a statement takes a limited number of parameters."""
    rest = iter(values)
    while batch := list(islice(rest, _PARAMETERS)):
        yield batch


def count_fitting(sizes: Iterable[int], limit: int, budget: int) -> tuple[int, bool]:
    """How many rows of these sizes make a page, and whether another follows. It reads no further."""
    count = 0
    for size in sizes:
        if count == limit or budget <= 0:
            return count, True
        count, budget = count + 1, budget - size
    return count, False


def read_rows(
    session: Session, query: Select[*tuple[Any, ...]], size: ColumnElement[int], limit: int
) -> tuple[list[Any], bool]:
    """Loads only the rows of one page, and tells whether more follow. `query` must have a full order."""
    sizes = query.with_only_columns(size, maintain_column_froms=True).limit(limit + 1)
    with session.connection().execute(sizes) as result:
        count, has_more = count_fitting(result.scalars(), limit, PAGE_BYTES)
    return list(session.exec(query.limit(count))) if count else [], has_more  # type: ignore[call-overload]


def read_page(
    session: Session,
    query: Select[*tuple[Any, ...]],
    size: ColumnElement[int],
    limit: int,
    view: Callable[[Any, Budget], Item],
) -> tuple[list[Item], Any]:
    """For items that need more than their row. `view` spends the budget on what it loads.

    Returns the items, and the last one's row if more follow.
    """
    rows, has_more = read_rows(session, query, size, limit)
    budget, items = Budget(), list[Item]()
    for row in rows:
        if budget.left <= 0:
            break
        items.append(view(row, budget))
    return items, rows[len(items) - 1] if has_more or len(items) < len(rows) else None
