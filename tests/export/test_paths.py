"""To an exported program's caller, a file is a path."""

import hashlib
from pathlib import Path

import pytest
from langgraph.types import Command

from tests.support.documents import workflow
from tests.support.exports import load, python_of, run_script

STATE = {"doc": "file", "docs": {"type": "files", "reducer": "add"}, "seen": "any"}
LOOK = {"look": {"set": {"values": {"seen": "[doc['name'], doc['type'], doc['size']]", "docs": "doc"}}}}
EDIT = {"ask": {"approval": {"message": "This one?", "edit": ["doc", "docs"]}}}
THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.txt", "same.md"):
        Path(name).write_text("one")
    Path("b.csv").write_text("two")


def described(*paths):
    return [(Path(path).name, Path(path).read_text()) for path in paths]


@pytest.mark.parametrize("branches", ["lockstep", "independent"])
def test_paths_go_in_and_come_out(exported, branches):
    document = workflow(
        "START -> look", "START -> a", marks=["a"], state=STATE, nodes=LOOK, branches=branches
    )
    output = exported(document, {"doc": "a.txt", "docs": ["same.md", "b.csv"]})
    assert output["seen"] == ["a.txt", "text/plain", 3]
    assert described(*output["docs"]) == [("same.md", "one"), ("b.csv", "two"), ("a.txt", "one")]
    state = load(document).graph.invoke({"doc": Path("b.csv"), "docs": "a.txt"})
    assert state["doc"]["size"] == 3
    assert described(*state["docs"]) == [("a.txt", "one"), ("b.csv", "two")]


@pytest.mark.parametrize("path", ["gone.pdf", ".", "", "a\0b", "x" * 5000])
def test_a_path_to_no_file_is_bad_input(path):
    module = load(workflow("START -> look", state=STATE, nodes=LOOK))
    with pytest.raises(module.NodeError, match="`doc` can't take this path: there is no file at") as raised:
        module.run({"doc": path})
    assert raised.value.code == "bad-input"


def test_a_file_past_the_limit_is_refused(exported, monkeypatch):
    monkeypatch.setenv("MAX_FILE_MB", "0.000001")
    with pytest.raises(SystemExit, match=r"too-large: `a\.txt` is over"):
        exported(workflow("START -> look", state=STATE, nodes=LOOK), {"doc": "a.txt"})


def test_text_from_a_node_is_never_a_path():
    inner = {"state": {"doc": "file"}, "nodes": {}, "edges": ["START -> END"]}
    for node in (
        {"set": {"values": {"doc": "seen"}}},
        {"subgraph": {"graph": inner, "inputs": {"doc": "seen"}, "outputs": {"doc": "doc"}}},
    ):
        module = load(workflow("START -> n", state=STATE, nodes={"n": node}))
        with pytest.raises(module.NodeError, match="takes a file"):
            module.run({"seen": "a.txt"})
    assert not Path("workflow_files").exists()


def test_a_made_up_object_stays_inside_the_folder():
    module = load(workflow("START -> n", state=STATE, nodes={"n": {"set": {"values": {"doc": "seen"}}}}))
    real = {"id": hashlib.sha256(b"one").hexdigest(), "name": "../../b.csv", "type": "text/csv", "size": 3}
    assert described(module.run({"docs": "a.txt", "seen": real})["doc"]) == [(".._.._b.csv", "one")]
    unknown = {**real, "id": "0" * 64}
    assert module.run({"seen": unknown})["seen"] == unknown


def test_attachments_are_paths_but_a_messages_text_is_not():
    module = load(workflow("START -> END", state={**STATE, "chat": "messages"}))
    given = {"chat": ["a.txt", {"role": "user", "content": "a.txt", "attachments": ["b.csv"]}]}
    assert module.graph.invoke(given)["chat"][1]["attachments"][0]["name"] == "b.csv"
    first, second = module.run(given)["chat"]
    assert first["content"] == second["content"] == "a.txt"
    assert described(*second["attachments"]) == [("b.csv", "two")]
    without_files = load(workflow("START -> END", state={"chat": "messages"}))
    with pytest.raises(without_files.NodeError, match="can't take paths"):
        without_files.run(given)


def test_an_approval_at_the_terminal_takes_paths(exported, capsys):
    document = workflow("START -> ask.approved -> look", state=STATE, nodes=EDIT | LOOK)
    typed = ["approved", "gone.txt", "", "approved", "b.csv", '["a.txt"]']
    assert described(*exported(document, typed=typed)["docs"]) == [("a.txt", "one"), ("b.csv", "two")]
    assert "there is no file at" in capsys.readouterr().err


def test_a_refused_answer_stays_refused_once_its_file_exists():
    graph = load(workflow("START -> ask.approved -> look", state=STATE, nodes=EDIT | LOOK)).graph
    shown = graph.invoke({"doc": "a.txt"}, THREAD)["__interrupt__"][0].value["values"]
    assert described(shown["doc"]) == [("a.txt", "one")]
    asked = graph.invoke(Command(resume={"choice": "approved", "values": {"doc": "late.txt"}}), THREAD)
    assert "late.txt" in asked["__interrupt__"][0].value["refused"]
    Path("late.txt").write_text("late")
    state = graph.invoke(Command(resume={"choice": "approved", "values": shown}), THREAD)
    assert state["seen"][0] == "a.txt"


def test_a_default_lies_beside_the_program(tmp_path):
    logo = {"id": hashlib.sha256(b"logo").hexdigest(), "name": "logo.txt", "type": "text/plain", "size": 4}
    document = workflow("START -> END", state={"doc": {"type": "file", "default": logo}})
    (script := tmp_path / "program" / "flow.py").parent.mkdir()
    script.write_text(text := python_of(document))
    assert "must lie beside it: logo.txt" in text
    script.with_name("logo.txt").write_text("another")
    with pytest.raises(SystemExit, match=r"no-file: Put the workflow's own `logo\.txt`"):
        run_script(script)
    script.with_name("logo.txt").write_text("logo")
    assert described(run_script(script)["doc"]) == [("logo.txt", "logo")]


def test_only_a_program_with_files_needs_their_helpers():
    assert '"filetype>=' in python_of(workflow("START -> END", state=STATE))
    assert "FILES" not in python_of(workflow("START -> END", state={"chat": "messages"}))
