"""Whatever a run did, its test passes against the same workflow, and calls nothing."""

import json
import threading

import pytest

from tests.support import mcp_server
from tests.support.agents import ADD, agent, refund_tool
from tests.support.documents import workflow
from tests.support.knowledge import Base
from tests.support.saved_tests import Saved, changed
from tests.support.server import eventually
from tests.support.services import call

ASK = {"llm": {"prompt": "Write.", "output": "text"}}
CHAT = workflow(
    "START -> reply -> note",
    state={"messages": "messages", "last": "string"},
    nodes={
        "reply": {"llm": {"history": "messages", "output": "messages"}},
        "note": {"set": {"values": {"last": "'saw ' + messages[-1]['id']"}}},
    },
)


def each(over, node, state=None, **config):
    graph = {"state": {"n": "integer", **(state or {})}, "nodes": {"work": node}, "edges": ["START -> work"]}
    return {"map": {"over": over, "inputs": {"n": "item"}, "graph": graph, **config}}


def test_an_agents_model_tools_and_approvals_are_replayed_with_no_connection(server, model):
    base = Base(server)
    base.add("refunds.md", "Refunds take five days.")
    search = {"kind": "knowledge", "name": "look", "base": base.name}
    model.script["/refund"] = [{"json": {"ok": True}}]
    twins = [call("add", {"a": 1, "b": 2}, id="twin"), call("look", {"query": "refunds"}, id="twin")]
    model.say(
        {"calls": twins}, {"calls": [call("refund", {"amount": 9}), call("read", {"number": 1})]}, "Done."
    )
    with mcp_server.serving(["a note"]) as connection:
        server.ok("PUT", "/api/connections/notes", connection)
        tools = ADD, search, refund_tool(model), {"kind": "mcp", "connection": "notes"}
        run = server.run(agent(*tools, answer="messages"))
        waiting = Saved(server, run)
        run = server.answer(run["approvals"][0], values={"arguments": {"amount": 5}}, comment="Less.")
    assert run["status"] == "succeeded"
    for path in ("/api/connections/default", "/api/connections/notes", base.path):
        server.ok("DELETE", path)
    sent = sum(map(len, model.requests.values()))
    test = Saved(server, run)
    test.assert_passes()
    waiting.assert_passes()
    assert sum(map(len, model.requests.values())) == sent
    assert len(server.ok("GET", f"/api/runs?workflow={run['workflow']}")["items"]) == 1
    assert "sk-scripted-key" not in json.dumps(test.file())
    assert mcp_server.KEY not in json.dumps(test.file())


def test_a_chats_later_turn_passes_whatever_ids_are_made_up_and_records_no_history(server, model):
    model.say("Hello.")
    saved = server.create(CHAT)
    for said in ("the first words", "more", "the last words"):
        run = server.run(saved, {"messages": said}, thread="talk")
    test = Saved(server, run)
    test.assert_passes()
    steps = json.dumps(test.file()["tests"][0]["steps"])
    assert ("the last words" in steps, "the first words" in steps) == (True, False)
    assert not test.replay(changed(CHAT, "note", values={"last": "'saw ' + messages[0]['id']"}))["passed"]


def test_messages_that_a_person_left_as_they_were_are_no_edit(server):
    review = {"approval": {"message": "Fine?", "edit": ["messages"]}}
    run = server.run(
        workflow("START -> ask", state={"messages": "messages"}, nodes={"ask": review}), {"messages": "Hi"}
    )
    [approval] = run["approvals"]
    Saved(server, server.answer(approval, values=approval["values"])).assert_passes()


def test_secrets_stay_out_of_the_file(server, service):
    cookie = {"Set-Cookie": "session=0123456789abcdef; Path=/"}
    service.script["/hidden-base"] = [{"json": {"echo": "header-secret"}, "headers": cookie}]
    connection = {
        "kind": "http",
        "base_url": f"{service.url}/hidden-base",
        "headers": {"X-Key": "header-secret"},
    }
    server.ok("PUT", "/api/connections/shop", connection)
    fetch = {"http": {"connection": "shop", "url": "/orders", "output": "body", "response_to": "response"}}
    state = {"body": "object", "response": "object"}
    test = Saved(server, server.run(workflow("START -> get", state=state, nodes={"get": fetch})))
    test.assert_passes()
    text = json.dumps(test.file())
    assert [secret for secret in ("header-secret", "0123456789abcdef", "hidden-base") if secret in text] == []


def test_retries_are_replayed_without_their_waits(server, service):
    service.script["/flaky"] = [{"status": 503}, {"json": 7}]
    node = {"http": {"url": f"{service.url}/flaky", "output": "n"}, "retry": {"initial_interval": 0.01}}
    document = workflow("START -> get", state={"n": "integer"}, nodes={"get": node})
    test = Saved(server, server.run(document))
    document["nodes"][0]["retry"] = {"initial_interval": 3600, "max_interval": 3600}
    test.assert_passes(document)
    del document["nodes"][0]["retry"]
    assert test.replay(document)["difference"]["message"] == "`get` failed, and should have finished."


def test_events_timers_and_deadlines_take_no_time(server):
    nodes = {
        "nap": {"wait": {"seconds": "0.01"}},
        "ask": {"approval": {"message": "Well?", "deadline": 0.01}},
        "paid": {"wait": {"event": "paid", "output": "sum"}},
        "year": {"wait": {"seconds": "3e7"}},
    }
    document = workflow("START -> nap -> ask.expired -> paid -> year", state={"sum": "integer"}, nodes=nodes)
    run = server.run(document)
    server.act(run, "events", name="paid", data=12)
    eventually(
        lambda: server.events(run, "node.waiting", "year") and server.settled(run)["status"] == "waiting"
    )
    test = Saved(server, run)
    test.assert_passes()
    longer = test.replay(changed(changed(document, "nap", seconds="3e7"), "ask", deadline=3e7))
    assert [(found["kind"], found["actual"]) for found in longer["differences"]] == [("approval", 3e7)]


def test_the_clock_and_chance_give_what_they_gave(server):
    source = "import random\ndef run(state):\n    return {'lot': random.random()}"
    nodes = {
        "stamp": {"set": {"values": {"at": "datetime.datetime.now().isoformat() + _run.id"}}},
        "draw": {"code": {"source": source, "writes": ["lot"]}},
    }
    saved = server.create(
        workflow("START -> stamp -> draw", state={"at": "string", "lot": "number"}, nodes=nodes)
    )
    first, second = server.run(saved), server.run(saved)
    assert first["output"]["lot"] != second["output"]["lot"]
    assert first["output"]["at"] < second["output"]["at"]
    Saved(server, first).assert_passes()


@pytest.mark.parametrize("draw", ["uuid.uuid4().hex", "secrets.token_hex()", "os.urandom(9).hex()"])
def test_ids_and_tokens_give_what_they_gave(server, draw):
    source = f"import {draw.split('.')[0]}\ndef run(state):\n    return {{'key': {draw}}}"
    nodes = {"draw": {"code": {"source": source, "writes": ["key"]}}}
    saved = server.create(workflow("START -> draw", state={"key": "string"}, nodes=nodes))
    first, second = server.run(saved), server.run(saved)
    assert first["output"] != second["output"]
    Saved(server, first).assert_passes()


def test_map_items_get_their_own_replies_in_whatever_order_they_came(server, service):
    service.script["/n"] = [
        lambda sent: {
            "json": (n := int(sent["path"][3:])),
            "delay": (4 - n) / 50,
            "status": 404 if n == 2 else 200,
        }
    ]
    fetch = {"http": {"url": service.url + "/n/{{ n }}", "output": "got"}}
    node = each(
        "[0, 1, 2, 3]", fetch, {"got": "any"}, collect={"all": "got"}, on_item_error="skip", errors_to="bad"
    )
    run = server.run(workflow("START -> each", state={"all": "list", "bad": "list"}, nodes={"each": node}))
    assert run["output"]["all"] == [0, 1, 3]
    Saved(server, run).assert_passes()


def test_a_failure_that_cut_other_work_short(server, service):
    never = threading.Event()
    replies = {"/n/0": {"gate": never}, "/n/1": {}, "/n/2": {"status": 404, "delay": 0.1}}
    service.script["/n"] = [lambda sent: replies.get(sent["path"], {"gate": never})]
    fetch = {"http": {"url": service.url + "/n/{{ n }}"}}
    nodes = {
        "ask": {"approval": {"message": "Well?"}},
        "each": each("list(range(12))", fetch, concurrency=3),
        "slow": {"http": {"url": f"{service.url}/n/0"}},
    }
    run = server.run(workflow("START -> ask", "START -> each", "START -> slow", nodes=nodes))
    never.set()
    assert run["error"]["node"] == "each[2]/work"
    Saved(server, run).assert_passes()


@pytest.mark.parametrize("inside", [False, True])
def test_a_timeout_happens_again_at_once(server, service, inside):
    service.script["/slow"] = [{"delay": 60}]
    node = {"http": {"url": f"{service.url}/slow"}}
    node = {**(each("[1]", node) if inside else node), "timeout": 0.2}
    document = workflow("START -> slow.error -> after", nodes={"slow": node}, marks=["after"])
    test = Saved(server, server.run(document))
    assert test.run["output"] == {"log": ["after"]}
    test.assert_passes()


def test_a_cached_visit_gets_the_calls_of_the_one_that_filled_the_cache(server, model):
    model.say("Once.")
    saved = server.create(
        workflow("START -> ask", state={"text": "string"}, nodes={"ask": {**ASK, "cache": {"ttl": 600}}})
    )
    _, run = server.run(saved), server.run(saved)
    assert server.events(run, "node.finished")[0]["data"]["cached"]
    Saved(server, run).assert_passes()


def test_a_failed_run_its_resume_with_an_edit_and_its_fork(server, model):
    model.say("First.", "Second.")
    nodes = {
        "copy": {"set": {"values": {"seen": "n"}}},
        "ask": ASK,
        "divide": {"set": {"values": {"part": "10 // n"}}},
    }
    state = {"n": "integer", "seen": "integer", "part": "integer", "text": "string"}
    document = workflow("START -> copy -> ask -> divide", state=state, nodes=nodes)
    failed = Saved(server, server.run(document, {"n": 0}))
    resumed = Saved(server, server.act(failed.run, "resume", values={"n": 2}))
    before = server.events(failed.run, "node.started", "ask")[0]["seq"]
    forked = Saved(server, server.act(failed.run, "fork", before=before, values={"n": 5}))
    assert [(t.run["output"]["seen"], t.run["output"]["part"]) for t in (resumed, forked)] == [(0, 5), (0, 2)]
    for test in (failed, resumed, forked):
        test.assert_passes()
    edited = changed(document, "divide", values={"part": "20 // n"})
    for test in (resumed, forked):
        test.accept(edited)
    edited["state"]["n"] = {"type": "messages"}
    assert forked.replay(edited)["difference"]["kind"] == "input"


def test_a_run_that_was_paused_inside_a_map_edited_and_cancelled(server):
    node = each("[1, 2]", {"set": {"values": {"n": "n * 10"}}}, collect={"all": "n"})
    document = workflow("START -> each -> last", state={"all": "list"}, nodes={"each": node}, marks=["last"])
    run = server.run(document, pause_before=["each/work", "last"])
    paused = Saved(server, run)
    scope = server.events(run, "node.paused", "each[1]/work")[0]["data"]["scope"]
    assert server.act(run, "resume", scope=scope, values={"n": 7})["output"]["all"] == [10, 70]
    Saved(server, server.act(run, "cancel")).assert_passes()
    paused.assert_passes()


def test_a_step_that_was_discarded_and_a_step_limit_that_was_overcome(server):
    put = {"set": {"values": {"sum": "n"}}}
    state = {
        "n": "integer",
        "sum": {"type": "integer", "default": 1, "reducer": {"expression": "old // new"}},
    }
    run = server.run(workflow("START -> put", state=state, nodes={"put": put}))
    assert run["error"]["code"] == "bad-write"
    Saved(server, run).assert_passes()
    Saved(server, server.act(run, "resume", values={"n": 1})).assert_passes()

    again = {"router": {"cases": [{"port": "more", "when": "n < 4", "values": {"n": "n + 1"}}]}}
    run = server.run(
        workflow(
            "START -> go.more -> go",
            "go.else -> END",
            state={"n": "integer"},
            nodes={"go": again},
            max_steps=3,
        )
    )
    assert run["error"]["code"] == "step-limit"
    Saved(server, run).assert_passes()
    assert server.act(run, "resume")["status"] == "succeeded"
    Saved(server, run).assert_passes()


def test_a_run_that_went_on_after_a_crash_in_an_approved_call(fresh_server, service):
    server, never = fresh_server, threading.Event()
    server.ok("PUT", "/api/connections/default", service.connection)
    service.script["/refund"] = [{"gate": never}]
    service.say({"calls": [call("refund", {"amount": 9})]}, "Left alone.")
    run = server.run(agent(refund_tool(service), answer="messages"))
    server.ok("POST", f"/api/approvals/{run['approvals'][0]['id']}", {"choice": "approved"})
    eventually(lambda: service.requests["/refund"])
    path = f"/api/workflows/{run['workflow']}/tests"
    assert server.refusal("POST", path, {"run": run["id"], "name": "Soon"}) == (409, "still-running")
    server.kill()
    never.set()
    server.start()
    run = server.answer(server.settled(run)["approvals"][0], "rejected")
    assert "cut short" in run["output"]["answer"][1]["content"]
    Saved(server, run).assert_passes()


def test_a_workflow_tool_runs_again_with_its_own_replies_and_answers(server, model):
    nodes = {"ask": ASK, "check": {"approval": {"message": "Send it?"}}}
    inner = server.create(workflow("START -> ask -> check", state={"text": "string"}, nodes=nodes))
    model.say({"calls": [call("draft")]}, "A draft.", "Sent.")
    run = server.run(agent({"kind": "workflow", "name": "draft", "workflow": inner["id"]}, answer="messages"))
    test = Saved(server, server.answer(run["approvals"][0]))
    test.assert_passes()
    edited = changed(inner["document"], "ask", prompt="Rhyme.")
    server.ok("PUT", f"/api/workflows/{inner['id']}", {"document": edited, "revision": 1})
    assert [note["node"] for note in test.replay()["notes"]] == ["helper.draft[0]/ask"]
