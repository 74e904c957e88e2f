"""Search over 50,000 chunks, by keywords and hybrid, the query's embedding aside. Then pgvector."""

import multiprocessing
import random
import statistics
import string
import time
from itertools import accumulate
from unittest import mock

import numpy as np
import psutil
import psycopg
from sqlalchemy import insert

from graphwright.knowledge import word_index
from graphwright.knowledge.search import Search
from graphwright.knowledge.tables import READY, BaseName, BaseRow, ChunkRow, EditionRow
from graphwright.knowledge.vectors import pack
from graphwright.knowledge.word_index import WordIndex
from graphwright.storage.database import Database
from graphwright_nodes.support.terms import chunk_terms
from tests.benchmarks.figures import Figure, ms, p95, scratch
from tests.support import postgres
from tests.support.parts import open_parts

DOCUMENTS, CHUNKS_EACH, WORDS_EACH = 500, 100, 140
VOCABULARY, QUERIES, QUERY_WORDS = 50_000, 200, 8
PGVECTOR_DOCUMENTS, PGVECTOR_QUERIES = 200, 50
EMBEDDINGS = {"connection": None, "model": "random"}

chance = random.Random(1)
noise = np.random.default_rng(1)


def language(letters, lengths, space):
    """Makes text whose words follow Zipf's law. None is on the list of filler words that a query drops."""
    words = ["".join(chance.choices(letters, k=chance.randint(*lengths))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    return lambda count: space.join(chance.choices(words, cum_weights=weights, k=count))


def fill(database, name, write, dimensions, documents=DOCUMENTS):
    with database.write() as transaction:
        transaction.add(base := BaseRow(workspace="default", name=name))
        WordIndex(transaction, base.id).create()
    for number in range(documents):
        texts = [write(WORDS_EACH) for _ in range(CHUNKS_EACH)]
        terms = [chunk_terms("", [], text) for text in texts]
        with database.write() as transaction:
            edition = EditionRow(
                base=base.id, name=f"{number}.txt", upload="", size=0, embeddings=EMBEDDINGS, stage=READY
            )
            edition.chunks, edition.terms = len(terms), sum(map(len, terms))
            transaction.add(edition)
            transaction.flush()
            rows = [
                {"edition": edition.number, "position": n, "text": text, "vector": pack(vector)}
                for n, (text, vector) in enumerate(
                    zip(texts, noise.normal(size=(CHUNKS_EACH, dimensions)), strict=True)
                )
            ]
            transaction.connection().execute(insert(ChunkRow), rows)
            WordIndex(transaction, base.id).add(edition.number, 0, terms)


def search(parts, name, queries, dimensions=0):
    """The passages found, and each search's processor time, which other programs disturb little."""
    found, times = set(), []
    for query in queries:
        meaning = [noise.normal(size=dimensions).tolist()] if dimensions else []
        started = time.process_time()
        passages = parts.services.search.rank(BaseName("default", name), query, 4, EMBEDDINGS, meaning)
        times.append(time.process_time() - started)
        found |= {(query, passage.text) for passage in passages}
    return found, times


def figures(parts, name, queries, dimensions):
    def figure(way, times, remark):
        detail = f"p95 {ms(p95(times))}; {remark}"
        return Figure(f"Searching {name}, {way}", statistics.median(times) * 1000, "ms", detail)

    found, times = search(parts, name, queries)
    with mock.patch.object(word_index, "MOST_SCORED", 10**9):
        exact, slow = search(parts, name, queries)
    share = len(found & exact) / len(exact)
    yield figure("keywords", times, f"{share:.1%} agree with full scoring, at {ms(statistics.median(slow))}")
    _, times = search(parts, name, queries, dimensions)
    yield figure(f"hybrid, {dimensions:,} dimensions", times, f"the first {ms(times[0])}")


def search_by_meaning(url, dimensions):
    """In a new process: the passages, each search's time on the clock, and the megabytes that it grew by."""
    searcher, process = Search(Database(url), None), psutil.Process()
    searcher.rank(BaseName("default", "Vectors"), "absent", 4, EMBEDDINGS, [])
    before, found, times = process.memory_info().rss, [], []
    for meaning in np.random.default_rng(2).normal(size=(PGVECTOR_QUERIES, 1, dimensions)).tolist():
        started = time.perf_counter()
        found.append(searcher.rank(BaseName("default", "Vectors"), "absent", 4, EMBEDDINGS, meaning))
        times.append(time.perf_counter() - started)
        if len(times) == 1:
            # Autovacuum would do this within a minute or so.
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
    return found, times, (process.memory_info().rss - before) / 1e6


def pgvector_figures():
    if not postgres.pgvector_programs():
        print(f"Skipped: {postgres.NO_PGVECTOR}")
        return
    with (
        postgres.Postgres(installation=postgres.pgvector_programs()) as cluster,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh,
    ):
        for dimensions in 384, 1536:
            url = cluster.database()
            fill(Database(url), "Vectors", lambda _: "word", dimensions, PGVECTOR_DOCUMENTS)
            in_memory = fresh.apply(search_by_meaning, (url, dimensions))
            cluster.sql("CREATE EXTENSION vector", cluster.as_superuser(url))
            in_postgres = fresh.apply(search_by_meaning, (url, dimensions))
            assert in_postgres[0] == in_memory[0]
            [(disk,)] = cluster.sql("SELECT pg_total_relation_size('knowledge_vectors')", url)
            for way, (_, times, grown), more in (
                ("in memory", in_memory, ""),
                ("pgvector", in_postgres, f"; {disk / 1e6:.0f} MB more disk"),
            ):
                detail = (
                    f"p95 {ms(p95(times))}; the first {ms(times[0])}; the process grows {grown:.0f} MB{more}"
                )
                yield Figure(
                    f"{dimensions:,} dimensions, {way}", statistics.median(times) * 1000, "ms", detail
                )


def measure():
    han = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
    for name, write, dimensions in (
        ("English", language(string.ascii_lowercase, (4, 8), " "), 384),
        ("Chinese", language(han, (1, 3), ""), 1536),
    ):
        with scratch() as folder:
            parts = open_parts(folder)
            fill(parts.database, name, write, dimensions)
            yield from figures(parts, name, [write(QUERY_WORDS) for _ in range(QUERIES)], dimensions)
    yield from pgvector_figures()
