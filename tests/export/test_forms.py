"""What an export looks like, and the ways to ask for one."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruff import find_ruff_bin

from graphwright.cli import main
from graphwright.errors import Refusal
from graphwright.examples import gallery
from graphwright.export.ascii import to_ascii
from graphwright.export.forms import export
from graphwright.export.mermaid import to_mermaid
from graphwright.language.checks import check
from graphwright.language.document import write_document
from graphwright_nodes.kit import NodeType
from graphwright_nodes.registry import node_types
from tests.support.documents import workflow
from tests.support.exports import python_of, run_script
from tests.support.sound_graphs import sound_graph

GUIDE = Path(__file__).parents[2] / "docs/writing-a-node.md"

LOOP = workflow(
    "START -> add -> more.again -> add",
    "more.else -> END",
    name="Count up",
    state={"n": "integer"},
    nodes={
        "add": {"set": {"values": {"n": "n + 1"}}},
        "more": {"router": {"cases": [{"port": "again", "when": "n < 3"}]}, "title": "More?"},
    },
)


def test_every_built_in_type_exports():
    assert [name for name, kind in node_types().items() if kind.export is NodeType.export] == []


def imported_packages(text, indent, providers):
    """For each imported module, the packages that install it."""
    modules = (
        set(re.findall(rf"(?m)^{indent}(?:import|from) (\w+)\b[\w. ,(]*$", text)) - sys.stdlib_module_names
    )
    return [set(map(canonicalize_name, providers.get(module, ()))) for module in modules]


def test_the_gallery_exports_clean_files_that_stand_alone(tmp_path):
    providers = packages_distributions()
    documents = {**gallery(), **{f"random{seed}": sound_graph(seed)[0] for seed in range(5)}}
    documents["branches"] = {**sound_graph(0)[0], "branches": "independent"}
    del documents["planned-steps"]  # It needs a server.
    for name, document in documents.items():
        text = python_of(document)
        (tmp_path / f"{name.replace('-', '_')}.py").write_text(text, encoding="utf-8")
        header = tomllib.loads(re.sub(r"(?m)^# ", "", text.split("# ///")[1].removeprefix(" script")))
        needed = {canonicalize_name(Requirement(need).name) for need in header["dependencies"]}
        at_top, anywhere = (imported_packages(text, indent, providers) for indent in ("", " *"))
        assert all(needed & choices for choices in at_top)
        assert needed <= set().union(*anywhere)
        assert ("pypdfium2" in needed, "langchain-ollama" in needed) == (name == "invoice", False)
        assert not re.search(r"\b(eval|exec)\(|import graphwright|from graphwright", text)
        exec(compile(text, name, "exec"), scope := {"__name__": name})
        assert {node["id"] for node in document["nodes"]} <= scope["builder"].nodes.keys()
    for command in (["check"], ["format", "--check"]):
        done = subprocess.run(
            [find_ruff_bin(), *command, "--isolated", "--no-cache", tmp_path], capture_output=True
        )
        assert done.returncode == 0, done.stdout.decode()


def test_a_simple_workflow_has_only_what_it_needs():
    defined = [node.name for node in ast.parse(python_of(LOOP)).body if hasattr(node, "name")]
    assert defined[:5] == ["State", "add", "more", "build", "run"]
    unneeded = {"misfit", "ChatField", "Retries", "ask_person", "for_each", "read_line", "refuse_conflicts"}
    assert not unneeded & set(defined)
    agent = {"agent": {"prompt": "Hello", "output": "text"}}
    assert "ask_until_valid" not in python_of(
        workflow("START -> a", state={"text": "string"}, nodes={"a": agent})
    )


def test_the_helpers_can_be_a_second_file(server, tmp_path, monkeypatch):
    address = f"/api/workflows/{server.create(LOOP)['id']}/export?as="
    main = server.ok("POST", "/api/export", {"document": LOOP, "as": "python", "split": True})
    assert server.ok("GET", address + "python&split=true") == main["text"]
    assert len(main["text"].split("\n")) < 80
    (script := tmp_path / main["filename"]).write_text(main["text"], encoding="utf-8")
    (tmp_path / main["helpers"]).write_text(server.ok("GET", address + "helpers"), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert run_script(script) == {"n": 3}
    linted = subprocess.run([find_ruff_bin(), "check", "--isolated", "--no-cache"], cwd=tmp_path)
    assert linted.returncode == 0


def test_diagrams():
    plan = check(LOOP).plan
    assert to_ascii(plan).splitlines()[5:13] == [
        "+---------------+",
        "|   add (set)   |<----------+",
        "+---------------+           |",
        "        |                   |",
        "        v                   |",
        "+---------------+           |",
        "| more (router) |-- again --+",
        "+---------------+",
    ]
    assert {'n_more{{"More?"}}', 'n_more -->|"again"| n_add'} <= set(
        map(str.strip, to_mermaid(plan).split("\n"))
    )


# Mermaid 10, 11 and 13 draw each of these labels as its title.
@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Turn direction  LR", "Turn direction#32;LR"),
        ("1. Draft v1.2", "1#46; Draft v1.2"),
        ("- a_b _c_", "#45; a_b #95;c#95;"),
        ("www.example.com", "www#46;example.com"),
        ("می\u200cخواهم", "می#8204;خواهم"),
    ],
)
def test_a_title_is_neither_a_statement_nor_markdown_to_mermaid(title, label):
    document = workflow("START -> a", nodes={"a": {"set": {"values": {}}, "title": title}})
    assert f'    n_a["{label}"]' in to_mermaid(check(document).plan).split("\n")


def test_the_api_gives_each_form_and_each_nodes_lines(server):
    address = f"/api/workflows/{server.create(LOOP)['id']}/export?as="
    draft = server.ok("POST", "/api/export", {"document": LOOP, "as": "python"})
    assert (draft["filename"], draft["passages"]) == ("count_up.py", None)
    assert server.ok("GET", address + "python") == draft["text"]
    first, last = draft["nodes"]["add"]
    assert draft["text"].split("\n")[first - 1 : last] == [
        "def add(state: State) -> Command:",
        '    return Command(update={"n": state["n"] + 1}, goto="more")',
    ]
    assert server.ok("GET", address + "mermaid").startswith("flowchart TD")
    assert server.refusal("GET", address + "cobol") == (422, "bad-input")


def test_a_draft_with_errors_has_diagrams_but_no_python(server):
    broken = workflow("START -> a -> gone", nodes={"a": {"unknown": {}}})
    assert server.refusal("POST", "/api/export", {"document": broken, "as": "python"}) == (
        422,
        "invalid-workflow",
    )
    assert "a (unknown)" in server.ok("POST", "/api/export", {"document": broken, "as": "ascii"})["text"]


def test_the_command(tmp_path):
    (file := tmp_path / "flow.json").write_text(write_document(LOOP))
    done = CliRunner().invoke(main, ["export", str(file), "--as", "python"])
    assert done.stdout == python_of(LOOP)
    assert "outside the sandbox" in done.stderr
    assert "count_up_helpers.py" in CliRunner().invoke(main, ["export", str(file), "--split"]).stderr
    assert "class Workflow" in CliRunner().invoke(main, ["export", str(file), "--as", "helpers"]).stdout
    find = {"retrieve": {"knowledge": "faq", "query": "Tea", "output": "found"}}
    file.write_text(write_document(workflow("START -> f", state={"found": "list"}, nodes={"f": find})))
    done = CliRunner().invoke(main, ["export", str(file), "--as", "passages", "--data-dir", str(tmp_path)])
    assert (done.exit_code, "There is no database" in done.stderr) == (1, True)


def test_another_packages_type_exports_as_the_guide_says_or_is_refused(exported, tmp_path, monkeypatch):
    guide = re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
    (tmp_path / "acme_exporting.py").write_text(guide)
    monkeypatch.syspath_prepend(tmp_path)
    from acme_exporting import Shorten

    monkeypatch.setitem(node_types(), Shorten.name, Shorten)
    node = {Shorten.name: {"text": "one two three four", "width": 12, "output": "short"}}
    document = workflow("START -> cut", state={"short": "string"}, nodes={"cut": node})
    assert exported(document) == {"short": "one two…"}
    monkeypatch.delattr(Shorten, "export")
    with pytest.raises(Refusal, match=r"At `cut`: The node type `acme\.shorten` can't be exported"):
        export(check(document), "python", list)
