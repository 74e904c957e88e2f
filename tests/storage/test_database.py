"""What all code counts on, whichever database it is. Two `Database` objects stand for two processes."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event
from sqlalchemy.exc import DBAPIError
from sqlmodel import select

from graphwright.storage import postgres as dialect
from graphwright.storage.batches import BatchWriter
from graphwright.storage.changes import EVERYTHING
from graphwright.storage.database import Database, UnusableDatabase
from graphwright.workflows.store import lock_workflow
from graphwright.workflows.tables import WorkflowRow


@pytest.fixture(params=["sqlite", "postgres"])
def pair(request, tmp_path):
    place = tmp_path / "db.sqlite" if request.param == "sqlite" else request.getfixturevalue("database_url")
    both = Database(place), Database(place)
    with both[0].write() as transaction:
        transaction.add(WorkflowRow(id="w", workspace="default", document={"text": "a\0b"}))
    yield both
    for database in both:
        database.engine.dispose()


on_postgres = pytest.mark.parametrize("pair", ["postgres"], indirect=True)


def bump(database):
    with database.write() as transaction:
        lock_workflow(transaction, "w").revision += 1
        transaction.changed.add("w")


def revision(session):
    return session.exec(select(WorkflowRow.revision)).one()


def test_writes_that_lock_one_row_take_turns(pair):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: bump(pair[n % 2]), range(40)))
    with pair[0].read() as session:
        assert revision(session) == 41


def test_a_read_sees_one_moment(pair):
    with pair[0].read() as session:
        assert revision(session) == 1
        bump(pair[1])
        assert revision(session) == 1


def test_odd_values_are_kept_or_match_nothing(pair):
    with pair[0].read() as session:
        assert session.get(WorkflowRow, "w").document == {"text": "a\0b"}
        assert session.get(WorkflowRow, "w\0") is None
        assert session.exec(select(WorkflowRow).where(WorkflowRow.revision > 2**62)).all() == []


def test_many_nested_reads_get_through(pair):
    def read_twice(_):
        with pair[0].read() as outer, pair[0].read() as inner:
            return revision(outer) + revision(inner)

    with ThreadPoolExecutor(120) as threads:
        assert sum(threads.map(read_twice, range(120))) == 240


@on_postgres
def test_a_stalled_write_gives_way_and_stores_nothing(pair, monkeypatch):
    monkeypatch.setattr(dialect, "FROZEN_SECONDS", 0)
    with pytest.raises(DBAPIError), pair[0].write() as transaction:
        transaction.get(WorkflowRow, "w").revision = 100
        transaction.flush()
        other = threading.Thread(target=bump, args=(pair[1],))
        other.start()
        other.join()
    with pair[0].read() as session:
        assert revision(session) == 2


@on_postgres
def test_another_process_hears_of_commits(pair, postgres, database_url):
    heard = queue.SimpleQueue()
    pair[0].listeners.append(heard.put)
    pair[0].listen_to_other_processes()
    assert heard.get(timeout=60) == {EVERYTHING}
    topics = {f"{n:075}" for n in range(200)}
    with pair[1].write() as transaction:
        transaction.changed |= topics
    assert set().union(*(heard.get(timeout=60) for _ in range(3))) == topics
    listening = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
    postgres.sql(f"SELECT pg_terminate_backend(pid) {listening}", database_url)
    assert heard.get(timeout=60) == {EVERYTHING}
    bump(pair[1])
    assert heard.get(timeout=60) == {"w"}


def test_a_server_that_is_not_there_is_named_without_its_password(tmp_path):
    with pytest.raises(UnusableDatabase, match="Can't connect to PostgreSQL") as refusal:
        Database(f"postgres://me:hunter2@/none?host={tmp_path}")
    assert "hunter2" not in str(refusal.value)


@on_postgres
@pytest.mark.parametrize(("moment", "tries"), [("write", 2), ("commit", 1)])
def test_a_batch_outlasts_a_lost_connection_unless_it_may_have_landed(pair, postgres, moment, tries):
    sessions = []

    def job(transaction):
        sessions.append(transaction.connection().exec_driver_sql("SELECT pg_backend_pid()").scalar())

        def cut(*_):
            postgres.sql(f"SELECT pg_terminate_backend({sessions[0]}, 60000)")

        if len(sessions) == 1 and moment == "commit":
            event.listen(transaction.connection(), "commit", cut)
        elif len(sessions) == 1:
            cut()
        transaction.get(WorkflowRow, "w").revision += 1

    failure = BatchWriter(pair[0]).submit(job).exception(60)
    assert (len(sessions), failure is None) == (tries, moment != "commit")


def test_sqlite_syncs_each_commit_past_the_drives_cache(tmp_path):
    with Database(tmp_path / "db.sqlite").read() as session:
        ask = session.connection().exec_driver_sql
        assert [ask(f"PRAGMA {name}").scalar() for name in ("synchronous", "fullfsync")] == [2, 1]
