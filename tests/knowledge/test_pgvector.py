"""Search in a real PostgreSQL with pgvector gives what search in memory gives."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psycopg
import pytest
from sqlalchemy import insert
from sqlmodel import select

from graphwright.knowledge import vectors
from graphwright.knowledge.search import Search
from graphwright.knowledge.tables import READY, BaseName, BaseRow, ChunkRow, EditionRow
from graphwright.knowledge.word_index import WordIndex
from graphwright.storage.copying import copy_rows
from graphwright.storage.database import Database
from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.terms import chunk_terms
from tests.support.cluster import Cluster
from tests.support.knowledge import Base, connect_embeddings
from tests.support.postgres import NO_PGVECTOR, Postgres, pgvector_programs
from tests.support.server import eventually

MODEL = {"connection": None, "model": "random"}
WORDS = ["apple", "brick", "cloud", "drum", "eagle", "fern", "glove"]


@pytest.fixture(scope="module")
def cluster():
    if pgvector_programs() is None:
        pytest.skip(NO_PGVECTOR)
    with Postgres(installation=pgvector_programs()) as running:
        yield running


class Library:
    """A database whose role may not install the extension, with bases of random vectors."""

    def __init__(self, cluster):
        self.url = cluster.database()
        self.admin_url = cluster.as_superuser(self.url)
        self.sql = lambda statement: cluster.sql(statement, self.admin_url)
        self.database = Database(self.url)
        self.search = Search(self.database, None)
        self.dimensions = {}
        self._noise = np.random.default_rng(1)

    def add(self, name, dimensions, chunks=130, distinct=None):
        """Adds a document. With `distinct`, its chunks repeat that many vectors."""
        self.dimensions[name] = dimensions
        pool = self._noise.normal(size=(distinct or chunks, dimensions))
        texts = [f"{' '.join(self._noise.choice(WORDS, 3))} {n}" for n in range(chunks)]
        terms = [chunk_terms("", [], text) for text in texts]
        with self.database.write() as transaction:
            base = transaction.exec(select(BaseRow).where(BaseRow.name == name)).first()
            base = base or BaseRow(workspace="default", name=name)
            transaction.add(base)
            transaction.flush()
            edition = EditionRow(base=base.id, name="a.txt", upload="", size=0, embeddings=MODEL, stage=READY)
            edition.chunks, edition.terms = chunks, sum(map(len, terms))
            transaction.add(edition)
            transaction.flush()
            rows = [
                {"edition": edition.number, "position": n, "text": text, "vector": vectors.pack(vector)}
                for n, (text, vector) in enumerate(
                    zip(texts, np.resize(pool, (chunks, dimensions)), strict=True)
                )
            ]
            transaction.connection().execute(insert(ChunkRow), rows)
            WordIndex(transaction, base.id).add(edition.number, 0, terms)

    def results(self, search=None):
        """Of each base: with keywords that match and that don't, and with a query in several parts."""
        noise = np.random.default_rng(2)
        return [
            (search or self.search).rank(
                BaseName("default", name), query, limit, MODEL, noise.normal(size=(parts, size)).tolist()
            )
            for name, size in self.dimensions.items()
            for query, limit, parts in (("apple fern", 20, 1), ("zebra", 60, 1), ("drum", 5, 3))
        ]

    def copies(self):
        return self.sql("SELECT count(*) FROM knowledge_vectors")[0][0]


@pytest.fixture
def library(cluster):
    library = Library(cluster)
    library.add("Small", 8)
    yield library
    library.database.engine.dispose()


def matrices(search):
    return search._by_meaning._matrices


@pytest.mark.parametrize("schema", ["public", '"Odd 100% ""name"""'])
def test_installing_it_later_changes_no_result_and_frees_the_memory(library, schema, caplog):
    library.add("Small", 8, chunks=3)
    library.add("Wide", 3072)
    library.add("Ties", 384, chunks=400, distinct=3)
    in_memory = library.results()
    assert len(matrices(library.search)) == 3

    library.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}; GRANT USAGE ON SCHEMA {schema} TO graphwright")
    library.sql(f"CREATE EXTENSION vector SCHEMA {schema}")
    assert library.results() == in_memory
    assert (library.copies(), matrices(library.search), caplog.messages) == (663, {}, [])


def test_it_can_be_dropped_and_installed_again_under_a_running_process(library, caplog):
    library.sql("CREATE EXTENSION vector")
    # Often enough for psycopg to prepare statements.
    expected, *_ = [library.results() for _ in range(3)]

    library.sql("DROP EXTENSION vector CASCADE; CREATE EXTENSION vector")
    assert (library.results(), library.copies(), matrices(library.search)) == (expected, 130, {})

    library.sql("DELETE FROM knowledge_vectors WHERE position % 2 = 0")
    assert (library.results(), library.copies()) == (expected, 130)

    library.sql("DROP EXTENSION vector CASCADE")
    assert library.results() == expected
    assert library.sql("SELECT to_regclass('knowledge_vectors')") == [(None,)]
    assert caplog.messages == []


def test_an_extension_that_the_role_may_not_use_is_reported_once(library, caplog):
    expected = library.results()
    library.sql("CREATE SCHEMA private; CREATE EXTENSION vector SCHEMA private")
    assert library.results() == expected
    [warning] = caplog.messages
    assert "permission denied for schema private" in warning

    library.sql("GRANT USAGE ON SCHEMA private TO graphwright")
    assert (library.results(), matrices(library.search)) == (expected, {})
    library.sql("REVOKE USAGE ON SCHEMA private FROM graphwright")
    assert library.results() == expected


def test_vectors_too_long_for_it_stay_in_memory(library, caplog):
    library.add("Huge", 16_001, chunks=2)
    expected = library.results()
    library.sql("CREATE EXTENSION vector")
    assert library.results() == expected
    assert (library.copies(), len(matrices(library.search)), caplog.messages) == (130, 1, [])


def test_a_query_of_another_length_is_refused(library):
    library.sql("CREATE EXTENSION vector")
    with pytest.raises(NodeError, match="changed in length"):
        library.search.rank(BaseName("default", "Small"), "apple", 4, MODEL, [[1, 2, 3]])
    assert matrices(library.search) == {}


def test_several_at_once_install_it_and_copy_while_a_write_is_open(library):
    library.add("Small", 8, chunks=500)
    expected = library.results()
    databases = [Database(library.admin_url) for _ in range(4)]
    together = threading.Barrier(len(databases))

    def search_in(database):
        together.wait()
        return library.results(Search(database, None))

    with library.database.write(), ThreadPoolExecutor(len(databases)) as pool:
        assert list(pool.map(search_in, databases)) == [expected] * len(databases)
    assert library.copies() == 630


def test_a_chunk_that_is_being_deleted_neither_holds_up_a_search_nor_is_left_out(library):
    library.sql("CREATE EXTENSION vector")
    library.results()
    library.add("Small", 8)
    with psycopg.connect(library.url) as deleting:
        deleting.execute("DELETE FROM knowledge_chunk WHERE edition = 2 AND position > 60")
        partly_in_memory = library.results()
        assert [matrix.editions for matrix in matrices(library.search).values()] == [[2]]
        deleting.rollback()
    assert (library.results(), matrices(library.search)) == (partly_in_memory, {})


def test_a_backup_leaves_the_copy_out_and_a_restore_empties_it(library, tmp_path):
    library.sql("CREATE EXTENSION vector")
    expected = library.results()
    backup = Database(tmp_path / "backup.sqlite")
    for source, target in ((library.database, backup), (backup, library.database)):
        with source.read() as session, target.write() as transaction:
            copy_rows(session.connection(), transaction.connection())
    assert library.copies() == 0
    assert (library.results(), library.copies()) == (expected, 130)


def test_replaced_and_deleted_documents_leave_nothing_behind(cluster, service, tmp_path):
    url = cluster.database()
    cluster.sql("CREATE EXTENSION vector", cluster.as_superuser(url))

    def copied():
        return cluster.sql("SELECT edition FROM knowledge_vectors ORDER BY edition", url)

    with Cluster(tmp_path, url) as processes:
        server = processes.server(works=True)
        base = Base(server, embeddings=connect_embeddings(server, service))
        refunds = base.add("refunds.txt", "We reimburse you in a week.")
        base.add("shipping.txt", "A parcel takes two days.")
        assert base.sources("money") == ["refunds.txt", "shipping.txt"]
        assert copied() == [(1,), (2,)]

        base.add("warranty.txt", "The warranty lasts a year.", replacing=refunds)
        assert base.sources("broken") == ["warranty.txt", "shipping.txt"]
        eventually(lambda: copied() == [(2,), (3,)])

        server.ok("DELETE", base.path)
        eventually(lambda: copied() == [])
