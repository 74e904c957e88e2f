import threading

from tests.support.documents import workflow
from tests.support.server import eventually


def waiting(config, *before, **nodes):
    edges = [
        " -> ".join(["START", *before, "hold", "woke"]),
        *(["hold.expired -> late"] if len(config) > 2 else []),
    ]
    marks = ["woke", *(["late"] if len(config) > 2 else [])]
    return workflow(*edges, marks=marks, state={"data": "any"}, nodes={"hold": {"wait": config}, **nodes})


def test_a_timer_goes_on_by_itself(server):
    run = server.run(waiting({"seconds": 0.2}))
    assert server.ended(run)["output"]["log"] == ["woke"]
    assert server.events(run, "node.waiting")[0]["data"]["until"]


def test_an_event_wakes_its_node_after_a_crash_and_no_other_event_does(server):
    run = server.run(waiting({"event": "paid", "output": "data"}))
    assert run["waits"] == [{"node": "hold", "event": "paid", "until": None}]
    server.kill()
    server.start()
    assert server.act(run, "events", name="shipped")["status"] == "waiting"
    assert server.act(run, "events", name="paid", data={"sum": 3})["output"] == {
        "data": {"sum": 3},
        "log": ["woke"],
    }
    assert server.refusal("POST", f"/api/runs/{run['id']}/events", {"name": "paid"}) == (409, "closed")


def test_an_event_that_comes_early_is_kept(server, service):
    gate = threading.Event()
    service.script["/order"] = [{"json": 1, "gate": gate}]
    document = waiting(
        {"event": "paid", "output": "data"}, "order", order={"http": {"url": f"{service.url}/order"}}
    )
    run = server.run(document, wait=0)
    eventually(lambda: service.requests["/order"])
    server.ok("POST", f"/api/runs/{run['id']}/events", {"name": "paid", "data": 7})
    gate.set()
    assert server.settled(run)["output"] == {"data": 7, "log": ["woke"]}


def test_time_running_out_before_the_event_leaves_by_expired(server):
    run = server.run(waiting({"event": "paid", "seconds": "0.1", "output": "data"}))
    assert server.ended(run)["output"]["log"] == ["late"]
