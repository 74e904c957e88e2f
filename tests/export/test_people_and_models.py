"""Approvals at the terminal, models, agents and their tools, and knowledge."""

import json

import pytest

from graphwright.examples import gallery, sample_documents
from tests.support.agents import ADD, agent, refund_tool, told
from tests.support.documents import workflow
from tests.support.exports import run_script, without_ids
from tests.support.knowledge import Base
from tests.support.mcp_server import serving
from tests.support.services import call


def test_approvals_are_asked_at_the_terminal_from_any_depth(exported, capsys):
    ask = {"approval": {"message": "Keep {{ name }}?", "edit": ["name"]}}
    item = {"state": {"name": "string"}, "nodes": {"ask": ask}, "edges": ["START -> ask.approved -> END"]}
    each = {
        "map": {
            "over": "['x', 'y']",
            "inputs": {"name": "item"},
            "collect": {"kept": "name"},
            "graph": item,
            "concurrency": 1,
        }
    }
    gate = {"approval": {"message": "Go?", "edit": ["log"], "comment_to": "why", "answer_to": "who"}}
    inner = {"marks": ["a", "b"], "nodes": {"gate": gate}, "edges": ["START -> a -> gate.rejected -> b"]}
    document = workflow(
        "START -> sub -> each",
        state={"kept": "list", "why": "string", "who": "object"},
        nodes={"sub": {"subgraph": {"graph": inner}}, "each": each},
    )
    typed = ["perhaps", "rejected", "[oops", '["mine"]', "Too dear", "approved", "", "approved", "z"]
    output = exported(document, typed=typed)
    assert output.pop("who").items() >= {"choice": "rejected", "by": "terminal"}.items()
    assert output == {"kept": ["x", "z"], "why": "Too dear", "log": ["mine", "b"]}
    assert "Keep y?" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="Run it at a terminal"):
        exported(document)


@pytest.mark.parametrize(("money", "log"), [("approved", ["pay"]), ("rejected", ["decline"])])
def test_two_sign_offs(exported, money, log):
    nodes = {name: {"approval": {"message": name}} for name in ("legal", "money")}
    document = workflow(
        "START -> legal.approved -> meet -> pay",
        "START -> money.approved -> meet.incomplete -> decline",
        marks=["pay", "decline"],
        nodes={**nodes, "meet": {"join": {"require": "all"}}},
    )
    assert exported(document, typed=["approved", money]) == {"log": log}


def test_a_failure_beside_an_approval_is_handled_once(exported):
    nodes = {"bad": {"fail": {"message": "No"}, "error_to": "why"}, "ask": {"approval": {"message": "Go?"}}}
    document = workflow(
        "START -> bad.error -> a",
        "START -> ask.approved -> b",
        marks=["a", "b"],
        state={"why": "object"},
        nodes=nodes,
    )
    why = {"code": "stopped", "type": "Stopped", "message": "No", "node": "bad", "status": None}
    assert exported(document, typed=["approved"]) == {"why": why, "log": ["a", "b"]}


def test_waits_and_deadlines(exported):
    nodes = {
        "nap": {"wait": {"seconds": "0.01"}},
        "paid": {"wait": {"event": "paid", "output": "data", "seconds": "600"}},
        "ask": {"approval": {"message": "Quick!", "deadline": 1e-9}},
    }
    document = workflow(
        "START -> nap -> paid -> ask.expired -> late", marks=["late"], nodes=nodes, state={"data": "any"}
    )
    assert exported(document, typed=['{"sum": 3}', "approved"]) == {"data": {"sum": 3}, "log": ["late"]}


@pytest.mark.parametrize("given", [{}, {"x": "1"}, {"x": 1, "y": 2}])
def test_bad_input_is_refused(exported, given):
    with pytest.raises(SystemExit, match=r"`[xy]`"):
        exported(workflow("START -> END", state={"x": "integer", "y": "integer"}, input=["x"]), given)


@pytest.fixture
def same_requests(server, model, exported):
    """Both give one output, having sent the model the same."""

    def sent():
        keys = ("messages", "tools", "response_format", "temperature", "max_tokens", "model")
        return [{key: request["json"].get(key) for key in keys} for request in model.requests["model"]]

    def run(document, replies, input=None):
        model.say(*replies)
        served, requests = server.run(document, input), sent()
        model.say(*replies)
        assert without_ids(exported(document, input)) == without_ids(served["output"])
        assert sent() == requests
        return served["output"]

    return run


def test_classify_and_a_models_options(same_requests):
    classes = [
        {"port": "yes", "description": "It is {{{ fine }}."},
        {"port": "no", "description": "It isn't."},
    ]
    reply = {"history": "chat", "history_messages": 2, "output": "chat", "temperature": 0, "max_tokens": 9}
    document = workflow(
        "START -> sort.no -> reply",
        state={"chat": "messages", "kind": "string"},
        nodes={
            "sort": {
                "classify": {"history": "chat", "system": "Be fair.", "classes": classes, "output": "kind"}
            },
            "reply": {"llm": {**reply, "model": "scripted-large"}},
        },
    )
    assert same_requests(document, ['{"choice": "no"}', "Sorry"], {"chat": ["a", "b", "c"]})["kind"] == "no"


def test_an_agent_with_each_kind_of_its_own_tools(same_requests, model):
    model.script["/refund"] = [{"json": "paid"}]
    double = workflow("START -> d", state={"n": "integer"}, nodes={"d": {"set": {"values": {"n": "n * 2"}}}})
    tools = [
        ADD,
        refund_tool(model, approval=False),
        {"kind": "workflow", "name": "dou-ble", "workflow": "w"},
    ]
    document = {**agent(*tools, answer="messages"), "workflows": {"w": double}}
    calls = [
        call("add", {"a": 1, "b": 2}),
        call("refund", {"amount": 5}),
        call("dou-ble", {"n": 4}),
        call("nope"),
    ]
    same_requests(document, [{"calls": calls}, "Done"])
    assert told(model)[:3] == ["3", '"paid"', "8"]


def test_an_agents_answer_is_asked_for_again_in_its_shape(same_requests):
    document = agent(ADD, answer="object", schema={"type": "object", "required": ["sum"]})
    assert same_requests(document, ["Three", '{"sum": 3}']) == {"answer": {"sum": 3}}


def test_the_supervisor_runs_its_specialists(exported, service):
    analyst, writer = call("analyst", {"question": "Growth?"}), call("writer", {"brief": "Say 75%"})
    service.say({"calls": [analyst]}, "75%", {"calls": [writer]}, "Up by 75%.", "Sales grew by 75%.")
    assert exported(gallery()["supervisor"]) == {"result": "Sales grew by 75%."}
    assert told(service) == ["75%", "Up by 75%."]


def test_an_approved_call_runs_once_though_the_model_is_retried(exported, service):
    service.script["/refund"] = [{"json": "paid"}]
    service.say(
        {"calls": [call("refund", {"amount": 1}), call("refund", {"amount": 2})]}, {"status": 503}, "Done"
    )
    document = agent(refund_tool(service), policies={"retry": {"initial_interval": 0, "jitter": False}})
    typed = ["approved", '{"amount": 5}', "", "rejected", "", "Once is enough"]
    assert exported(document, typed=typed) == {"answer": "Done"}
    assert [request["json"] for request in service.requests["/refund"]] == [{"amount": 5}]
    assert told(service)[1] == "A person rejected this call. It was not run. Their reason: Once is enough"


def test_an_mcp_servers_tools(exported, service, monkeypatch):
    notes = []
    entry = {"kind": "mcp", "connection": "my-notes", "only": ["notes.save"], "approval": True}
    service.say({"calls": [call("notes_save", {"text": "Tea"})]}, "Kept")
    with serving(notes) as connection:
        monkeypatch.setenv("MY_NOTES_BASE_URL", connection["base_url"])
        monkeypatch.setenv("MY_NOTES_HEADERS", json.dumps(connection["headers"]))
        assert exported(agent(entry), typed=["approved", "", ""]) == {"answer": "Kept"}
    assert (notes, told(service)) == (["Tea"], ["Saved note 1."])


def test_a_connections_secrets_stay_with_its_origin(exported, service, monkeypatch):
    with type(service)({"/there": [{"json": "ok"}]}) as elsewhere:
        service.script["/moved"] = [{"status": 302, "headers": {"Location": f"{elsewhere.url}/there"}}]
        monkeypatch.setenv("CRM_BASE_URL", service.url)
        monkeypatch.setenv("CRM_HEADERS", json.dumps({"X-Key": "secret"}))
        node = {"http": {"connection": "crm", "url": "/moved", "output": "body"}}
        assert exported(workflow("START -> get", state={"body": "any"}, nodes={"get": node})) == {
            "body": "ok"
        }
    assert service.requests["/moved"][0]["headers"]["X-Key"] == "secret"
    assert "X-Key" not in elsewhere.requests["/there"][0]["headers"]


def test_retrieval_finds_the_servers_passages_in_the_file_beside_it(server, model, tmp_path):
    knowledge = Base(server)
    for name, content in {**sample_documents(), "退款.txt": "退款需要七天。"}.items():
        knowledge.add(name, content)
    base = knowledge.name
    find = {"retrieve": {"knowledge": base, "query": "{{ question }}", "output": "found", "text_to": "text"}}
    helper = {
        "agent": {
            "prompt": "Go.",
            "output": "chat",
            "tools": [{"kind": "knowledge", "name": "s", "base": base}],
        }
    }
    state = {"question": "string", "found": "list", "text": "string", "chat": "messages"}
    document = workflow("START -> find -> helper", state=state, nodes={"find": find, "helper": helper})
    python = server.ok("POST", "/api/export", {"document": document, "as": "python"})
    (script := tmp_path / python["filename"]).write_text(python["text"], encoding="utf-8")
    with pytest.raises(SystemExit, match="Export the passages too"):
        run_script(script)
    passages = server.ok("POST", "/api/export", {"document": document, "as": "passages"})
    (tmp_path / python["passages"]).write_text(passages["text"], encoding="utf-8")
    for question in ("How are refunds paid?", "退款"):
        replies, given = [{"calls": [call("s", {"query": "parcel"})]}, "Done"], {"question": question}
        model.say(*replies)
        served = server.run(document, given)["output"]
        model.say(*replies)
        assert without_ids(run_script(script, given)) == without_ids(served)
        assert served["found"]


def test_without_accounts_nobody_started_the_run_and_no_assignee_is_worked_out(exported):
    ask = {"approval": {"message": "Go?", "assignees": "{}[_run.starter]"}}
    note = {"set": {"values": {"who": "[_run.starter, _run.starter_email]"}}}
    nodes = {"ask": ask, "note": note}
    document = workflow("START -> ask.approved -> note", state={"who": "list"}, nodes=nodes)
    assert exported(document, typed=["approved"]) == {"who": [None, None]}
