from dataclasses import replace

import pytest

from graphwright.connections.mcp_programs import OperatorServer
from graphwright_nodes.kit import Connection
from tests.support.documents import workflow
from tests.support.knowledge import Base, connect_embeddings
from tests.support.parts import open_parts


def cached(server, node):
    """Gives a function that runs the node twice, and says whether the first run missed the cache."""
    nodes = {"a": {**node, "cache": {"ttl": 600}}}
    saved = server.create(workflow("START -> a", state={"out": "list", "text": "string"}, nodes=nodes))

    def misses():
        first, second = (server.events(server.run(saved), "node.finished")[0]["data"] for _ in range(2))
        assert second["cached"]
        return not first["cached"]

    assert misses()
    return misses


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ({"api_key": "sk-another-account"}, True),
        ({"headers": {"X-Team": "b"}}, True),
        ({"structured_output": "prompt"}, True),
        ({"prices": {"scripted": {"input": 1, "output": 1}}}, False),
        ({}, False),
    ],
)
def test_a_changed_model_connection_misses(server, service, change, missed):
    service.say("Hi")
    server.ok("PUT", "/api/connections/cached", {**service.connection, "headers": {}})
    misses = cached(server, {"llm": {"connection": "cached", "prompt": "Hi", "output": "text"}})
    server.ok("PUT", "/api/connections/cached", {**service.connection, **change})
    assert misses() is missed


def test_a_change_behind_an_agents_tool_misses(server, model):
    model.say("Hi")
    base, shop = Base(server), {"kind": "http", "base_url": model.url, "headers": {"X-Key": "first"}}
    server.ok("PUT", "/api/connections/cached-shop", shop)
    tools = [
        {"kind": "http", "name": "get", "description": "Gets.", "connection": "cached-shop", "url": "x"},
        {"kind": "knowledge", "name": "look", "base": base.name},
    ]
    misses = cached(server, {"agent": {"prompt": "Hi", "output": "text", "tools": tools}})
    server.ok("PUT", "/api/connections/cached-shop", {**shop, "headers": {"X-Key": "second"}})
    assert misses()
    base.add("a.txt", "Refunds")
    assert misses()


def test_a_changed_knowledge_base_misses(server, service):
    base = Base(server)
    kept = base.add("kept.txt", "Refunds are free.")
    misses = cached(server, {"retrieve": {"knowledge": base.name, "query": "refund", "output": "out"}})
    added = base.add("a.txt", "Refunds take a week.")
    assert misses()
    base.add("kept.txt", "Refunds cost a dollar.", replacing=kept)
    assert misses()
    server.ok("DELETE", base.at(added))
    assert misses()
    server.ok("PUT", base.path, {"embeddings": connect_embeddings(server, service)})
    base.look(kept, wait=60)
    assert misses()
    connect_embeddings(server, service, key="sk-another-account")
    assert misses()
    server.ok("DELETE", base.path)
    Base(server, base.name)
    assert misses()
    assert not misses()


def test_the_stamp_follows_programs_and_the_environment_and_needs_the_vaults_key(
    parts, tmp_path, monkeypatch
):
    program = Connection("notes", "mcp", "", command=["serve"], environment={"KEY": "1"})
    stamps = []
    for changed in (program, replace(program, command=["other"]), replace(program, environment={"KEY": "2"})):
        monkeypatch.setitem(
            parts.services.connections._programs, "notes", OperatorServer(changed, ["default"])
        )
        stamps.append(parts.services.within("default").cache_stamp(["notes"], []))
    for key in ("first", "second"):
        monkeypatch.setenv("OPENAI_API_KEY", key)
        stamps.append(parts.services.within("default").cache_stamp(["default"], []))
    stamps.append(open_parts(tmp_path).services.within("default").cache_stamp(["default"], []))
    assert len(set(stamps)) == 6
