"""One worker is frozen in the middle of a write, and other runs start and get their answers beside it."""

import signal
import statistics
import threading
import time

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.server import eventually

pytestmark = pytest.mark.stress

GATE = workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}})
COUNT = {
    "count": {"set": {"values": {"n": "n + 1"}}},
    "more": {"router": {"cases": [{"port": "yes", "when": "n > 0"}]}},
}
IN_A_WRITE = """
    SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE state = 'idle in transaction' AND relation = 'run'::regclass AND mode = 'RowExclusiveLock'
"""


def starts_and_answers(server, saved, count):
    """The seconds from each request until its run has stopped working."""
    starts, answers = [], []
    for _ in range(count):
        began = time.perf_counter()
        [approval] = server.run(saved)["approvals"]
        starts.append((started := time.perf_counter()) - began)
        assert server.answer(approval)["status"] == "succeeded"
        answers.append(time.perf_counter() - started)
    return {"start": starts, "answer": answers}


def freeze_in_a_write(worker, is_writing):
    while True:
        worker.process.send_signal(signal.SIGSTOP)
        time.sleep(0.02)
        if is_writing():
            return
        worker.process.send_signal(signal.SIGCONT)
        time.sleep(0.003)


def test_a_frozen_worker_slows_no_other_run(postgres, database_url, tmp_path, service):
    gate = threading.Event()
    service.script = {"/": [{"json": 1, "gate": gate}]}
    nodes = {**COUNT, "call": {"http": {"url": f"{service.url}/"}}}
    busy = workflow(
        "START -> call -> count -> more.yes -> count", state={"n": "integer"}, nodes=nodes, max_steps=10_000
    )
    with Cluster(tmp_path, database_url) as cluster:
        server, victim = cluster.server(), cluster.worker()
        server.run(busy, {"n": 0}, wait=0)
        eventually(lambda: service.requests["/"])
        cluster.worker()
        saved = server.create(GATE)
        starts_and_answers(server, saved, 20)
        usual = starts_and_answers(server, saved, 30)
        gate.set()
        freeze_in_a_write(victim, lambda: postgres.sql(IN_A_WRITE, database_url))
        frozen = starts_and_answers(server, saved, 30)
        assert postgres.sql(IN_A_WRITE, database_url), "the write was ended before the measuring was"
    for what in usual:
        for name, figure in (("median", statistics.median), ("worst", max)):
            before, after = 1000 * figure(usual[what]), 1000 * figure(frozen[what])
            print(f"\n    {what}, {name}: {after:.0f} ms, usually {before:.0f} ms", end="")
        assert statistics.median(frozen[what]) <= 2 * statistics.median(usual[what])
        assert max(frozen[what]) <= 2 * max(usual[what])
