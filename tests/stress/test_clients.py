"""What clients can do to a server. `make stress` runs these."""

import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import websocket

from tests.support import rude_clients as rude
from tests.support.documents import workflow
from tests.support.publishing import Published, bearer, greeter
from tests.support.server import eventually
from tests.support.stress import MB
from tests.support.watching import Watcher

pytestmark = [pytest.mark.stress, pytest.mark.timeout(900)]

ECHO = workflow("START -> END", state={"text": "string"})
HELLO = [{"role": "user", "content": "Hello"}]


def read_pages(stress, path, cursor="cursor"):
    """Returns how many items all the pages hold."""
    stress.begin()
    sizes, count, query = [], 0, ""
    with stress.timed("all pages"):
        while query is not None:
            response = stress.server.request("GET", path + query)
            page = response.json()
            sizes.append(len(response.content))
            count, query = count + len(page["items"]), page["next"] and f"&{cursor}={page['next']}"
    stress.note("pages", f"{len(sizes)}, the largest {max(sizes) / MB:.1f} MB")
    assert max(sizes) < 10 * MB
    return count


def wait_until_closed(stress, links):
    began = time.monotonic()
    while (left := sum(not rude.is_closed(link) for link in links)) and time.monotonic() < began + 60:
        time.sleep(0.1)
    stress.note("closed", f"{len(links) - left} of {len(links)}, after {time.monotonic() - began:.1f} s")
    stress.note("more memory", f"{(stress.peak_memory - stress.memory_before) / MB:.0f} MB")
    assert not left


def note_threads(stress):
    stress.note("threads", threads := psutil.Process(stress.server.process.pid).num_threads())
    return threads


@pytest.mark.parametrize("brief", ["false", "true"])
def test_pages_of_runs(stress, brief):
    saved = stress.server.create(ECHO)
    for _ in range(50):
        stress.server.run(saved, {"text": "x" * 2 * MB})
    assert read_pages(stress, f"/api/runs?workflow={saved['id']}&brief={brief}") == 50


def test_pages_of_events(stress):
    run = stress.server.run(rude.long_log(80), wait=600)
    assert read_pages(stress, f"/api/runs/{run['id']}/events?limit=5000", "after") > 1600


def test_pages_of_approvals(stress):
    gate = {"approval": {"message": "Go?", "show": ["text"]}}
    saved = stress.server.create(workflow("START -> gate", state={"text": "string"}, nodes={"gate": gate}))
    for _ in range(50):
        stress.server.run(saved, {"text": "x" * 2 * MB})
    assert read_pages(stress, "/api/approvals?status=pending") == 50


def test_pages_of_workflows(stress):
    for _ in range(50):
        stress.server.create(workflow(description="x" * 4 * MB))
    assert read_pages(stress, "/api/workflows?limit=500") == 51


@pytest.mark.parametrize("kind", ["events", "socket"])
def test_ten_streams_that_never_read_a_log_of_20_mb(stress, kind):
    server = stress.server
    run = server.run(rude.long_log(20), wait=600)
    stress.begin()
    if kind == "socket":
        links = [rude.watch(server, run).sock for _ in range(10)]
    else:
        links = [rude.request(server, "GET", f"/api/runs/{run['id']}/stream") for _ in range(10)]
    wait_until_closed(stress, links)
    assert stress.peak_memory - stress.memory_before < 60 * MB


@pytest.mark.stress(CLIENT_TIMEOUT=5)
def test_a_slow_reader_loses_nothing(stress):
    run = stress.server.run(rude.long_reply(2), {"chat": HELLO})
    link, received = rude.request(stress.server, "GET", f"/api/runs/{run['id']}/stream"), b""
    with stress.timed("reading"), link:
        while not received.endswith(b"\r\n0\r\n\r\n"):
            received += (chunk := link.recv(20_000))
            assert chunk
            time.sleep(0.1)
    stress.note("read", f"{len(received) / MB:.1f} MB")
    assert b"event: run\n" in received


def test_ten_chat_streams_that_never_read_a_reply_of_4_mb(stress):
    body = {"model": Published(stress.server, rude.long_reply(4)).id, "messages": HELLO, "stream": True}
    stress.begin()
    links = [rude.request(stress.server, "POST", "/v1/chat/completions", body) for _ in range(10)]
    wait_until_closed(stress, links)


@pytest.mark.parametrize("token", ["wrong", None])
def test_600_sockets_that_do_not_sign_in(stress, token):
    links = []
    for _ in range(600):
        with suppress(websocket.WebSocketException):
            links.append(rude.open_socket(stress.server, token))
    note_threads(stress)
    with Watcher(stress.server) as watcher:
        assert watcher.client.connected
    wait_until_closed(stress, [link.sock for link in links])
    eventually(lambda: psutil.Process(stress.server.process.pid).num_threads() < 60, 5)


def test_900_connections_that_send_no_request_or_half_of_one(stress):
    head = b"POST /api/session HTTP/1.1\r\nHost: localhost\r\n"
    starts = [b"", head, head + b"Content-Length: 100\r\n\r\n{"]
    links = [rude.connect(stress.server, start) for start in starts * 300]
    assert stress.server.ok("GET", "/api/health")
    threads = note_threads(stress)
    wait_until_closed(stress, links)
    assert threads < 60


def test_a_chat_model_by_name_among_1000(stress):
    server = stress.server
    ids = [Published(server, {**rude.long_reply(0), "name": f"Chat {n}"}).id for n in range(1000)]
    stress.begin()

    def took(name, method, path, body=None):
        times = []
        for _ in range(7):
            began = time.perf_counter()
            server.ok(method, path, body)
            times.append(time.perf_counter() - began)
        stress.note(name, f"{statistics.median(times) * 1000:.0f} ms")
        return statistics.median(times)

    by_id = took("by id", "POST", "/v1/chat/completions", {"model": ids[500], "messages": HELLO})
    by_name = took("by name", "POST", "/v1/chat/completions", {"model": "Chat 500", "messages": HELLO})
    took("all models", "GET", "/v1/models")
    assert by_name < 3 * by_id


def test_a_key_that_calls_as_fast_as_it_can(stress):
    published = Published(stress.server, greeter())
    headers, body = bearer(published.add("keys")), {"input": {"name": "Ada"}}

    def call(_):
        return stress.server.request("POST", f"{published.path}/runs", body, headers=headers).status_code

    with ThreadPoolExecutor(8) as threads:
        while 429 not in list(threads.map(call, range(100))):
            pass
        stress.note("while it used up its limit, the small run's worst", f"{stress.worst_latency:.1f} s")
        eventually(
            lambda: not stress.server.ok("GET", f"/api/runs?workflow={published.id}&status=queued")["items"]
        )
        stress.begin()
        with stress.timed("1,000 more calls"):
            statuses = Counter(threads.map(call, range(1000)))
    stress.note("statuses", dict(statuses))
    assert statuses[429] > statuses[201]
