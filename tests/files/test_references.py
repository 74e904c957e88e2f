"""A run can open each file that reaches it in a proper way."""

import secrets

import pytest

from tests.support.documents import workflow
from tests.support.publishing import Published, bearer

STATE = {"doc": "file", "text": "string"}
READ = {"read": {"file": "doc", "output": "text"}}
GATE = {"approval": {"message": "Go?"}}


@pytest.fixture
def word():
    return secrets.token_hex()


@pytest.fixture
def file(server, word):
    return server.upload("word.txt", word.encode())


def text_of(run):
    assert run["status"] == "succeeded", run["error"]
    return run["output"]["text"].strip()


def test_from_earlier_runs_of_its_thread_also_when_it_waited_in_line(server, file, word):
    nodes = {"gate": GATE, "read": READ}
    saved = server.create(workflow("START -> gate.approved -> read", state=STATE, nodes=nodes))
    first = server.run(saved, {"doc": file}, thread="t")
    in_line = server.run(saved, thread="t", if_busy="queue", wait=0)
    server.act(first, "cancel")
    assert text_of(server.answer(server.settled(in_line)["approvals"][0])) == word
    assert text_of(server.answer(server.run(saved, thread="t")["approvals"][0])) == word


def test_from_a_posted_event(server, file, word):
    nodes = {"wait": {"wait": {"event": "scan", "output": "doc"}}, "read": READ}
    run = server.run(workflow("START -> wait -> read", state=STATE, nodes=nodes))
    assert text_of(server.act(run, "events", name="scan", data=file)) == word


def test_from_a_resume_a_fork_and_a_trial(server, file, word):
    failed = server.run(workflow("START -> read", state=STATE, nodes={"read": READ}))
    before, path = server.events(failed, "node.started")[0]["seq"], f"/api/runs/{failed['id']}"
    trial = server.ok("POST", f"{path}/try", {"before": before, "values": {"doc": file}})
    assert trial["writes"]["text"].strip() == word
    fork = server.act(failed, "fork", before=before, values={"doc": file})
    assert text_of(fork) == word
    assert text_of(server.act(fork, "fork", before=server.events(fork, "node.started")[-1]["seq"])) == word
    assert text_of(server.act(failed, "resume", values={"doc": file})) == word


def test_from_a_default_of_a_saved_workflow_that_a_keys_version_uses(server, file, word):
    state = {**STATE, "doc": {"type": "file", "default": file}}
    child = server.create(workflow("START -> read", state=state, nodes={"read": READ}, input=[]))
    nodes = {"child": {"subgraph": {"workflow": child["id"], "outputs": {"text": "text"}}}}
    published = Published(server, workflow("START -> child", state={"text": "string"}, nodes=nodes))
    assert text_of(published.start(headers=bearer(published.add("keys")))) == word


def test_from_the_cache(server, word):
    write = {"write": {"name": "a.txt", "content": repr(word), "output": "doc"}, "cache": {"ttl": 600}}
    saved = server.create(
        workflow("START -> write -> read", state=STATE, nodes={"write": write, "read": READ})
    )
    server.run(saved)
    again = server.run(saved)
    assert server.events(again, "node.finished", "write")[0]["data"]["cached"]
    assert text_of(again) == word


def test_a_file_that_passes_through_50_steps_a_map_and_a_fork_is_stored_once(fresh_server):
    data = secrets.token_bytes(2_500_000)
    file = fresh_server.upload("photo.jpg", data)
    inner = {"state": {"one": "file"}, "edges": ["START -> END"]}
    nodes = {
        "copy": {"set": {"values": {"all": "[doc]"}}},
        "more": {"router": {"cases": [{"port": "yes", "when": "len(all) < 50"}]}},
        "each": {
            "map": {"over": "all", "inputs": {"one": "item"}, "collect": {"out": "one"}, "graph": inner}
        },
    }
    state = {"doc": "file", "all": {"type": "files", "reducer": "add"}, "out": "files"}
    edges = "START -> copy -> more.yes -> copy", "more.else -> each"
    run = fresh_server.run(workflow(*edges, state=state, nodes=nodes, max_steps=200), {"doc": file})
    fork = fresh_server.act(run, "fork", before=fresh_server.events(run, "node.started")[10]["seq"])
    assert run["output"]["out"] == fork["output"]["out"] == [file] * 50
    assert fresh_server.upload("again.jpg", data)["id"] == file["id"]
    assert fresh_server.stored_ids() == [file["id"]]
    fresh_server.kill()
    assert sum(path.stat().st_size for path in fresh_server.data.rglob("*.sqlite")) < len(data) / 2
