import threading
from contextlib import contextmanager

import pytest
import socketio

from tests.support.documents import workflow
from tests.support.server import eventually

GATE = {"approval": {"message": "Go?"}}


@contextmanager
def connected(server, event="event", **options):
    client, seen = socketio.Client(reconnection=False), []
    # The client would hand each message to a thread of its own, and so lose their order.
    trigger = client.eio._trigger_event
    client.eio._trigger_event = lambda *args, **_: trigger(*args, run_async=False)
    client.on(event, seen.append)
    client.connect(
        server.url,
        transports=["websocket"],
        wait_timeout=30,
        **(options or {"auth": {"token": server.token}}),
    )
    try:
        yield client, seen
    finally:
        client.disconnect()


@pytest.mark.parametrize("auth", [None, {"token": "wrong"}, {"token": 7}])
def test_a_socket_needs_a_sign_in(server, auth):
    with pytest.raises(socketio.exceptions.ConnectionError), connected(server, auth=auth):
        pass


def test_watchers_early_late_and_returning_all_get_the_log(server, model):
    hold = threading.Event()
    model.say({"text": "first half, second half", "hold": hold})
    nodes = {"ask": {"llm": {"prompt": "Hi", "output": "reply"}}}
    run = server.run(
        workflow("START -> ask -> after", marks=["after"], state={"reply": "string"}, nodes=nodes), wait=0
    )

    def watch_to_the_end(after):
        with connected(server) as (client, seen):
            client.emit("watch", {"run": run["id"], "after": after})
            hold.set()
            eventually(lambda: seen and seen[-1]["type"] == "run.succeeded")
        return seen

    with connected(server) as (client, early):
        client.emit("watch", {"run": run["id"], "after": 0})
        eventually(lambda: any(event["type"] == "token" for event in early))
    early = list(early)
    assert "node.finished" not in [event["type"] for event in early]
    assert early + watch_to_the_end(early[-1]["seq"]) == watch_to_the_end(0) == server.events(run)


def test_a_bad_watch_is_answered_with_an_error(server):
    with connected(server) as (client, _):
        assert client.call("watch", {"run": "none"})["error"]["code"] == "not-found"
        assert client.call("watch", "text")["error"]["code"] == "bad-input"


def test_the_inbox_count_follows_approvals(server):
    with connected(server, "inbox") as (client, counts):
        client.emit("watch_inbox")
        before = eventually(lambda: counts)[0]["pending"]
        run = server.run(workflow("START -> gate", nodes={"gate": GATE}))
        eventually(lambda: counts[-1] == {"pending": before + 1})
        server.act(run, "cancel")
        eventually(lambda: counts[-1] == {"pending": before})
    assert server.ok("GET", "/api/approvals?status=pending")["total"] == before
