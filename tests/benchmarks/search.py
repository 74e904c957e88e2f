"""Search over 50,000 chunks, by keywords and hybrid, the query's embedding aside."""

import random
import statistics
import string
import time
from itertools import accumulate
from unittest import mock

import numpy as np
from sqlalchemy import insert

from graphwright.runs.knowledge import bases
from graphwright.runs.knowledge.documents import require_base
from graphwright.runs.knowledge.vectors import pack
from graphwright.storage import word_index
from graphwright.storage.knowledge_tables import READY, ChunkRow, EditionRow
from graphwright.storage.word_index import WordIndex
from graphwright_nodes.kit.terms import chunk_terms
from tests.benchmarks.figures import Figure, ms, p95, scratch
from tests.support.engine import open_engine

DOCUMENTS, CHUNKS_EACH, WORDS_EACH = 500, 100, 140
VOCABULARY, QUERIES, QUERY_WORDS = 50_000, 200, 8
EMBEDDINGS = {"connection": None, "model": "random"}

chance = random.Random(1)
noise = np.random.default_rng(1)


def language(letters, lengths, space):
    """Makes text whose words follow Zipf's law. None is on the list of filler words that a query drops."""
    words = ["".join(chance.choices(letters, k=chance.randint(*lengths))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    return lambda count: space.join(chance.choices(words, cum_weights=weights, k=count))


def fill(engine, name, write, dimensions):
    bases.create(engine, name, None)
    for number in range(DOCUMENTS):
        texts = [write(WORDS_EACH) for _ in range(CHUNKS_EACH)]
        with engine.database.write() as transaction:
            base = require_base(transaction, name)
            edition = EditionRow(
                base=base.id, name=f"{number}.txt", upload="", size=0, embeddings=EMBEDDINGS, stage=READY
            )
            transaction.add(edition)
            transaction.flush()
            rows = [
                {"edition": edition.number, "position": n, "text": text, "vector": pack(vector)}
                for n, (text, vector) in enumerate(
                    zip(texts, noise.normal(size=(CHUNKS_EACH, dimensions)), strict=True)
                )
            ]
            transaction.connection().execute(insert(ChunkRow), rows)
            WordIndex(transaction, base.id).add(edition.number, 0, [chunk_terms(text) for text in texts])


def search(engine, name, queries, dimensions=0):
    """The passages found, and each search's processor time, which other programs disturb little."""
    found, times = set(), []
    for query in queries:
        meaning = noise.normal(size=dimensions).tolist()
        started = time.process_time()
        passages = engine.knowledge.rank(name, query, 4, EMBEDDINGS, meaning)
        times.append(time.process_time() - started)
        found |= {(query, passage.text) for passage in passages}
    return found, times


def figures(engine, name, queries, dimensions):
    def figure(way, times, remark):
        detail = f"p95 {ms(p95(times))}; {remark}"
        return Figure(f"Searching {name}, {way}", statistics.median(times) * 1000, "ms", 50, None, detail)

    found, times = search(engine, name, queries)
    with mock.patch.object(word_index, "MOST_SCORED", 10**9):
        exact, slow = search(engine, name, queries)
    share = len(found & exact) / len(exact)
    yield figure("keywords", times, f"{share:.1%} agree with full scoring, at {ms(statistics.median(slow))}")
    _, times = search(engine, name, queries, dimensions)
    yield figure(f"hybrid, {dimensions:,} dimensions", times, f"the first {ms(times[0])}")


def measure():
    han = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
    for name, write, dimensions in (
        ("English", language(string.ascii_lowercase, (4, 8), " "), 384),
        ("Chinese", language(han, (1, 3), ""), 1536),
    ):
        with scratch() as folder:
            engine = open_engine(folder)
            fill(engine, name, write, dimensions)
            yield from figures(engine, name, [write(QUERY_WORDS) for _ in range(QUERIES)], dimensions)
