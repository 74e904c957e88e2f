"""What goes and what stays whole, on both databases."""

import random
import sqlite3
import threading
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from sqlmodel import select

from graphwright.accounts.person import OWNER, Person
from graphwright.debugging.changes import Changes
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import History
from graphwright.erasure import selection
from graphwright.erasure.eraser import Eraser
from graphwright.files.backends import Bucket
from graphwright.files.references import note_upload
from graphwright.files.store import FileStore
from graphwright.runs import events
from graphwright.runs.starting import Origin, RunRequest
from graphwright.runs.tables import CacheRow
from graphwright.runs.views import require_run
from graphwright.storage import scrubbing
from graphwright.storage.columns import now
from graphwright.storage.database import DATABASE_FILE
from graphwright.worker.file_removal import UNUSED_FILES_KEPT, remove_unused_files
from graphwright.workflows.tables import WorkflowRow
from tests.support.documents import workflow
from tests.support.erasing import files_with, private, tables_with
from tests.support.parts import open_parts
from tests.support.server import eventually

STATE = {"question": "string", "doc": "file", "seen": "string", "notes": {"type": "list", "reducer": "add"}}
ECHO = workflow(
    "START -> look -> note",
    state={**STATE, "seen": {"type": "string", "reset": True}},
    nodes={"look": {"set": {"values": {"seen": "question"}}, "cache": {"ttl": 600}}},
    marks=["note"],
)


class Desk:
    """Runs stay queued until they are executed."""

    def __init__(self, folder, url=None):
        self.folder, self.parts = folder, open_parts(folder, url=url, dispatch=False)
        self.database, self.files = self.parts.database, self.parts.services.files

    def start(self, thread="t", **input):
        return self.parts.starter.start(RunRequest(self.workflow, input, thread=thread), Origin())[0]

    def execute(self, run):
        generation = self.database.fetch(require_run, run).generation
        self.parts.loop.run(self.parts.executor.execute(run, generation))
        return self.parts.runs.get(run)

    def run(self, thread="t", **input):
        return self.execute(self.start(thread, **input)).id

    def steps(self, run):
        return [e.seq for e in self.database.fetch(events.read, run, 0, 99) if e.type == "node.started"]

    def fork(self, run):
        forker = Forker(self.database, self.parts.documents, self.parts.starter, self.parts.sandbox)
        fork = forker.fork(run, self.steps(run)[-1], Changes(), by=Person(OWNER, OWNER, "admin"))
        return self.execute(fork).id

    def everything_of(self, run):
        history = History(self.database, self.parts.documents, self.parts.sandbox)
        states = [history.state(run, seq) for seq in [*self.steps(run), None]]
        return self.parts.runs.get(run), states, self.database.fetch(events.read, run, 0, 99)

    def erase(self, run, whole_thread=False):
        selected = self.database.fetch(selection.by_run, run, whole_thread=whole_thread)
        return Eraser(self.database, self.parts.documents, self.files).erase(selected)

    def upload(self, text, name="a.txt"):
        with self.files.draft(name) as draft:
            draft.add([text.encode()])
            return self.files.add(draft, None, partial(note_upload, "somebody"))

    def places_of(self, text):
        return {*tables_with(self.database.engine, text), *files_with(self.folder, text)}


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def shared(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").database() if request.param == "postgres" else None
    desk = Desk(tmp_path_factory.mktemp("erasing"), url)
    yield desk
    desk.database.engine.dispose()


@pytest.fixture
def desk(shared):
    shared.workflow = shared.parts.workflows.create("default", ECHO).id
    return shared


on_sqlite = pytest.mark.parametrize("shared", ["sqlite"], indirect=True)


def test_a_turn_goes_with_what_the_next_one_replaced_and_the_others_stay_whole(desk):
    question, scan = private("question"), private("scan")
    first = desk.run(question="one", notes=["a"])
    second = desk.run(question=question, notes=["b"], doc=desk.upload(scan))
    third = desk.run(question="three", doc=desk.upload(private("other")))
    others = [first, third, fork := desk.fork(third)]
    before = list(map(desk.everything_of, others))
    assert {"run", "event", "checkpoint", "cache"} <= desk.places_of(question)

    erasure = desk.erase(second)
    assert (erasure.runs, erasure.later_runs, erasure.forks) == ([second], [third], [fork])
    assert desk.places_of(question) == set()
    assert list(map(desk.everything_of, others)) == before
    assert desk.execute(desk.start(question="four")).output["notes"] == ["a", "b"]


def test_a_file_that_the_next_turn_replaced_goes(desk):
    scan = private("scan")
    first = desk.run(doc=desk.upload(scan))
    desk.run(doc=desk.upload(private("other")))
    assert desk.erase(first).files_removed == 1
    assert desk.places_of(scan) == set()


@pytest.mark.parametrize("seed", range(3))
def test_runs_can_be_erased_in_any_order_and_the_last_takes_all_with_it(desk, seed):
    note = private("note")
    runs = [desk.run(question=note, notes=[note], doc=desk.upload(note))]
    desk.parts.runs.cancel(unstarted := desk.start())
    runs += [unstarted, desk.run(question="two"), desk.run(), fork := desk.fork(runs[0]), desk.fork(fork)]
    before = {run: desk.everything_of(run) for run in runs}
    random.Random(seed).shuffle(runs)
    while runs:
        desk.erase(runs.pop())
        assert [desk.everything_of(run) for run in runs] == [before[run] for run in runs]
    assert desk.places_of(note) == set()


def test_a_run_that_has_yet_to_load_its_start_goes_on(desk):
    first, second = desk.run(question="one", notes=["a"]), desk.start()
    assert desk.erase(first).later_runs == [second]
    assert desk.execute(second).output["notes"] == ["a"]


def test_after_the_last_turn_is_erased_the_thread_goes_on_from_the_one_before(desk):
    desk.run(notes=["a"])
    desk.erase(desk.run(notes=["b"]))
    assert desk.execute(desk.start(notes=["c"])).output["notes"] == ["a", "c"]


def test_a_cache_entry_that_it_only_used_goes_and_others_stay(desk):
    question, other = private("question"), private("other")
    desk.run("a", question=question), desk.run("b", question=other)
    desk.erase(desk.run("c", question=question))
    with desk.database.read() as session:
        cached = repr(session.exec(select(CacheRow.value)).all())
    assert (question in cached, other in cached) == (False, True)


def test_a_file_stays_for_another_run_and_for_a_newer_upload(desk):
    text = private("scan")
    first, second = (desk.run(thread, doc=desk.upload(text)) for thread in "ab")
    assert desk.erase(second).files_kept == 1
    file = desk.upload(text)
    assert desk.erase(first).files_kept == 1
    assert desk.erase(desk.run("c", doc=file)).files_removed == 1


def test_a_name_goes_although_the_bytes_stay_for_another_run(desk):
    text, name = private("scan"), private("name")
    desk.run("a", doc=desk.upload(text))
    assert desk.erase(desk.run("b", doc=desk.upload(text, name))).files_kept == 1
    assert desk.places_of(name) == set()


def test_a_run_that_took_its_result_from_the_cache_is_named(desk):
    maker, taker, _ = (desk.run(thread, question=q) for thread, q in zip("abc", "xxy", strict=True))
    assert desk.erase(maker).cache_hits == [taker]


def test_copies_are_found_through_erased_runs(desk):
    first, second = desk.run(), desk.run()
    fork = desk.fork(second)
    next_turn = desk.run(desk.parts.runs.get(fork).thread)
    fork_of_fork = desk.fork(fork)
    desk.erase(fork), desk.erase(second)
    assert desk.erase(first).forks == [next_turn, fork_of_fork]


@on_sqlite
def test_after_a_burst_one_scrub_serves_the_erasures_that_it_put_off(desk, monkeypatch):
    monkeypatch.setattr(scrubbing, "_pace", pace := scrubbing._Pace())
    runs = [desk.run(thread, question=(question := private("question"))) for thread in "ab"]
    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "_BURST_SECONDS", 0)
        pace.spend(scrubbing.time.monotonic() - 60)
        assert [desk.erase(run).unfinished for run in runs] == [["database-file"]] * 2
        pace._rested_at = scrubbing.time.monotonic() + 0.1
        scrubbing.scrub(desk.database)
        eventually(lambda: not desk.database.fetch(lambda s: s.exec(select(scrubbing.ScrubRequestRow)).all()))
    assert desk.places_of(question) == set()


@on_sqlite
def test_a_scrub_does_not_fill_the_disk(desk, monkeypatch):
    run = desk.run(question=(question := private("question")))
    with monkeypatch.context() as patch:
        patch.setattr(scrubbing.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        assert desk.erase(run).unfinished == ["database-file"]
    assert scrubbing.scrub(desk.database)
    assert desk.places_of(question) == set()


@on_sqlite
def test_a_file_goes_from_s3_at_once(desk, s3, monkeypatch):
    for name, value in (environment := s3.environment()).items():
        monkeypatch.setenv(name, value)
    bucket = Bucket(environment["GRAPHWRIGHT_FILE_STORE"])
    monkeypatch.setattr(desk, "files", FileStore(desk.database, bucket, desk.folder / "scratch", 1000))
    run = desk.run(doc=(file := desk.upload(private("scan"))))
    assert s3.stored_ids(environment) == [file["id"]]
    desk.erase(run)
    assert s3.stored_ids(environment) == []


@on_sqlite
def test_a_store_that_fails_is_reported_and_the_next_round_removes_the_file(desk, monkeypatch):
    def refuse(*_):
        raise OSError("The store is down")

    run = desk.run(doc=desk.upload(scan := private("scan")))
    with monkeypatch.context() as patch:
        patch.setattr("graphwright.files.backends.Folder.delete", refuse)
        erasure = desk.erase(run)
    assert (erasure.unfinished, erasure.files_kept) == (["files"], 0)
    remove_unused_files(desk.files, now() - UNUSED_FILES_KEPT)
    assert desk.places_of(scan) == set()


@on_sqlite
def test_copies_in_free_pages_go_too(desk):
    run = desk.run(question=(question := private("question")))
    with closing(sqlite3.connect(desk.folder / DATABASE_FILE, isolation_level=None)) as older:
        older.executescript("PRAGMA secure_delete=OFF; CREATE TABLE old (text)")
        older.execute("INSERT INTO old VALUES (?)", [question * 20_000])
        older.execute("DROP TABLE old")
    assert desk.erase(run).unfinished == []
    assert desk.places_of(question) == set()


@on_sqlite
def test_a_long_reader_delays_the_scrub_and_the_answer_says_so(desk, monkeypatch):
    monkeypatch.setattr(scrubbing, "_WAIT_FOR_READERS_SECONDS", 0.01)
    run = desk.run(question=(question := private("question")))
    with desk.database.read() as session:
        require_run(session, run)
        assert desk.erase(run).unfinished == ["database-file"]
    assert scrubbing.scrub(desk.database)
    assert desk.places_of(question) == set()


@on_sqlite
def test_a_reader_that_goes_on_to_write_is_not_locked_out(desk):
    run, erasures = desk.run(question=(question := private("question"))), []
    with desk.database.read() as session:
        require_run(session, run)
        (erasing := threading.Thread(target=lambda: erasures.append(desk.erase(run)))).start()
        erasing.join(0.3)
        with desk.database.write() as transaction:
            transaction.add(WorkflowRow(workspace="default", document={}))
    erasing.join()
    assert erasures[0].unfinished == []
    assert desk.places_of(question) == set()
