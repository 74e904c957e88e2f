"""A run that kills its worker. Here the service that the run calls does the killing."""

import signal
import threading
import time

from graphwright.runs import crashes
from graphwright.runs.locking import lock_run
from graphwright.runs.starting import Origin, RunRequest
from tests.support.documents import workflow
from tests.support.parts import open_parts
from tests.support.server import eventually


def calling(service, path):
    return workflow("START -> call", nodes={"call": {"http": {"url": service.url + path}}})


def test_a_run_that_kills_three_workers_is_failed_and_the_one_beside_it_is_not(fresh_server, service):
    server, gate = fresh_server, threading.Event()
    service.script = {path: [{"json": 1, "gate": gate}] for path in ("/slow", "/deadly")}
    slow = server.run(calling(service, "/slow"), wait=0)
    deadly = server.run(calling(service, "/deadly"), wait=0)
    # Ctrl-C is nobody's fault.
    for calls, stop in enumerate([signal.SIGINT, signal.SIGKILL, signal.SIGKILL, signal.SIGKILL], 1):
        eventually(lambda calls=calls: min(len(service.requests[path]) for path in service.script) == calls)
        server.process.send_signal(stop)
        server.process.wait()
        server.start()
    error = server.ended(deadly)["error"]
    assert error["code"] == "crashed"
    assert "died 3 times" in error["message"]
    gate.set()
    assert server.ended(slow)["status"] == "succeeded"
    assert len(service.requests["/deadly"]) == 4
    assert server.act(deadly, "resume")["status"] == "succeeded"


def test_a_finished_node_clears_the_count_and_a_live_worker_adds_nothing(tmp_path, service):
    parts, gate = open_parts(tmp_path, dispatch=False), threading.Event()
    service.script = {"/": [{"json": 1, "gate": gate}]}
    call = {"call": {"http": {"url": f"{service.url}/"}}}
    saved = parts.workflows.create("default", workflow("START -> first -> call", marks=["first"], nodes=call))
    id, _ = parts.starter.start(RunRequest(saved.id, {}), Origin())

    def stored(**changes):
        with parts.database.write() as transaction:
            return lock_run(transaction, id).sqlmodel_update(changes)

    run = stored(crashes=crashes.MAX_CRASHES - 1, status="running", lease=f"{parts.workers.id}:earlier")
    parts.loop.run(parts.executor.execute(id, run.generation))
    assert (stored().status, stored().crashes) == ("queued", crashes.MAX_CRASHES - 1)
    job = parts.loop.submit(parts.executor.execute(id, run.generation + 1))
    eventually(lambda: service.requests["/"])
    assert (stored().status, stored().crashes) == ("running", 0)
    gate.set()
    job.result()


def test_on_a_busy_server_a_run_is_blamed_only_after_five_crashes(tmp_path):
    parts = open_parts(tmp_path, dispatch=False)
    saved = parts.workflows.create("default", workflow("START -> END"))
    id, *_ = [parts.starter.start(RunRequest(saved.id, {}), Origin())[0] for _ in range(11)]

    def after_a_crash():
        with parts.database.write() as transaction:
            run = lock_run(transaction, id).sqlmodel_update({"status": "running", "lease": "dead:worker"})
        parts.loop.run(parts.executor.execute(id, run.generation))
        return parts.runs.get(id).status

    assert [after_a_crash() for _ in range(5)] == ["queued"] * 4 + ["failed"]


def test_a_time_limit_that_passes_while_the_process_is_frozen_fails_no_run(fresh_server, service):
    server, gate = fresh_server, threading.Event()
    service.script = {"/": [{"json": 1, "gate": gate}, {"json": 2}]}
    call = {"http": {"url": f"{service.url}/", "output": "reply"}, "timeout": 6}
    run = server.run(workflow("START -> call", state={"reply": "any"}, nodes={"call": call}), wait=0)
    eventually(lambda: service.requests["/"])
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(6.5)
    server.process.send_signal(signal.SIGCONT)
    assert server.ended(run)["output"] == {"reply": 2}
    assert server.events(run, "node.failed") == []
    gate.set()
