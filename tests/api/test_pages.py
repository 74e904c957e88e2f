"""Pages with large values get shorter. Their items stay whole, and little more than a page is loaded."""

from contextlib import contextmanager

import pytest
from sqlalchemy import event

from graphwright.accounts.person import OWNER, Person
from graphwright.api.watchers import Watchers
from graphwright.approvals import inbox
from graphwright.publishing.chats import live_chats
from graphwright.publishing.versions import Seen
from graphwright.runs import listing, sources
from graphwright.storage import columns
from graphwright.storage.paging import PAGE_BYTES, STREAM_BYTES
from tests.support import rude_clients as rude
from tests.support.documents import workflow
from tests.support.parts import open_parts, run_saved
from tests.support.server import Server, eventually

TEXT = "é" * 400_000  # 800 KB, in half as many characters.
ONE_ITEM = 2 * len(TEXT.encode()) + 9000
GATED = workflow(
    "START -> gate",
    state={"text": "string"},
    nodes={"gate": {"approval": {"message": "Go?", "show": ["text"]}}},
)
ECHO = workflow("START -> a", state={"text": "string"}, nodes={"a": {"set": {"values": {"text": "text"}}}})
ADMIN = Person(OWNER, OWNER, "admin")


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def any_server(request, tmp_path_factory):
    if request.param == "sqlite":
        yield request.getfixturevalue("server")
        return
    environment = {"GRAPHWRIGHT_DATABASE_URL": request.getfixturevalue("postgres").database()}
    with Server(tmp_path_factory.mktemp("pages"), environment=environment) as server:
        yield server


def pages_of(server, path):
    pages, cursor = [], ""
    while cursor is not None:
        response = server.request("GET", path + cursor)
        assert len(response.content) < PAGE_BYTES + ONE_ITEM
        pages.append((page := response.json())["items"])
        cursor = page["next"] and f"&cursor={page['next']}"
    assert all(pages)
    return pages


def items_of(server, path):
    pages = pages_of(server, path)
    assert len(pages) > 1
    return [item for page in pages for item in page]


def test_runs_come_whole_and_once_each(any_server):
    saved = any_server.create(ECHO)
    runs = [any_server.run(saved, {"text": text}) for text in [TEXT, "", TEXT, TEXT, "", TEXT]]
    path = f"/api/runs?workflow={saved['id']}"
    assert items_of(any_server, path) == runs[::-1]
    assert pages_of(any_server, f"{path}&brief=true") == [
        [{**run, "input": None, "output": None} for run in runs[::-1]]
    ]


def test_events_come_whole_and_once_each(any_server):
    run = any_server.run(rude.long_log(3))
    events = items_of(any_server, f"/api/runs/{run['id']}/events?limit=5000")
    assert [each["seq"] for each in events] == list(range(1, len(events) + 1))
    assert events[-1]["type"] == "run.succeeded"
    texts = [each["data"].get("writes", {}).get("text") for each in events]
    assert list(filter(None, texts)) == [str(n % 10) * 200_000 for n in range(15)]
    first = next(each for each in events if each["type"] == "node.started")
    assert any_server.ok("GET", f"/api/runs/{run['id']}/steps/{first['seq']}")["node"] == "say"
    assert any_server.ok("GET", f"/api/runs/{run['id']}/sources") == {"messages": {}}


def test_approvals_threads_and_workflows_come_whole_and_once_each(any_server):
    saved = [any_server.create({**GATED, "description": TEXT}) for _ in range(4)]
    runs = [any_server.run(saved[0], {"text": TEXT}, thread=f"{n}{TEXT}") for n in range(4)]
    ids = [run["id"] for run in runs]
    approvals = items_of(any_server, "/api/approvals?status=pending")
    assert [each for each in approvals if each["run"] in ids] == [run["approvals"][0] for run in runs]
    threads = items_of(any_server, f"/api/workflows/{saved[0]['id']}/threads?limit=9")
    assert [each["run"] for each in threads] == ids[::-1]
    assert items_of(any_server, "/api/workflows?limit=500")[:4] == saved[::-1]
    names = items_of(any_server, "/api/workflow-names?limit=500")
    assert names[:4] == [{"id": each["id"], "name": "Test"} for each in saved[::-1]]
    for run, each in zip(runs, saved, strict=True):
        any_server.act(run, "cancel")
        any_server.ok("DELETE", f"/api/workflows/{each['id']}")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return open_parts(tmp_path_factory.mktemp("own"))


@pytest.fixture
def loaded(monkeypatch):
    """The size of each JSON value that is read from the database."""
    sizes, parse = [], columns.from_json
    monkeypatch.setattr(columns, "from_json", lambda text: sizes.append(len(text.encode())) or parse(text))
    return sizes


def test_no_more_than_a_page_is_loaded(own, loaded):
    echo, gated = own.workflows.create("default", ECHO), own.workflows.create("default", GATED)
    for _ in range(8):
        run_saved(own, echo, {"text": TEXT}), run_saved(own, gated, {"text": TEXT})
        own.workflows.create("default", workflow(description=TEXT))
    long = run_saved(own, own.workflows.create("default", rude.long_log(6)))

    def runs(**filters):
        among = listing.of_workspace("default")
        return listing.runs(own.database, own.documents, among, listing.RunFilter(**filters), None, 500)

    def size_of(read):
        loaded.clear()
        read()
        return sum(loaded)

    for read in [
        runs,
        lambda: own.workflows.page("default", 0, 500),
        lambda: own.database.fetch(inbox.approvals, ADMIN, None, None, 500),
        lambda: own.database.fetch(listing.events_after, long.id, 0, 5000),
    ]:
        assert 0 < size_of(read) < PAGE_BYTES + ONE_ITEM
    assert size_of(lambda: runs(workflow=echo.id, brief=True)) < 9000
    assert size_of(lambda: listing.threads(own.database, echo.id, listing.ThreadFilter(), None, 500)) < 9000
    assert size_of(lambda: next(own.runs.follow(long.id, 0))) < 2 * STREAM_BYTES


class Reader:
    """Takes what a socket's client would, when the test says so."""

    person, roles = ADMIN, frozenset()

    def __init__(self):
        self.taken, self.waiting = [], []

    @property
    def is_full(self):
        return sum(map(len, self.waiting)) >= STREAM_BYTES

    def send(self, packets):
        self.waiting += packets

    def take(self):
        assert sum(map(len, self.waiting)) < 3 * STREAM_BYTES
        self.taken += [self.waiting.pop(0) for _ in range(len(self.waiting))]
        return self.taken and "run.succeeded" in self.taken[-1]


def test_little_waits_for_a_socket_that_does_not_read(own):
    run = run_saved(own, own.workflows.create("default", rude.long_log(3)))
    watchers, stalled, other = Watchers(own.database, None), Reader(), Reader()
    for reader in (stalled, other):
        watchers.join(reader)
        watchers.watch(reader, run.id, 0)
    for reader in (other, stalled):
        eventually(lambda reader=reader: reader.take() or watchers.catch_up(reader))
    assert stalled.taken == other.taken


@contextmanager
def counting_steps(database):
    """Counts the instructions that SQLite executes."""
    steps = []

    def count(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def stop(connection, *_):
        connection.set_progress_handler(None, 1)

    event.listen(database.engine, "checkout", count)
    event.listen(database.engine, "checkin", stop)
    yield steps
    event.remove(database.engine, "checkout", count)


def test_finding_a_chat_by_name_costs_the_same_among_many(own, loaded):
    def publish_and_find(names):
        for name in names:
            saved = own.workflows.create("default", {**rude.long_reply(0), "name": name})
            own.versions.publish(saved.id, "", OWNER, live=True, seen=Seen())
        with counting_steps(own.database) as steps:
            assert [chat.name for chat in own.database.fetch(live_chats, "default", name="Help")] == ["Help"]
        return len(steps)

    among_few = publish_and_find(["Help", "Sales"])
    assert publish_and_find(map(str, range(40))) < among_few + 20
    loaded.clear()
    assert len(own.database.fetch(live_chats, "default")) == len(loaded) == 42
    assert sum(loaded) < 400


def test_the_sources_of_a_long_thread_take_no_query_for_each_turn(own):
    saved, statements = own.workflows.create("default", ECHO), []
    last = [run_saved(own, saved, {"text": "Hi"}, "long") for _ in range(12)][-1]
    with own.database.read() as session:
        event.listen(session.connection(), "before_execute", lambda *_: statements.append(1))
        assert sources.by_message(session, last.id) == {}
        assert sources.citations_of(session, last.id, {}).numbers == {}
    assert len(statements) == 6
