"""Clients that stall, go away or never sign in."""

import asyncio
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import psutil
import pytest
import socketio

from graphwright.api import wsgi_bridge
from graphwright.api.capacity import STREAMING, Capacity
from graphwright.errors import Unavailable
from tests.support import rude_clients as rude
from tests.support.documents import workflow
from tests.support.mcp_client import message
from tests.support.people import payment
from tests.support.publishing import Published, stream
from tests.support.server import Server, eventually
from tests.support.watching import Watcher

HEAD = b"POST /api/session HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    settings = {"GRAPHWRIGHT_CLIENT_TIMEOUT": "3", "GRAPHWRIGHT_MAX_SOCKETS": "4"}
    with Server(tmp_path_factory.mktemp("strict"), environment=settings) as server:
        yield server
        assert "Traceback" not in server.log


def test_one_connection_serves_many_requests(server):
    with rude.connect(server, b"GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n" * 2) as link:
        link.sendall(b"GET /api/health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        assert rude.read_until_closed(link).count(b"HTTP/1.1 200 OK") == 3


def test_a_request_may_name_a_whole_url(server):
    request = b"GET http://localhost/api/health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    with rude.connect(server, request) as link:
        assert rude.read_until_closed(link).endswith(b'{"status":"ok"}')


def test_clients_that_stall_are_closed_and_leave_no_thread(strict):
    run = strict.run(rude.long_log(3))
    chat = {
        "model": Published(strict, rude.long_reply(2)).id,
        "messages": [{"role": "user", "content": "Hi"}],
    }
    threads = psutil.Process(strict.process.pid).num_threads()
    starts = [b"", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{"]
    silent = [rude.connect(strict, start) for start in starts * 30]
    assert psutil.Process(strict.process.pid).num_threads() < threads + 20
    silent += [rude.open_socket(strict).sock for _ in range(30)]
    # None of them has taken one of the four places.
    deaf = [
        rude.watch(strict, run).sock,
        rude.request(strict, "GET", f"/api/runs/{run['id']}/stream"),
        rude.request(strict, "GET", f"/api/runs/{run['id']}/events"),
        rude.request(strict, "POST", "/v1/chat/completions", {**chat, "stream": True}),
    ]
    eventually(lambda: all(map(rude.is_closed, silent + deaf)))
    eventually(lambda: psutil.Process(strict.process.pid).num_threads() < threads + 20)
    assert [link.recv(12) for link in deaf[1:]] == [b"HTTP/1.1 200"] * 3
    for link in silent + deaf:
        link.close()


def test_a_session_by_polling_must_sign_in_too(strict):
    path = "/socket.io/?EIO=4&transport=polling"
    path += "&sid=" + json.loads(strict.call("GET", path, headers={})[1][1:])["sid"]
    eventually(lambda: strict.call("GET", path, headers={})[0] == 400)


def test_a_socket_with_a_wrong_token_is_told_so_and_closed(server):
    link = rude.open_socket(server, "wrong")
    # The refusal, Engine.IO's close, and the WebSocket's.
    assert [link.recv()[:2] for _ in range(3)] == ["44", "1", ""]
    link.shutdown()


def test_a_reader_that_pauses_loses_nothing_and_delays_nobody(server):
    run = server.run(rude.long_log(3))
    log = server.events(run)
    paused = rude.watch(server, run)
    with stream(server, run, {"Authorization": f"Bearer {server.token}"}) as messages:
        with Watcher(server, websocket_extra_options={"skip_utf8_validation": True}) as other:
            other.watch(run["id"])
            eventually(lambda: other.saw(run["id"], "run.succeeded"))
        assert other.events[run["id"]] == [data for _, _, data in messages][:-1] == log
    packets = (packet for packet in iter(paused.recv, "") if packet.startswith("42"))
    assert [json.loads(packet[2:])[1] for packet in itertools.islice(packets, len(log))] == log
    paused.shutdown()


@pytest.mark.parametrize("transports", [["polling"], ["polling", "websocket"]])
def test_a_socket_that_starts_by_polling_gets_a_whole_log(server, transports):
    names = [f"n{n}" for n in range(30)]
    run = server.run(workflow(" -> ".join(["START", *names]), marks=names))
    client, seen = socketio.Client(reconnection=False), []
    client.on("event", lambda event: seen.append(event["seq"]))
    client.connect(server.url, transports=transports, auth={"token": server.token}, wait_timeout=30)
    client.emit("watch", {"run": run["id"]})
    wanted = [event["seq"] for event in server.events(run)]
    eventually(lambda: sorted(seen) == wanted)
    client.eio.disconnect(abort=True)


@pytest.mark.parametrize("end", ["?wait=3600", "/stream"])
def test_a_client_that_hangs_up_frees_its_place(strict, service, end):
    gate, ended = threading.Event(), strict.run(workflow("START -> END"))
    service.script["/slow"] = [{"json": 1, "gate": gate}]
    call = {"http": {"url": f"{service.url}/slow"}, "timeout": 600}
    running = strict.run(workflow("START -> call", nodes={"call": call}), wait=0)

    with ExitStack() as stack:
        links = [
            stack.enter_context(rude.request(strict, "GET", f"/api/runs/{running['id']}{end}"))
            for _ in range(5)
        ]
        assert eventually(lambda: any(b" 503 " in rude.peek(link) for link in links))
    eventually(lambda: strict.call("GET", f"/api/runs/{ended['id']}{end}")[0] == 200)
    assert strict.ok("GET", f"/api/runs/{running['id']}")["status"] == "running"
    gate.set()


def test_an_mcp_client_takes_a_place_until_it_hangs_up(strict):
    run = strict.run(payment())

    def asking(wait):
        return message("tools/call", name="get_run", arguments={"id": run["id"], "wait": wait})

    with ExitStack() as stack:
        links = [stack.enter_context(rude.request(strict, "POST", "/mcp", asking(300))) for _ in range(5)]
        assert eventually(lambda: any(b" 200 " in rude.peek(link) for link in links))
        assert "too-many-connections" in str(strict.ok("POST", "/mcp", asking(0.01)))
    eventually(lambda: not strict.ok("POST", "/mcp", asking(0.01))["result"]["isError"])


def test_a_stranger_may_send_only_a_small_body(server):
    assert server.refusal("POST", "/api/session", {"token": "x" * 70_000}, headers={}) == (413, "too-large")
    chunked = httpx2.post(f"{server.url}/api/session", content=iter([b" " * 9000] * 9), trust_env=False)
    assert chunked.status_code == 413


def test_a_body_that_is_cut_off_stores_nothing(server):
    server.ok("POST", "/api/knowledge", {"name": "Cut off"})
    path = "/api/knowledge/Cut%20off/documents"
    head = f"POST {path}?name=a.txt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
    rude.connect(server, f"{head}Content-Length: 900000\r\n\r\n".encode() + b"word " * 99_999).close()
    eventually(lambda: 'route="knowledge.add_document",status="400"' in server.ok("GET", "/api/metrics"))
    assert server.ok("GET", path)["items"] == []
    server.ok("DELETE", "/api/knowledge/Cut%20off")


def test_callers_leave_a_tenth_of_the_places_to_people():
    capacity = Capacity(20)
    for _ in range(18):
        capacity.enter(STREAMING, is_caller=True)
    with pytest.raises(Unavailable):
        capacity.enter(STREAMING, is_caller=True)
    capacity.enter(STREAMING)


def test_a_stream_is_made_no_faster_than_it_is_taken_and_ends_with_its_client():
    made, closed = [], []

    def app(environ, start_response):
        start_response("200 OK", [])
        try:
            while True:
                made.append(1)
                yield b"x"
        finally:
            closed.append(True)

    async def talk():
        arriving, taken = asyncio.Queue(), []
        arriving.put_nowait({"type": "http.request"})

        async def send(message):
            taken.extend(message.get("body", b""))
            assert len(made) <= max(len(taken), 1)
            if len(taken) == 5:
                arriving.put_nowait({"type": "http.disconnect"})

        with ThreadPoolExecutor() as threads:
            await wsgi_bridge.answer(app, threads, {}, arriving.get, send)

    asyncio.run(talk())
    assert (len(made) <= 6, closed) == (True, [True])
