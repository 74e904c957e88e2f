"""What a program gains: the inbox, recovery, forks and saved tests."""

import json
import subprocess
from copy import deepcopy

import pytest

from tests.support.documents import workflow
from tests.support.server import COMMAND, Server, eventually

HEAD = """
import operator, os, time
from pathlib import Path
from typing import Annotated, TypedDict
from langgraph.config import get_store, get_stream_writer
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, Send, interrupt

class State(TypedDict):
    folder: str
    name: str
    log: Annotated[list, operator.add]

def note(state, text):
    with open(Path(state["folder"], "calls"), "a") as file:
        file.write(text + " ")
    return {"log": [text]}

def chain(*nodes, **options):
    return StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__).compile(**options)
"""
PAYING = """
def charge(state): return note(state, "charge")
def confirm(state): return {"name": interrupt({"question": "Who?", "amount": 5})}
def ship(state):
    note(state, "begin")
    while not Path(state["folder"], "go").exists(): time.sleep(0.01)
    get_store().put(("orders",), "count", {"n": len(get_store().search(("orders",))) + 1})
    return note(state, "ship")
graph = chain(charge, confirm, ship)
"""


@pytest.fixture(scope="module")
def paying(project):
    return project.module(HEAD + PAYING)


def calls(folder):
    return (folder / "calls").read_text().split() if (folder / "calls").exists() else []


def answer(server, run, value):
    return server.answer(run["approvals"][0], "answered", values={"answer": value})


def program_node(module, **config):
    inputs, outputs = {"folder": "folder"}, {"result": "[name, log]"}
    return {"langgraph": {"graph": f"{module}:graph", "inputs": inputs, "outputs": outputs, **config}}


def around(module, **policies):
    nodes = {"it": {**program_node(module), **policies}}
    return workflow("START -> it", nodes=nodes, state={"folder": "string", "result": "any"})


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_crash_repeats_only_the_inner_step_that_was_running(tmp_path, project, paying, database, request):
    environment = {"GRAPHWRIGHT_PROJECT": str(project.path)}
    if database == "postgres":
        environment["GRAPHWRIGHT_DATABASE_URL"] = request.getfixturevalue("database_url")
    with Server(tmp_path / "server", environment=environment) as server:
        run = server.run(around(paying), {"folder": str(tmp_path)})
        [approval] = run["approvals"]
        assert (approval["message"], approval["values"]["value"]["amount"]) == ("Who?", 5)
        server.ok(
            "POST", f"/api/approvals/{approval['id']}", {"choice": "answered", "values": {"answer": "Ada"}}
        )
        eventually(lambda: "begin" in calls(tmp_path))
        server.kill()
        server.start()
        eventually(lambda: calls(tmp_path).count("begin") == 2)
        (tmp_path / "go").touch()
        assert server.ended(run)["output"]["result"] == ["Ada", ["charge", "ship"]]
    assert calls(tmp_path) == ["charge", "begin", "begin", "ship"]


def test_a_cancelled_run_stores_nothing_more_and_resumes_at_its_inner_step(project_server, paying, tmp_path):
    server = project_server
    run = server.run(around(paying), {"folder": str(tmp_path)})
    server.ok("POST", f"/api/approvals/{run['approvals'][0]['id']}", {"choice": "answered"})
    eventually(lambda: "begin" in calls(tmp_path))
    assert server.act(run, "cancel")["status"] == "cancelled"
    server.ok("POST", f"/api/runs/{run['id']}/resume", {})
    eventually(lambda: calls(tmp_path).count("begin") == 2)
    (tmp_path / "go").touch()
    assert server.ended(run)["output"]["result"] == [None, ["charge", "ship"]]
    assert calls(tmp_path) == ["charge", "begin", "begin", "ship"]


def test_each_item_of_a_map_in_a_subgraph_has_its_own_checkpoints(project_server, paying, tmp_path):
    (tmp_path / "go").touch()
    item = {"state": {"folder": "string", "result": "any"}, "nodes": {"it": program_node(paying)}}
    each = {"over": "[1, 2]", "inputs": {"folder": "folder"}, "collect": {"names": "result[0]"}}
    inner = {"nodes": {"each": {"map": {**each, "graph": {**item, "edges": ["START -> it"]}}}}}
    nodes = {"sub": {"subgraph": {"graph": {**inner, "edges": ["START -> each"]}}}}
    document = workflow("START -> sub", nodes=nodes, state={"folder": "string", "names": "list"})
    run = project_server.run(document, {"folder": str(tmp_path)})
    for approval in run["approvals"]:
        run = project_server.answer(approval, "answered", values={"answer": approval["node"]})
    assert run["output"]["names"] == ["sub/each[0]/it", "sub/each[1]/it"]
    assert calls(tmp_path).count("charge") == 2


def with_approval_before(document, target, **config):
    document = deepcopy(document)
    for edge in document["edges"]:
        edge["target"] = "check" if edge["target"] == target else edge["target"]
    document["nodes"].append({"id": "check", "type": "approval", "config": {"message": "Go?", **config}})
    document["edges"].append({"source": "check", "port": "approved", "target": target})
    return document


def test_a_drawing_takes_an_approval_a_fork_and_a_saved_test(project_server, importer, paying, tmp_path):
    server = project_server
    (tmp_path / "go").touch()
    saved = server.create(with_approval_before(importer(paying).document, "ship", edit=["name"]))
    run = answer(server, server.run(saved, {"folder": str(tmp_path)}), "Ada")
    run = server.answer(run["approvals"][0], values={"name": "Bo"})
    assert (run["output"]["name"], run["output"]["log"]) == ("Bo", ["charge", "ship"])

    [started] = server.events(run, "node.started", "ship")
    fork = server.act(run, "fork", before=started["seq"], values={"log": ["edited"]})
    assert fork["output"]["log"] == ["edited", "ship"]

    server.ok("POST", f"/api/workflows/{saved['id']}/tests", {"run": run["id"], "name": "Paid"})
    results = server.ok("POST", f"/api/workflows/{saved['id']}/tests/run", {})
    assert [result["passed"] for result in results["items"]] == [True], results
    assert calls(tmp_path) == ["charge", "begin", "ship", "begin", "ship"]


@pytest.mark.parametrize("name", ["chat_memory", "subgraphs"])
def test_a_saved_test_passes_though_ids_are_made_up(project_server, importer, name):
    server, given = project_server, {"messages": ["Hi"], "context": {"user": "bo"}}
    saved = server.create(importer(name).document)
    run = server.run(saved, given if name == "chat_memory" else {"configurable": {"suffix": ""}})
    while run["approvals"]:
        run = answer(server, run, "x")
    server.ok("POST", f"/api/workflows/{saved['id']}/tests", {"run": run["id"], "name": "Same"})
    results = server.ok("POST", f"/api/workflows/{saved['id']}/tests/run", {})
    assert [result["passed"] for result in results["items"]] == [True], results


def test_tasks_that_an_approval_turned_away_dont_run_later(project_server, importer):
    document = with_approval_before(importer("map_reduce").document, "write")
    document["edges"].append({"source": "check", "port": "rejected", "target": "plan"})
    run = project_server.run(document, {"topics": ["a"]})
    run = project_server.answer(project_server.answer(run["approvals"][0], "rejected")["approvals"][0])
    assert run["output"]["report"] == "a: plain"


def test_a_failed_run_goes_on_with_mended_code(project_server, project, tmp_path):
    source = (
        HEAD
        + 'def one(s): return note(s, "one")\ndef two(s): return {"name": 1 / 0}\ngraph = chain(one, two)'
    )
    module = project.module(source)
    run = project_server.run(around(module), {"folder": str(tmp_path)})
    line = source.lstrip().split("\n").index('def two(s): return {"name": 1 / 0}') + 1
    assert (run["error"]["code"], run["error"]["type"]) == ("code-error", "ZeroDivisionError")
    assert f"{module}.py, line {line}" in run["error"]["message"]
    steps = [
        e["data"] for e in project_server.events(run, "node.detail") if e["data"]["kind"] == "inner_step"
    ]
    assert [(step["path"], step["status"]) for step in steps] == [(["one"], "finished"), (["two"], "failed")]
    project.write(f"{module}.py", source.replace("1 / 0", '"mended"'))
    assert project_server.act(run, "resume")["output"]["result"] == ["mended", ["one"]]
    assert calls(tmp_path) == ["one"]


def test_a_static_interrupt_still_holds_its_node_back(project_server, project, importer, tmp_path):
    nodes = 'def one(s): return note(s, "one")\ndef pay(s): return note(s, "pay")\n'
    imported = importer(project.module(HEAD + nodes + 'graph = chain(one, pay, interrupt_before=["pay"])'))
    assert "interrupt_before" in imported.notes[0]
    for choice, status, made in (
        ("rejected", "failed", ["one"]),
        ("approved", "succeeded", ["one", "one", "pay"]),
    ):
        [approval] = project_server.run(imported.document, {"folder": str(tmp_path)})["approvals"]
        assert approval["message"] == "The program has stopped before `pay`. Go on?"
        run = project_server.answer(approval, choice)
        assert (run["status"], calls(tmp_path)) == (status, made), run["error"]


def test_an_answer_must_fit_the_interrupts_schema(project_server, project):
    module = project.module(
        HEAD + 'def ask(s): return {"name": interrupt("N?", response_schema=int)}\ngraph = chain(ask)'
    )
    run = project_server.run(around(module))
    path = f"/api/approvals/{run['approvals'][0]['id']}"
    for values in {"answer": "many"}, {}:
        assert project_server.refusal("POST", path, {"choice": "answered", "values": values}) == (
            422,
            "bad-input",
        )
    assert answer(project_server, run, 3)["output"]["result"] == [3, []]


def test_tokens_stream_and_count_against_the_budget(project_server, project, importer, service):
    service.say("one two three")
    module = project.module(
        HEAD
        + f"""
from langchain_openai import ChatOpenAI
url = {service.connection["base_url"]!r}
model = ChatOpenAI(model="gpt-4o", base_url=url, api_key="k", stream_usage=True)
def chat(state):
    get_stream_writer()({{"progress": 1}})
    return {{"messages": [model.invoke(state["messages"]), model.invoke("Again")]}}
graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat")
"""
    )
    document = importer(module).document
    run = project_server.run(document, {"messages": "Count"})
    assert [m["content"] for m in run["output"]["messages"]] == ["Count", "one two three", "one two three"]
    tokens = [event["data"] for event in project_server.events(run, "token", "chat")]
    assert "".join(token["text"] for token in tokens) == "one two three" * 2
    assert run["usage"]["total_tokens"] > 0
    assert '"progress": 1' in json.dumps(project_server.events(run, "node.detail"))
    run = project_server.run({**document, "budget": {"tokens": 1}}, {"messages": "Count"})
    assert (run["error"]["code"], len(service.requests["model"])) == ("over-budget", 3)


def test_the_store_belongs_to_one_workflow_and_a_trial_leaves_it_alone(project_server, project, importer):
    source = """
def count(state):
    store = get_store()
    store.put(("a", "b"), str(len(store.search(("a",), limit=99))), {"at": {1}})
    store.put(("ab",), "gone", {})
    store.delete(("ab",), "gone")
    items = store.search(("a",), limit=99)
    assert store.get(("ab",), "gone") is None and store.get(("a", "b"), "0").value == {"at": {1}}
    return {"log": [[item.key for item in items], store.list_namespaces()]}
graph = chain(count)
"""
    server, document = project_server, importer(project.module(HEAD + source)).document
    saved = server.create(document)
    run = server.run(saved)
    [started] = server.events(run, "node.started")
    assert server.act(run, "try", before=started["seq"])["writes"]["log"][0] == ["0", "1"]
    assert server.run(saved)["output"]["log"] == [["0", "1"], [["a", "b"]]]
    assert server.run(document)["output"]["log"][0] == ["0"]
    server.ok("DELETE", f"/api/workflows/{saved['id']}")


@pytest.mark.parametrize("whole", [False, True])
def test_a_value_that_cant_be_stored_names_its_node_and_line(project_server, project, importer, whole):
    module = project.module(HEAD + 'def make(s): return {"name": open(os.devnull)}\ngraph = chain(make)')
    error = project_server.run(importer(module, whole=whole).document)["error"]
    assert error["code"] == "bad-write"
    assert error["message"].startswith(f"`make` ({module}.py, line 20) gave a `TextIOWrapper`"), error


def test_what_changed_since_the_import_is_refused(project_server, project, importer):
    source = HEAD + "def one(s): return None\ndef two(s): return None\ngraph = chain(one, two)"
    module = project.module(source)
    document = importer(module).document
    for old, new, words in [
        (
            "def one(s): return None",
            'def one(s): return Command(goto="two")',
            "`one` went to `two`, which isn't drawn",
        ),
        ("two", "three", "has no node `two`"),
        ("Annotated[list, operator.add]", "list", "has no reducer for `log`"),
    ]:
        project.write(f"{module}.py", source.replace(old, new))
        assert words in project_server.run(document, {"log": [1]})["error"]["message"]


def test_input_is_never_taken_for_a_mark(project_server, importer):
    saved = project_server.create(importer("pydantic_state").document)
    body = {"input": {"lines": [{"__type__": "pydantic_state:Line", "price": "1"}]}}
    assert project_server.refusal("POST", f"/api/workflows/{saved['id']}/runs", body) == (422, "bad-input")


def test_a_resume_that_starts_a_program_over_says_so(project_server, paying, tmp_path):
    server, document = project_server, around(paying)
    saved = server.create(document)
    run = server.run(saved, {"folder": str(tmp_path)})
    server.act(run, "cancel")
    document["nodes"][0]["config"]["outputs"] = {"result": "name"}
    server.ok("PUT", f"/api/workflows/{saved['id']}", {"document": document, "revision": saved["revision"]})
    preview = server.ok("POST", f"/api/runs/{run['id']}/resume/preview", {"latest": True})
    assert [call["node"] for call in preview["repeats"]["calls"]] == ["it"]
    (tmp_path / "go").touch()
    run = answer(server, server.act(run, "resume", latest=True), "Ada")
    assert (run["output"]["result"], calls(tmp_path)) == ("Ada", ["charge", "charge", "begin", "ship"])


def test_the_test_command_calls_the_projects_reducers(project_server, project, importer, tmp_path):
    saved = project_server.create(importer("parallel").document)
    run = project_server.run(saved, {"log": []})
    project_server.ok("POST", f"/api/workflows/{saved['id']}/tests", {"run": run["id"], "name": "Same"})
    exported = project_server.ok("GET", f"/api/workflows/{saved['id']}/export?tests=true")
    (file := tmp_path / "parallel.json").write_text(json.dumps(exported))
    done = subprocess.run([COMMAND, "test", file, "--project", project.path], capture_output=True, text=True)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done


def test_a_node_whose_tasks_were_all_taken_out_doesnt_run(project_server, importer):
    document = with_approval_before(importer("agent").document, "tools", edit=["tools_tasks"])
    run = project_server.run(document, {"messages": "Book"})
    run = project_server.answer(run["approvals"][0], values={"tools_tasks": []})
    assert "`tools` was reached with no task in `tools_tasks`" in run["error"]["message"]


def test_an_approval_shows_the_default_that_the_program_will_use(project_server, importer):
    document = with_approval_before(importer("pydantic_state").document, "price", edit=["tax"])
    [approval] = project_server.run(document, {"lines": [{"price": "1", "count": 3}]})["approvals"]
    assert approval["values"] == {"tax": 0.5}
    assert project_server.answer(approval, values={"tax": 0})["output"]["total"] == "3"


def test_a_function_makes_the_graph_from_the_runs_config(project_server, project, importer):
    source = """
def graph(config):
    def greet(state, runtime): return {"name": config["configurable"].get("name"), "log": [runtime.context]}
    return chain(greet)
"""
    document = importer(project.module(HEAD + source)).document
    output = project_server.run(document, {"configurable": {"name": "Ada"}, "context": {"a": 1}})["output"]
    assert (output["name"], output["log"]) == ("Ada", [{"a": 1}])


def test_renaming_a_field_keeps_a_waiting_programs_progress(project_server, importer, paying, tmp_path):
    server, document = project_server, importer(paying, whole=True).document
    saved = server.create(document)
    server.act(run := server.run(saved, {"folder": str(tmp_path)}), "cancel")
    edit = {"kind": "rename_field", "old": "name", "new": "person"}
    renamed = server.ok("POST", "/api/edit", {"document": document, "edit": edit})["document"]
    server.ok("PUT", f"/api/workflows/{saved['id']}", {"document": renamed, "revision": saved["revision"]})
    (tmp_path / "go").touch()
    run = answer(server, server.act(run, "resume", latest=True), "Ada")
    assert (run["output"]["person"], calls(tmp_path)) == ("Ada", ["charge", "begin", "ship"])
