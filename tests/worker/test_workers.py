"""Servers with no worker of their own, and workers, on PostgreSQL."""

import signal
import socket
import subprocess
import threading

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.knowledge import Base, connect_embeddings
from tests.support.server import COMMAND, clean_environment, eventually
from tests.support.watching import Watcher


@pytest.fixture(scope="module")
def shared(postgres, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), postgres.database()) as cluster:
        cluster.web, cluster.only_worker = cluster.server(), cluster.worker()
        yield cluster


@pytest.fixture
def cluster(shared):
    """One server, and one worker, which a test may end if it leaves another."""
    yield shared
    for member in shared.members:
        if member not in (shared.web, shared.only_worker):
            member.kill()


def calls(service, *names):
    nodes = {name: {"http": {"url": f"{service.url}/{name}", "output": name}} for name in names}
    return workflow(" -> ".join(["START", *names]), state=dict.fromkeys(names, "any"), nodes=nodes)


def caught_in_second_call(cluster, service):
    """A run whose `second` node the present worker waits on, and a new worker to take its place."""
    gate = threading.Event()
    service.script = {
        "/first": [{"json": "first"}],
        "/second": [{"json": "for the old worker", "gate": gate}, {"json": "for the new worker"}],
        "/third": [{"json": "third"}],
    }
    run = cluster.web.run(calls(service, "first", "second", "third"), wait=0)
    eventually(lambda: service.requests["/second"])
    old, cluster.only_worker = cluster.only_worker, cluster.worker()
    return run, old, gate


def count_calls(service):
    return [len(service.requests[name]) for name in ("/first", "/second", "/third")]


def test_any_server_shows_a_run_live(cluster, service):
    gate = threading.Event()
    service.script = {"/held": [{"json": 1, "gate": gate}]}
    with Watcher(other := cluster.server()) as watcher:
        run = cluster.web.run(calls(service, "held"), wait=0)
        watcher.watch(run["id"])
        eventually(lambda: watcher.saw(run["id"], "node.started"))
        gate.set()
        eventually(lambda: watcher.saw(run["id"], "run.succeeded"))
    assert watcher.events[run["id"]] == cluster.web.events(run)
    assert other.settled(run)["output"] == {"held": 1}
    assert "Traceback" not in other.log


def test_cancel_answers_once_the_worker_has_hung_up(cluster):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        nodes = {"call": {"http": {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/"}}}
        run = cluster.web.run(workflow("START -> call", nodes=nodes), wait=0)
        with listener.accept()[0] as caller:
            assert caller.recv(10**5).startswith(b"GET")
            assert cluster.web.act(run, "cancel")["status"] == "cancelled"
            caller.settimeout(20)
            assert caller.recv(1) == b""
    assert cluster.web.events(run)[-1]["type"] == "run.cancelled"


def test_nul_and_huge_numbers_give_no_fault(cluster):
    web = cluster.web
    for path in ("workflows/a%00", "runs/%00", "runs/%00/events", "approvals/%00", "knowledge/%00"):
        assert web.refusal("GET", f"/api/{path}")[0] == 404
    assert web.ok("GET", "/api/runs?workflow=%00")["items"] == []
    run = web.run(
        workflow("START -> a", marks=["a"], state={"text": "string"}), {"text": "a\0b"}, thread="\0"
    )
    assert (run["output"]["text"], run["thread"]) == ("a\0b", "\0")
    assert web.ok("GET", f"/api/runs/{run['id']}/events?after={2**62}")["items"] == []


def test_a_killed_workers_run_moves(cluster, service):
    run, old, _ = caught_in_second_call(cluster, service)
    old.kill()
    assert cluster.web.ended(run)["output"]["second"] == "for the new worker"
    assert count_calls(service) == [1, 2, 1]


def test_a_frozen_worker_loses_its_run_and_stores_nothing_on_waking(cluster, service):
    run, old, gate = caught_in_second_call(cluster, service)
    old.process.send_signal(signal.SIGSTOP)
    gate.set()
    ended, log = cluster.web.ended(run), cluster.web.events(run)
    assert ended["output"]["second"] == "for the new worker"
    old.process.send_signal(signal.SIGCONT)
    old.process.terminate()  # It exits once its work on the run has ended.
    assert old.process.wait(60) == 0
    assert (cluster.web.settled(run), cluster.web.events(run)) == (ended, log)
    assert count_calls(service) == [1, 2, 1]


def test_sigterm_lets_the_step_end_and_hands_the_run_over(cluster, service):
    run, old, gate = caught_in_second_call(cluster, service)
    old.process.terminate()
    eventually(lambda: "Draining" in old.log)
    gate.set()
    assert old.process.wait(60) == 0
    assert cluster.web.ended(run)["output"]["second"] == "for the old worker"
    assert count_calls(service) == [1, 1, 1]
    story = [(event["type"], event.get("node")) for event in cluster.web.events(run)]
    story = [entry for entry in story if entry[0] != "node.detail"]
    assert story[4:7] == [("node.finished", "second"), ("run.resumed", None), ("node.started", "third")]


def test_sigterm_lets_each_branch_end_its_node(cluster, service):
    gates = {name: threading.Event() for name in ("/a", "/b")}
    service.script = {name: [{"json": 1, "gate": gate}] for name, gate in gates.items()}
    service.script["/next"] = [{"json": 1}]
    nodes = {name: {"http": {"url": f"{service.url}/{name}"}} for name in ("a", "b", "next")}
    document = workflow("START -> a -> next", "START -> b", nodes=nodes, branches="independent")
    run = cluster.web.run(document, wait=0)
    eventually(lambda: service.requests["/a"] and service.requests["/b"])
    old, cluster.only_worker = cluster.only_worker, cluster.worker()
    old.process.terminate()
    eventually(lambda: "Draining" in old.log)
    gates["/a"].set()
    eventually(lambda: cluster.web.events(run, "node.finished", "a"))
    gates["/b"].set()
    assert old.process.wait(60) == 0
    assert cluster.web.ended(run)["status"] == "succeeded"
    assert [len(service.requests[name]) for name in ("/a", "/b", "/next")] == [1, 1, 1]
    story = [(event["type"], event.get("node")) for event in cluster.web.events(run)]
    assert story.index(("run.resumed", None)) < story.index(("node.started", "next"))


def test_two_workers_index_a_document_once_and_fire_a_deadline_once(cluster, service):
    cluster.worker()
    base = Base(cluster.web, embeddings=connect_embeddings(cluster.web, service))
    service.requests.clear()
    assert base.add("refunds.txt", "Refunds are paid at the café.")["status"] == "ready"
    assert len(service.requests["embeddings"]) == 1
    assert base.sources("money") == ["refunds.txt"]
    run = cluster.web.run(workflow("START -> nap", nodes={"nap": {"wait": {"seconds": 1}}}))
    assert cluster.web.ended(run)["status"] == "succeeded"
    assert len(cluster.web.events(run, "node.finished")) == 1


@pytest.mark.parametrize(
    ("command", "setting", "value"),
    [
        (["worker"], "GRAPHWRIGHT_SECRET_KEY", "A" * 43 + "="),
        (["serve", "--port=0", "--no-browser"], "GRAPHWRIGHT_TOKEN", "another"),
    ],
)
def test_a_process_with_other_secrets_is_refused(cluster, tmp_path, command, setting, value):
    environment = clean_environment(**{**cluster.environment, setting: value})
    done = subprocess.run(
        [COMMAND, *command, "--data-dir", tmp_path],
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1
    assert setting in done.stderr
    assert "Traceback" not in done.stderr


def test_workers_guard_private_addresses_once_any_server_is_exposed(database_url, tmp_path, service):
    service.script = {"/private": [{"json": 1}]}
    with Cluster(tmp_path, database_url) as cluster:
        exposed = cluster.server(GRAPHWRIGHT_TRUSTED_PROXIES="127.0.0.2")
        cluster.worker()
        assert exposed.run(calls(service, "private"))["error"]["type"] == "AddressRefused"
    assert not service.requests["/private"]


def test_while_postgres_is_down_requests_get_503_and_sockets_are_told_to_come_back(cluster, postgres):
    run = cluster.web.run(workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}}))
    with Watcher(cluster.web) as early, Watcher(cluster.web) as late:
        assert early.watch(run["id"])
        eventually(lambda: early.saw(run["id"], "run.waiting"))
        postgres.crash()
        try:
            assert cluster.web.refusal("GET", "/api/runs") == (503, "storage")
            assert not late.watch(run["id"])
        finally:
            postgres.start()
        cluster.web.answer(run["approvals"][0])
        assert late.connect()
        eventually(lambda: early.saw(run["id"], "run.succeeded") and late.saw(run["id"], "run.succeeded"))
    assert early.events == late.events


def test_a_database_that_only_reads_is_not_healthy(database_url, postgres, tmp_path):
    def set_read_only(value):
        [(name,)] = postgres.sql("SELECT current_database()", database_url)
        postgres.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        postgres.sql(
            f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'"
        )

    with Cluster(tmp_path, database_url) as cluster:
        server = cluster.server()
        set_read_only("on")
        eventually(lambda: server.call("GET", "/api/health")[0] == 503)
        assert server.refusal("POST", "/api/workflows", {"document": workflow()}) == (503, "storage")
        assert server.ok("GET", "/api/workflows")["items"] == []
        set_read_only("off")
        eventually(lambda: server.call("GET", "/api/health")[0] == 200)


def test_a_job_is_stored_with_its_run_and_a_worker_takes_only_its_share(
    database_url, postgres, tmp_path, service
):
    gate = threading.Event()
    service.script = {"/held": [{"json": 1, "gate": gate}]}
    with Cluster(tmp_path, database_url) as cluster:
        cluster.environment["GRAPHWRIGHT_WORKER_RUNS"] = "2"
        server = cluster.server()
        runs = [server.run(calls(service, "held"), wait=0) for _ in range(3)]
        # xmin is the transaction that stored a row.
        jobs, starts = (
            postgres.sql(f"SELECT xmin::text FROM {rows} ORDER BY 1", database_url)
            for rows in ("dbos.workflow_status", "run")
        )
        assert jobs == starts
        cluster.worker()
        eventually(lambda: len(service.requests["/held"]) == 2)
        assert server.ok("GET", f"/api/runs/{runs[2]['id']}")["status"] == "queued"
        gate.set()
        assert [server.ended(run)["status"] for run in runs] == ["succeeded"] * 3
