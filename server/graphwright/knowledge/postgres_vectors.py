"""Finds the nearest chunks in PostgreSQL, where it has pgvector.

`knowledge_vectors` is a copy of `knowledge_chunk.vector` in pgvector's type. Searches create and fill it, a
foreign key empties it, and it may be dropped at any time. It has no approximate index, which would miss
passages.

Each write is one statement that commits by itself, so a frozen process holds no lock. No statement is
prepared, because the type gets a new id when the extension is installed again.
"""

import logging
import struct
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, cast

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format
from psycopg.sql import SQL, Identifier
from sqlmodel import Session

from graphwright.knowledge.vectors import changed_length, pack, unpack
from graphwright.knowledge.word_index import ChunkKey
from graphwright.storage.database import Database
from graphwright.storage.postgres import dedicated_connection

# The longest vector that pgvector stores.
_MOST_DIMENSIONS = 16_000
_CHUNKS_PER_STATEMENT = 100

_Connection = psycopg.Connection[Any]
# How many chunks each edition has, by its number.
Sizes = Mapping[int, int]

_STATE = """
    SELECT (SELECT nspname FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
            WHERE extname = 'vector'),
        to_regclass('knowledge_vectors') IS NOT NULL,
        EXISTS (SELECT FROM pg_attribute
                WHERE attrelid = to_regclass('knowledge_vectors') AND attname = 'vector')
"""
_AVAILABLE = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
# The lock puts processes in turn. The option keeps a vector of up to 8 kB in its row, which is read faster.
_CREATE = SQL("""
    SET LOCAL lock_timeout = '200ms';
    LOCK knowledge_chunk IN SHARE ROW EXCLUSIVE MODE;
    CREATE TABLE IF NOT EXISTS knowledge_vectors (
        edition integer, position integer, vector {schema}.vector NOT NULL,
        PRIMARY KEY (edition, position),
        FOREIGN KEY (edition, position) REFERENCES knowledge_chunk (edition, position) ON DELETE CASCADE
    ) WITH (toast_tuple_target = 8160)
""")
_DROP = "LOCK knowledge_chunk, knowledge_vectors NOWAIT; DROP TABLE knowledge_vectors"
_COUNT = "SELECT edition, count(*) FROM knowledge_vectors WHERE edition = ANY(%s::integer[]) GROUP BY edition"
_READ = """
    SELECT position, vector FROM knowledge_chunk
    WHERE edition = %s AND position >= %s AND position < %s AND vector IS NOT NULL
"""
# A locked chunk is being deleted. Processes insert in the same order, so they can't deadlock.
_INSERT = SQL("""
    INSERT INTO knowledge_vectors
    SELECT edition, position, given.vector
    FROM (VALUES {rows}) given (position, vector) JOIN knowledge_chunk chunk USING (position)
    WHERE edition = %s ORDER BY position FOR KEY SHARE OF chunk SKIP LOCKED
    ON CONFLICT DO NOTHING
""")
_NEAREST = SQL("""
    SELECT edition, position FROM knowledge_vectors WHERE edition = ANY(%s::integer[])
    ORDER BY greatest({cosines}) DESC, edition, position LIMIT %s
""")

log = logging.getLogger(__name__)


class _State(NamedTuple):
    schema: str | None
    has_table: bool
    # DROP EXTENSION ... CASCADE takes the column and leaves the table.
    has_column: bool


class Shortlist(NamedTuple):
    """The nearest `chunks` among the `editions` that PostgreSQL could search."""

    editions: set[int]
    chunks: list[ChunkKey]


class _Packed(bytes):
    """A vector as `pack` gives it."""


class _VectorDumper(Dumper):
    """pgvector's binary form: the length, two unused bytes, and big-endian floats."""

    format = Format.BINARY

    def dump(self, obj: _Packed) -> bytes:
        values = unpack([obj])
        return struct.pack(">HH", values.size, 0) + values.astype(">f4").tobytes()


class PostgresVectors:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tried_to_install = False
        self._reported: set[str | None] = set()
        # A map's items search in parallel, and must not each copy the vectors.
        self._copying = threading.Lock()

    def prepare(self, editions: Sizes, dimensions: int) -> None:
        """Copies what is missing of these ready editions. Call it before the search takes its snapshot."""
        with self._or_in_memory():
            if dimensions <= _MOST_DIMENSIONS and self._has_work(editions):
                with self._copying, dedicated_connection(self._database.engine) as connection:
                    if schema := self._set_up(connection):
                        for edition in sorted(editions.keys() - _copied(connection, editions)):
                            _copy(connection, schema, edition, editions[edition])

    def shortlist(
        self, session: Session, editions: Sizes, queries: Sequence[Sequence[float]], limit: int
    ) -> Shortlist:
        connection = _driver(session)
        # A savepoint, so that the search can go on after an error.
        with self._or_in_memory(), connection.transaction():
            state = _state(connection)
            if state.schema and state.has_column and (copied := _copied(connection, editions)):
                return Shortlist(copied, _nearest(connection, state.schema, copied, queries, limit))
        return Shortlist(set(), [])

    def _has_work(self, editions: Sizes) -> bool:
        with self._database.read() as session:
            state = _state(connection := _driver(session))
            if state.has_column:
                return len(_copied(connection, editions)) < len(editions)
            return bool(state.schema) or state.has_table or not self._tried_to_install

    def _set_up(self, connection: _Connection) -> str | None:
        """The extension's schema, once our table is there."""
        if not self._tried_to_install:
            self._tried_to_install = True
            _install_if_allowed(connection)
        state = _state(connection)
        if state.has_table and not state.has_column:
            connection.execute(_DROP)
        if state.schema and not state.has_column:
            connection.execute(_CREATE.format(schema=Identifier(state.schema)))
        return state.schema

    @contextmanager
    def _or_in_memory(self) -> Iterator[None]:
        """What PostgreSQL can't search is searched in this process, with the same result."""
        try:
            yield
        except psycopg.Error as error:
            if error.sqlstate not in self._reported:
                self._reported.add(error.sqlstate)
                log.warning("pgvector couldn't be used, so vectors are searched in memory: %s", error)


def _driver(session: Session) -> _Connection:
    return cast(_Connection, session.connection().connection.driver_connection)


def _execute(connection: _Connection, statement: Any, values: Sequence[object]) -> list[Any]:
    with connection.cursor(binary=True) as cursor:
        cursor.adapters.register_dumper(_Packed, _VectorDumper)
        cursor.execute(statement, values, prepare=False)
        return cursor.fetchall() if cursor.description else []


def _in_schema(template: str, schema: str, times: int) -> Any:
    # In a statement with parameters, psycopg reads a % even within a quoted name.
    return SQL(", ").join([SQL(template).format(Identifier(schema.replace("%", "%%")))] * times)


def _state(connection: _Connection) -> _State:
    return _State(*_execute(connection, _STATE, [])[0])


def _install_if_allowed(connection: _Connection) -> None:
    if _execute(connection, _AVAILABLE, []):
        # A violation means that another process has just installed it.
        with suppress(psycopg.errors.InsufficientPrivilege, psycopg.errors.UniqueViolation):
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")


def _copied(connection: _Connection, editions: Sizes) -> set[int]:
    counts = _execute(connection, _COUNT, [list(editions)])
    return {edition for edition, count in counts if count == editions[edition]}


def _copy(connection: _Connection, schema: str, edition: int, chunks: int) -> None:
    for start in range(0, chunks, _CHUNKS_PER_STATEMENT):
        if rows := _execute(connection, _READ, [edition, start, start + _CHUNKS_PER_STATEMENT]):
            statement = _INSERT.format(rows=_in_schema("(%s::integer, %s::{}.vector)", schema, len(rows)))
            values = [value for position, vector in rows for value in (position, _Packed(vector))]
            _execute(connection, statement, [*values, edition])


def _nearest(
    connection: _Connection, schema: str, editions: set[int], queries: Sequence[Sequence[float]], limit: int
) -> list[ChunkKey]:
    # These are unit vectors, so the inner product is the cosine.
    cosines = _in_schema("{0}.inner_product(vector, %s::{0}.vector)", schema, len(queries))
    values = [list(editions), *(_Packed(pack(query)) for query in queries), limit]
    try:
        return _execute(connection, _NEAREST.format(cosines=cosines), values)
    except psycopg.DataError as error:
        if "different vector dimensions" in str(error):
            raise changed_length() from None
        raise
