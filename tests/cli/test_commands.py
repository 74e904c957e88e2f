import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from graphwright.examples import gallery
from tests.support.documents import workflow
from tests.support.server import COMMAND, clean_environment


@pytest.fixture
def command(tmp_path):
    def command(name, document, *flags, typed=""):
        file = tmp_path / "flow.json"
        file.write_text(json.dumps(document))
        environment = clean_environment(GRAPHWRIGHT_DATA_DIR=str(tmp_path / "data"))
        return subprocess.run(
            [COMMAND, name, file, *flags],
            input=typed,
            capture_output=True,
            text=True,
            env=environment,
            cwd=tmp_path,
        )

    return command


def test_check_fails_on_an_error_but_not_on_a_warning(command):
    warned = command("check", workflow("START -> END", marks=["stray"]))
    assert (warned.returncode, warned.stdout.split(":")[0]) == (0, "warning unreachable at stray")
    failed = command("check", workflow("START -> ghost"))
    assert (failed.returncode, failed.stdout.split(":")[0]) == (1, "error unknown-node")
    refused = command("check", {"format": 2})
    assert (refused.returncode, "format 2" in refused.stderr, "Traceback" in refused.stderr) == (
        1,
        True,
        False,
    )


def test_run_asks_at_the_terminal_and_prints_only_the_output(command):
    typed = 'maybe\napproved\n[{"what": "Taxi", "amount": 150}]\nFine\n'
    done = command("run", gallery()["expense-approval"], "--input", '{"purpose": "a fair"}', typed=typed)
    assert json.loads(done.stdout)["total"] == 150
    assert "for a fair?" in done.stderr


def test_run_takes_and_gives_files_as_paths(command, tmp_path):
    for name in ("a.txt", "b.txt", "logo.txt", "workflow_files/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    logo = {
        "id": hashlib.sha256(b"logo.txt").hexdigest(),
        "name": "logo.txt",
        "type": "text/plain",
        "size": 8,
    }
    state = {"doc": "file", "logo": {"type": "file", "default": logo}, "all": "files", "note": "string"}
    nodes = {
        "keep": {"set": {"values": {"all": "[doc, logo, doc]"}}},
        "ask": {"approval": {"message": "This?", "edit": ["doc"]}},
    }
    document = workflow("START -> keep -> ask.approved -> END", state=state, nodes=nodes)
    typed = "approved\ngone.txt\n\napproved\nb.txt\n\n"
    done = command("run", document, "--input", '{"doc": "a.txt", "note": "a.txt"}', typed=typed)
    output = json.loads(done.stdout)
    saved = [(Path(path).name, Path(path).read_text()) for path in [output["doc"], *output["all"]]]
    assert saved == [("b.txt", "b.txt"), ("a-2.txt", "a.txt"), ("logo.txt", "logo.txt"), ("a-2.txt", "a.txt")]
    assert (output["note"], (tmp_path / "workflow_files/a.txt").read_text()) == (
        "a.txt",
        "workflow_files/a.txt",
    )
    assert "`doc` can't take this path: there is no file at" in done.stderr
    assert f"Saved {output['doc']}" in done.stderr


def test_run_says_why_it_cannot_go_on(command):
    unanswered = command("run", gallery()["expense-approval"])
    assert (unanswered.returncode, unanswered.stdout, "needs a person" in unanswered.stderr) == (1, "", True)
    failed = command(
        "run",
        workflow(
            "START -> nap -> stop",
            nodes={"nap": {"wait": {"seconds": 0.1}}, "stop": {"fail": {"message": "No"}}},
        ),
    )
    assert (failed.returncode, failed.stderr.splitlines()[-1]) == (1, "Error: stopped at stop: No")


def test_a_second_server_on_one_data_folder_is_turned_away(server):
    flags = ["--port", "0", "--data-dir", server.data, "--no-browser"]
    second = subprocess.run(
        [COMMAND, "serve", *flags], capture_output=True, text=True, env=clean_environment()
    )
    assert (second.returncode, "Another Graphwright" in second.stderr) == (1, True)


@pytest.mark.parametrize("arguments", [["serve", "--port", "0", "--no-browser"], ["run", "flow.json"]])
def test_an_old_sqlite_is_refused_at_the_start(tmp_path, arguments):
    (tmp_path / "flow.json").write_text(json.dumps(workflow("START -> END")))
    old = "import sqlite3; sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 34, 1), '3.34.1'"
    program = [sys.executable, "-c", f"{old}; from graphwright.cli import main; main()"]
    done = subprocess.run(
        [*program, *arguments, "--data-dir", "data"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=clean_environment(),
    )
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Graphwright needs SQLite 3.35 or later, but this Python has 3.34.1")
