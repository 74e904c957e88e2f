import json
import subprocess

from graphwright.examples import gallery
from tests.support.documents import workflow
from tests.support.knowledge import Base, connect_embeddings, pdf
from tests.support.server import COMMAND, clean_environment
from tests.support.services import call


def searching(name):
    config = {"knowledge": name, "query": "{{ question }}", "output": "found", "text_to": "text", "limit": 1}
    state = {"question": "string", "found": "list", "text": "string"}
    return workflow("START -> look -> END", state=state, nodes={"look": {"retrieve": config}})


def test_passages_come_with_their_sources_on_the_server_and_at_the_terminal(server, tmp_path):
    base = Base(server)
    base.add("terms.pdf", pdf("Refunds are rare", "Refunds take a week"))
    output = server.run(searching(base.name), {"question": "a refund in a week?"})["output"]
    assert output["found"] == base.search("refund week", limit=1)
    assert output["text"] == "[1] terms.pdf, page 2\nRefunds take a week"
    assert server.run(searching(base.name), {"question": "helmets"})["output"]["found"] == []

    (file := tmp_path / "search.json").write_text(json.dumps(searching(base.name)))
    given = json.dumps({"question": output["question"]})
    command = [COMMAND, "run", file, "--data-dir", server.data, "--input", given]
    assert json.loads(subprocess.check_output(command, env=clean_environment())) == output


def test_an_agents_answer_has_the_sources_that_its_tool_found(server, model):
    base = Base(server)
    base.add("terms.txt", "Refunds take a week")
    tool = {"kind": "knowledge", "name": "look", "base": base.name}
    agent = {"agent": {"history": "messages", "output": "messages", "tools": [tool]}}
    model.say({"calls": [call("look", {"query": "refund"})]}, "A week.")
    document = workflow("START -> agent", state={"messages": "messages"}, nodes={"agent": agent})
    run = server.run(document, {"messages": "How long?"})
    assert server.ok("GET", f"/api/runs/{run['id']}/sources")["messages"] == {
        run["output"]["messages"][-1]["id"]: base.search("refund")
    }


def test_a_missing_base_is_named(server):
    error = server.run(searching("Gone"))["error"]
    assert (error["code"], error["node"], error["knowledge"]) == ("no-knowledge", "look", "Gone")
    assert "`Gone`" in error["message"]


def test_a_lost_embeddings_connection_is_named(server, service):
    base = Base(server, embeddings=connect_embeddings(server, service))
    server.ok("DELETE", "/api/connections/embedder")
    error = server.run(searching(base.name), {"question": "refunds"})["error"]
    assert (error["code"], error["connection"]["name"]) == ("no-connection", "embedder")


def test_each_answer_of_a_thread_keeps_its_own_sources_in_a_fork_too(server, model):
    assert server.ok("POST", "/api/knowledge-sample") == server.ok("POST", "/api/knowledge-sample")
    saved = server.create(gallery()["question-answering"])
    search, chat = "search", "reply"
    model.say(search, "helmets", "No [1].", chat, "Welcome.", search, "batteries", "Two years [1].")
    for message in ("Can I return a helmet?", "Thanks", "And batteries?"):
        run = server.run(saved, {"messages": message}, thread="one")
    [answering] = server.events(run, "node.started", "answer")

    for last in (run, server.act(run, "fork", before=answering["seq"])):
        sources = server.ok("GET", f"/api/runs/{last['id']}/sources")["messages"]
        answers = [sources.get(message["id"], []) for message in last["output"]["messages"][1::2]]
        assert [[passage["source"] for passage in cited] for cited in answers] == [
            ["Refunds.md"],
            [],
            ["Warranty.md"],
        ]
