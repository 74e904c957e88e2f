"""The two nodes on a real server, in saved tests and in exports."""

import json
import re
from pathlib import Path

import pytest

from graphwright.language.checks import check
from tests.support.documents import workflow
from tests.support.exports import load, python_of, run_script
from tests.support.reading import reading
from tests.support.saved_tests import Saved, changed

PRICES = b"Prices\n\nitem;price\nBell;-3\n=Lock;20\n"
ROWS = [{"item": "Bell", "price": "-3"}, {"item": "=Lock", "price": "20"}]


def reader(output="list", source="file", **config):
    nodes = {"read": {"read": {"file": "source", "output": "got", **config}}}
    return workflow("START -> read", state={"source": source, "got": output}, nodes=nodes, output=["got"])


def writer(name, content="rows", **config):
    nodes = {"write": {"write": {"name": name, "content": content, "output": "made", **config}}}
    state = {"title": "string", "rows": {"type": "list", "default": ROWS}, "made": "file"}
    return workflow("START -> write", state=state, nodes=nodes, output=["made"])


def converter():
    """In a loop, in a map, in a subgraph: each file is read, and written as CSV and then as XLSX."""
    name = "{{ source['name'] }}.{{ ['csv', 'xlsx'][len(made)] }}"
    files = {"type": "files", "reducer": "add"}
    item = {
        "state": {"source": "file", "rows": "list", "made": files},
        "nodes": {
            "read": {"read": {"file": "made[-1] if made else source", "output": "rows"}},
            "write": {"write": {"name": name, "content": "rows", "output": "made"}},
            "more": {"router": {"cases": [{"port": "again", "when": "len(made) < 2"}]}},
        },
        "edges": ["START -> read -> write -> more", "more.again -> read", "more.else -> END"],
    }
    each = {"over": "sources", "graph": item, "inputs": {"source": "item"}, "outputs": {"made": "made"}}
    inner = {"nodes": {"each": {"map": each}}, "edges": ["START -> each"]}
    state, nodes = {"sources": "files", "made": files}, {"part": {"subgraph": {"graph": inner}}}
    return workflow("START -> part", state=state, nodes=nodes, input=["sources"], output=["made"])


def test_nested_nodes_give_the_same_files_on_the_server_in_a_replay_and_in_an_export(
    server, tmp_path, monkeypatch
):
    document = converter()
    run = server.run(document, {"sources": [server.upload("a.csv", PRICES)]})
    made = run["output"]["made"]
    assert [file["name"] for file in made] == ["a.csv.csv", "a.csv.xlsx"]
    assert reading("a.xlsx", server.download(made[1]), rows=True)["rows"] == ROWS
    Saved(server, run).assert_passes()

    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_bytes(PRICES)
    Path("program.py").write_text(python_of(document), encoding="utf-8")
    paths = run_script(tmp_path / "program.py", {"sources": ["a.csv"]})["made"]
    assert [Path(path).read_bytes() for path in paths] == [server.download(file) for file in made]


def test_a_step_shows_the_readers_warnings_and_a_replay_notes_a_changed_setting(server):
    run = server.run(document := reader(), {"source": server.upload("a.csv", PRICES)})
    assert run["output"] == {"got": ROWS}
    assert server.events(run, "node.finished")[0]["data"]["marks"] == ["warnings"]
    assert "`Prices`" in server.events(run, "node.detail")[0]["data"]["warnings"][0]
    [note] = Saved(server, run).replay(changed(document, "read", header_row=1))["notes"]
    assert "What `read` reads differs" in note["message"]


def test_other_content_in_a_written_file_fails_a_saved_test(server):
    saved = Saved(server, server.run(document := writer("a.xlsx")))
    difference = saved.replay(changed(document, "write", content="rows[:1]"))["difference"]
    assert "The file that `write` writes differs" in difference["message"]


def test_several_files_give_one_text_or_one_list(server):
    files = [server.upload("a.csv", PRICES), server.upload("b.json", json.dumps(ROWS).encode())]
    assert server.run(reader("list", "files"), {"source": files})["output"]["got"] == ROWS * 2
    text = server.run(reader("string", "files"), {"source": files})["output"]["got"]
    assert re.findall("^# .*", text, re.MULTILINE) == ["# a.csv", "# b.json"]


def test_a_named_encoding_is_used(server):
    source = server.upload("a.csv", "Größe;Maß\nä;ö\n".encode("cp1252"))
    assert server.run(reader(encoding="windows-1252"), {"source": source})["output"]["got"] == [
        {"Größe": "ä", "Maß": "ö"}
    ]


@pytest.mark.parametrize(
    ("document", "upload", "code", "said"),
    [
        (reader(), None, "no-file", "no file to read"),
        (reader(file="'a.csv'"), None, "expression-error", "must give a file"),
        (reader(), ("a.md", b"# Hi"), "unreadable", "not rows"),
        (reader(), ("a.csv", b"k" * 10_000 + b",b\n" + b"x,y\n" * 1100), "too-large", "10 MB"),
        (writer("{{ title }}"), None, "unwritable", "End the name with"),
        (writer("a.xlsx", "'words'"), None, "unwritable", "`a.xlsx`.*a list of rows"),
    ],
)
def test_a_failure_names_its_cause(server, document, upload, code, said):
    error = server.run(document, upload and {"source": server.upload(*upload)})["error"]
    assert error["code"] == code
    assert re.search(said, error["message"])


def test_verbatim_text_has_any_ending(server):
    made = server.run(writer("a.xml", "'<a>=1</a>'", verbatim=True))["output"]["made"]
    assert (made["type"], server.download(made)) == ("application/xml", b"<a>=1</a>")


@pytest.mark.parametrize(
    ("document", "is_wrong"),
    [
        (writer("a.pdf"), True),
        (writer("{{ title }}.pdf"), True),
        (writer("report"), True),
        (writer("a.xlsx", verbatim=True), True),
        (reader(encoding="klingon"), True),
        (reader(encoding="base64"), True),
        (reader("integer"), True),
        (writer("{{ title }}.XLSX"), False),
        (writer("a.{{ title }}"), False),
    ],
)
def test_a_wrong_setting_is_told_before_the_run(document, is_wrong):
    assert [error.code for error in check(document).errors] == ["bad-config"] * is_wrong


def test_an_export_lists_the_packages_of_its_formats_alone():
    def packages(document):
        return {name.lower() for name in re.findall(r'^#     "([\w-]+)', python_of(document), re.MULTILINE)}

    plain = packages(writer("a.json"))
    assert packages(writer("a.csv")) == plain
    assert packages(writer("a.xlsx")) - plain == {"xlsxwriter"}
    assert packages(writer("a.docx")) - plain == {"markdown-it-py", "python-docx"}
    assert packages(reader()) - plain == {"chardet", "openpyxl", "xlrd"}
    assert packages(reader("string")) > packages(reader()) | {"pypdfium2"}


def test_a_planned_graph_writes_files_only_if_it_may(server):
    def planning(types):
        config = {"document": "plan", "allow": {"types": types}, "outputs": {"made": "made"}}
        state, nodes = {"plan": "object", "made": "file"}, {"go": {"subgraph": config}}
        return server.run(workflow("START -> go", state=state, nodes=nodes), {"plan": writer("a.json")})

    assert json.loads(server.download(planning(["write"])["output"]["made"])) == ROWS
    assert "`write` isn't allowed" in json.dumps(planning(["read"])["error"])


def test_an_export_can_hold_every_reader_and_every_writer(tmp_path, monkeypatch):
    nodes = {
        "write": {"write": {"name": "{{ title }}", "content": "'# Hi\\n\\n- you'", "output": "made"}},
        "read": {"read": {"file": "made", "output": "text"}},
        # An export has one namespace, which the modules of expressions share with all helpers.
        "clock": {"set": {"values": {"title": "str(datetime.date.min)"}}, "cache": {"ttl": 9}},
    }
    state = {"title": "string", "made": "file", "text": "string"}
    monkeypatch.chdir(tmp_path)
    program = load(workflow("START -> write -> read -> clock", state=state, nodes=nodes))
    for name in ("a.docx", "a.html", "a.md"):
        assert program.run({"title": name})["text"].strip() == "# Hi\n\n- you"
