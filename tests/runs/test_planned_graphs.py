import json

import pytest

from graphwright.examples import gallery
from tests.support.agents import details
from tests.support.documents import workflow
from tests.support.plans import announcement, asking, giving, planned, running
from tests.support.publishing import Published, bearer
from tests.support.saved_tests import Saved, changed


def starts(server, run, node):
    return [event["seq"] for event in server.events(run, "node.started", node)]


def each_plan(**short):
    inner = {"state": {"plan": "object", "total": "integer"}, "edges": ["START -> go"]}
    graph = {**inner, "nodes": {"go": planned("set", "approval")}}
    each = {"over": "plans", "graph": graph, "inputs": {"plan": "item"}, "collect": {"totals": "total"}}
    state = {"plans": "list", "totals": "list"}
    return workflow("START -> each", state=state, nodes={"each": {"map": each}}, **short)


def test_the_example_mends_a_refused_plan_and_runs_the_next(server, model):
    wrong = changed(announcement(), "naming", connection="other")
    model.say(json.dumps(wrong), json.dumps(announcement()), "Moon", "Moon", "Now open")
    [approval] = server.run(gallery()["planned-steps"])["approvals"]
    assert "The connection `other` isn't allowed" in approval["refusals"]["plan"]
    run = server.answer(approval)
    assert (run["approvals"][0]["values"], run["approvals"][0]["refusals"]) == ({"plan": announcement()}, {})
    first, second = (json.dumps(request["json"]["messages"]) for request in model.requests["model"])
    assert "## router" in first
    assert "The connection `other` isn't allowed" in second
    run = server.answer(run["approvals"][0])
    assert run["output"] == {"result": "Now open"}
    Saved(server, run).assert_passes()
    [start] = starts(server, run, "carry_out/announce")
    before = server.ok("GET", f"/api/runs/{run['id']}/steps/{start}")["before"]
    assert (before["name"], before["slogan"]) == ("Moon", "Moon")
    fork = server.act(run, "fork", before=starts(server, run, "carry_out/slogan")[0])
    assert (fork["output"], starts(server, fork, "carry_out/naming")) == (run["output"], [])


def test_a_refused_plan_fails_with_diagnostics_and_a_resume_takes_a_mended_one(server):
    run = server.run(running("set"), {"plan": giving("m")})
    assert (run["error"]["code"], run["error"]["node"]) == ("invalid-workflow", "go")
    assert [(d["code"], d["node"]) for d in run["error"]["diagnostics"]] == [("unknown-field", "work")]
    assert server.act(run, "resume", values={"plan": giving("3")})["output"]["total"] == 3


def test_an_approval_warns_only_of_an_unedited_plan_that_no_node_would_run(server):
    nodes = {"ask": {"approval": {"message": "Run it?", "edit": ["plan"]}}, "go": planned("llm")}
    nodes["other"] = planned("set")
    state = {"plan": "object", "total": "integer"}
    saved = server.create(workflow("START -> ask.approved -> go -> other", state=state, nodes=nodes))
    assert server.run(saved, {"plan": giving("1")})["approvals"][0]["refusals"] == {}
    [approval] = server.run(saved, {"plan": giving("m")})["approvals"]
    assert approval["refusals"].keys() == {"plan"}
    edit = {"values": {"plan": giving("1")}, "revision": 0}
    assert server.ok("POST", f"/api/approvals/{approval['id']}/preview", edit)["refusals"] == {}


def test_without_any_url_a_request_stays_under_the_base_url(server, service):
    server.ok("PUT", "/api/connections/shop", {"kind": "http", "base_url": f"{service.url}/public"})
    service.script["/public"] = [{"json": 1}]
    saved = server.create(running("http", "subgraph", allow={"connections": ["shop"], "any_url": False}))

    def error_for(url):
        fetch = {"http": {"connection": "shop", "url": url, "keep_slashes": "'/'" in url}}
        inner = {"subgraph": {"graph": {"nodes": {"fetch": fetch}, "edges": ["START -> fetch"]}}}
        plan = workflow("START -> inner", state={"n": "integer"}, nodes={"inner": inner})
        return server.run(saved, {"plan": plan})["error"]

    for url in ("/../admin", "/.{{ '' }}./admin", "/..{{ '/' }}admin", "/{{ '..' }}/admin", "/%2e%2E/admin"):
        assert "would leave the connection's base URL" in error_for(url)["message"]
    assert error_for("/a..b?from=/../") is None
    assert [request["path"] for sent in service.requests.values() for request in sent] == [
        "/public/a..b?from=/../"
    ]


def test_a_rename_outside_leaves_the_plans_own_fields_alone(server):
    edit = {"kind": "rename_field", "old": "plan", "new": "steps"}
    body = {"document": running("set", inputs={"plan": "plan"}), "edit": edit}
    config = server.ok("POST", "/api/edit", body)["document"]["nodes"][0]["config"]
    assert (config["document"], config["inputs"]) == ("steps", {"plan": "steps"})


def test_it_leaves_by_the_exits_that_are_wired(server):
    state = {"plan": "object", "total": "integer"}
    edges = ["START -> go -> usual", "go.early -> early"]
    document = workflow(*edges, state=state, nodes={"go": planned("set")}, marks=["usual", "early"])
    for ending, log in (["work -> END:early"], ["early"]), ([], ["usual"]):
        assert server.run(document, {"plan": giving("1", edges=ending)})["output"]["log"] == log


def test_a_plan_that_runs_itself_stops_at_the_limit(server):
    again = planned("subgraph", inputs={"plan": "plan"}, outputs={})
    document = workflow("START -> go", state={"plan": "object"}, nodes={"go": again})
    error = server.run(document, {"plan": document})["error"]
    assert (error["node"], error["diagnostics"][0]["code"]) == ("/".join(["go"] * 11), "too-large")


@pytest.mark.parametrize("branches", ["lockstep", "independent"])
def test_each_item_keeps_its_own_document(server, branches):
    run = server.run(each_plan(branches=branches), {"plans": [asking("1", "a"), asking("2", "b")]})
    one, two = sorted(run["approvals"], key=lambda approval: approval["node"])
    server.answer(two, values={"b": 20})
    run = server.answer(one)
    assert run["output"]["totals"] == [1, 20]
    [end] = starts(server, run, "each[1]/go/end")
    report = server.ok("GET", f"/api/runs/{run['id']}/steps/{end}")
    assert (report["fields"].keys(), report["after"]) == ({"n", "b"}, {"n": 20, "b": 20})
    assert server.ok("POST", f"/api/runs/{run['id']}/try", {"before": end})["writes"] == {"n": 20}
    fork = server.act(run, "fork", before=end, values={"b": 7})
    assert fork["output"]["totals"] == [1, 7]
    assert len(details(server, fork, "graph")) == 2
    for each in run, fork:
        Saved(server, each, each["id"]).assert_passes()


def test_each_pass_of_a_loop_has_its_own_document(server):
    more = {"router": {"cases": [{"port": "more", "when": "total < 2"}]}}
    nodes = {"go": planned("set", "approval", document="plans[total]"), "again": more}
    state = {"plans": "list", "total": "integer"}
    document = workflow("START -> go -> again.more -> go", state=state, nodes=nodes)
    run = server.run(document, {"plans": [asking("1", "a"), asking("2", "b")]})
    run = server.answer(server.answer(run["approvals"][0])["approvals"][0])
    first, second = starts(server, run, "go/end")
    reports = [server.ok("GET", f"/api/runs/{run['id']}/steps/{seq}")["before"] for seq in (first, second)]
    assert reports == [{"n": 0, "a": 1}, {"n": 0, "b": 2}]
    assert server.act(run, "fork", before=first, values={"a": 5})["output"]["total"] == 5


def test_a_document_that_would_now_be_another_stays_through_a_crash_and_a_fork(fresh_server):
    server = fresh_server
    source = repr(asking("1")).replace("{'n': 'kept'}", "{'n': str(int(_run['id'][:6], 16))}")
    run = server.run(running("set", "approval", document=source))
    [shown] = details(server, run, "graph")
    number = int(shown["document"]["nodes"][2]["config"]["values"]["n"])
    server.kill()
    server.start()
    run = server.answer(run["approvals"][0])
    fork = server.act(run, "fork", before=starts(server, run, "go/end")[0])
    assert (run["output"]["total"], fork["output"]["total"]) == (number, number)
    Saved(server, run).assert_passes()


def failing(value):
    nodes = {"work": {"set": {"values": {"n": value}}}, "end": {"set": {"values": {"n": "n // d"}}}}
    return workflow("START -> work -> end", state={"n": "integer", "d": "integer"}, nodes=nodes)


def test_a_resume_with_another_plan_keeps_no_result_of_the_old_one(server):
    run = server.run(running("set"), {"plan": failing("10")})
    mended = changed(failing("20"), "end", values={"n": "n + 1"})
    run = server.act(run, "resume", values={"plan": mended})
    assert run["output"]["total"] == 21
    Saved(server, run).assert_passes()


def test_a_resume_with_another_plan_does_not_pay_twice(server, service):
    pay = {"http": {"method": "POST", "url": f"{service.url}/pay", "json": "{'n': n}"}}
    service.script["/pay"] = [{"json": 1}]

    def plan(last):
        nodes = {"pay": pay, "end": {"set": {"values": {"n": last}}}}
        return workflow("START -> pay -> end", state={"n": "integer"}, nodes=nodes)

    run = server.run(running("set", "http"), {"plan": plan("1 // n")})
    assert server.act(run, "resume", values={"plan": plan("4")})["output"]["total"] == 4
    assert len(service.requests["/pay"]) == 1


@pytest.mark.parametrize(("types", "status"), [(["set", "llm"], "succeeded"), (["llm"], "failed")])
def test_a_resume_on_the_latest_draft_goes_on_inside_if_that_is_still_allowed(server, types, status):
    saved = server.create(running("set"))
    run = server.run(saved, {"plan": failing("10")})
    scope = server.events(run, "node.started", "go/end")[0]["data"]["scope"]
    server.ok(
        "PUT", f"/api/workflows/{saved['id']}", {"revision": saved["revision"], "document": running(*types)}
    )
    run = server.act(run, "resume", latest=True, scope=scope, values={"d": 5})
    assert (run["status"], len(starts(server, run, "go/work"))) == (status, 1)


def test_a_caller_does_not_get_what_a_person_rejected_inside_a_plan(server):
    nodes = {
        "work": {"set": {"values": {"text": "'Rude words'"}}},
        "gate": {"approval": {"message": "Send?", "show": ["text"]}},
    }
    plan = workflow("START -> work -> gate", state={"text": "string"}, nodes=nodes)
    go = planned("set", "approval", document=repr(plan), outputs={"reply": "text"})
    flow = Published(server, workflow("START -> go", state={"reply": "string"}, nodes={"go": go}))
    key = bearer(flow.add("keys"))
    for choice, output in ("rejected", {}), ("approved", {"reply": "Rude words"}):
        run = flow.start(headers=key)
        server.answer(server.settled(run)["approvals"][0], choice)
        assert server.call("GET", f"/api/runs/{run['id']}", headers=key)[1]["output"] == output


def test_publishing_names_a_missing_connection_and_exporting_says_that_it_needs_a_server(server):
    document = {**running("http", allow={"connections": ["crm"]}), "input": ["plan"], "output": ["total"]}
    path = f"/api/workflows/{server.create(document)['id']}"
    assert "no connection `crm`" in json.dumps(server.call("POST", f"{path}/versions", {}))
    status, answer = server.call("GET", f"{path}/export?as=python")
    assert (status, "needs a server" in answer["error"]["message"]) == (422, True)
