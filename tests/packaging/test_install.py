"""Graphwright as users get it: installed in a clean environment, away from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.documents import workflow
from tests.support.server import Server

ROOT = Path(__file__).parents[2]


def from_wheel(folder):
    # Built from a copy, so that the editor that other tests are using stays as it is.
    ignored = shutil.ignore_patterns(".git", ".venv", ".*cache", "node_modules", "static", "__pycache__")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    (source / "web/node_modules").symlink_to(ROOT / "web/node_modules")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, source], check=True)
    shutil.rmtree(source)
    return next(folder.glob("*.whl"))


def from_git(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("package", [from_wheel, pytest.param(from_git, marks=pytest.mark.git_install)])
def test_an_installed_copy_serves_the_editor_and_runs_an_example(tmp_path, package):
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment, "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--constraint", ROOT / "requirements.txt", package(tmp_path)], check=True)

    server = Server(tmp_path / "elsewhere", command=environment / "bin/graphwright")
    server.environment.pop("GRAPHWRIGHT_EDITOR_DIR", None)
    server.environment.pop("PYTHONPATH", None)
    server.environment["XDG_CACHE_HOME"] = str(cache := tmp_path / "cache")
    with server:
        script = re.search(r'src="(/assets/[^"]+\.js)"', server.ok("GET", "/"))[1]
        assert "javascript" in server.request("GET", script).headers["Content-Type"]
        run = server.run(server.ok("GET", "/api/examples")["items"][0]["document"])
        assert server.answer(run["approvals"][0])["output"]["outcome"] == "Approved for payment"
        source = "import decimal\ndef run(state):\n    return {'sum': str(decimal.Decimal('0.10') * 3)}"
        nodes = {"add": {"code": {"source": source, "writes": ["sum"]}}}
        run = server.run(workflow("START -> add", state={"sum": "string"}, nodes=nodes))
        assert run["output"] == {"sum": "0.30"}
    # The wheel brought its compiled form along.
    assert not cache.exists()
