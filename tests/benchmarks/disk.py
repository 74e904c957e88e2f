"""The disk that a long chat takes. A turn is 1 KB from the user and 1 KB from the model."""

import sqlite3
from contextlib import closing
from itertools import islice

from tests.benchmarks import by_hand, drawn
from tests.benchmarks.figures import Figure, scratch, serving
from tests.benchmarks.scripted_model import prose, scripted_model

TURNS = 150


def database_megabytes(folder):
    """With the write-ahead logs emptied, as they are when SQLite closes."""
    for file in folder.glob("*.sqlite"):
        with closing(sqlite3.connect(file, timeout=30)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return sum(file.stat().st_size for file in folder.glob("*.sqlite")) / 1e6


def _drawn(connection, turns):
    """What the data folder grows by."""
    with serving() as server:
        server.ok("PUT", "/api/connections/default", connection)
        saved, empty = server.create(drawn.chat()), database_megabytes(server.data)
        for text in islice(prose("user"), turns):
            last = drawn.run(server, saved, thread="chat", input={"messages": [text]})
        assert len(server.ok("GET", f"/api/runs/{last['id']}/state")["messages"]) == 2 * turns
        return database_megabytes(server.data) - empty


def measure():
    with scripted_model() as connection, scratch() as folder:
        by_hand.chat(folder / "by-hand.sqlite", connection, islice(prose("user"), TURNS))
        ours, theirs = _drawn(connection, TURNS), database_megabytes(folder)
        detail = f"{ours:.1f} MB against {theirs:.0f} MB"
        yield Figure(f"Disk for a chat of {TURNS} turns", ours / theirs, "× the baseline", detail)
        longer = _drawn(connection, 10 * TURNS)
        yield Figure("Disk for ten times the turns", longer / ours, "× that", f"{longer:.1f} MB")
