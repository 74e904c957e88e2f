"""The team's functions get and return files, on the server and in an export."""

import os
import time
from pathlib import Path

import pytest
from pydantic import BaseModel, DirectoryPath

from graphwright_nodes.core.file_paths import replace_files
from graphwright_nodes.project.arguments import BadArgument
from graphwright_nodes.project.callables import function_result
from tests.support.exports import load
from tests.support.project import calling
from tests.support.server import Server, eventually

FUNCTIONS = '''
import io, os, tempfile, time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO
from langchain_core.tools import tool
from pydantic import BaseModel, Field

@dataclass
class Pair:
    data: bytes
    paths: list[Path]

class Model(BaseModel):
    path: Path | None
    about: dict = {}

def forms(a: str | Path, b: BinaryIO, c: io.BytesIO, d: Pair, e: Model, f,
          g: Annotated[bytes, Field(min_length=1)], h: Path | None):
    a.write_text("harmed")
    read = [b.read(), c.read(), d.data, d.paths[1].read_bytes(), e.path.read_bytes(), Path(f).read_bytes(), g]
    return [a.name, c.name, e.about["name"], f["name"], h, *{each.decode() for each in read}]

@tool
def as_tool(path: Path, data: bytes) -> str:
    """Reads."""
    return path.read_text() + data.decode()

async def made(doc: Path):
    (out := doc.with_name("out.md")).write_text(doc.read_text().upper())
    return {"same": doc, "inside": [Model(path=out)], "old": Path(__file__), "folder": Path("/")}

def several():
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.txt")).write_text("a")
        yield path
    yield b"%PDF-1.4"
    (stream := io.BytesIO()).write(b"b")
    stream.name = "b.csv"
    yield stream

def named(name: str):
    (path := Path(tempfile.mkdtemp(), name.rpartition("/")[2])).write_text("new")
    return path

def template(name: str): return Path(__file__).parent / "forms" / name
def echo(path: Path): return path
def text(doc: str): return doc
def raw(): return b"x"
def place(doc: Path): return str(doc)

def hang(doc: Path, note: str):
    Path(note).write_text(str(doc))
    time.sleep(60)
'''
NAME = "Größe 1.txt"


@pytest.fixture(scope="module")
def module(project):
    project.write("forms/blank.txt", "blank")
    name = project.module(FUNCTIONS)
    time.sleep(0.05)  # So that no call takes these files for its own.
    return name


@pytest.fixture(params=["server", "export"])
def run(request, project_server, project, module, tmp_path, monkeypatch):
    """The result, with each file as (name, text), or the error as text."""

    def on_server(document):
        ended = project_server.run(document, {"doc": (doc := project_server.upload(NAME, b"one"))})
        assert project_server.download(doc) == b"one"
        if error := ended["error"]:
            return f"{error['code']}: {error['message']}"
        return replace_files(
            ended["output"]["result"], lambda f: (f["name"], project_server.download(f).decode())
        )

    def exported(document):
        monkeypatch.syspath_prepend(project.path)
        monkeypatch.chdir(tmp_path)
        Path(NAME).write_text("one")
        program = load(document)
        try:
            state = program.graph.invoke({"doc": NAME})
        except program.NodeError as error:
            return f"{error.code}: {error}"
        assert Path(state["doc"]).read_text() == "one"
        result = program.as_json(state["result"])
        return replace_files(result, lambda f: (f["name"], program.FILES.path_of(f).read_text()))

    def call(function, result="any", **inputs):
        document = calling(f"{module}:{function}", {"doc": "file", "result": result}, **inputs)
        return (on_server if request.param == "server" else exported)(document)

    return call


def test_each_annotation_gets_its_own_copy(run):
    inputs = dict.fromkeys("abcfg", "doc") | {"h": "None"}
    inputs |= {"d": "{'data': doc, 'paths': [doc, doc]}", "e": "{'path': doc, 'about': doc}"}
    assert run("forms", **inputs) == [NAME] * 4 + [None, "one"]
    assert run("as_tool", path="doc", data="doc") == "oneone"
    assert "`doc` must be text, and is a file. Annotate it as `Path`" in run("text", doc="doc")
    assert not Path(run("place", doc="doc")).parent.exists()
    assert run("place", doc="{**doc, 'id': '0' * 64}").startswith("no-file")


def test_what_a_call_made_becomes_a_file(run, project, module):
    assert run("made", doc="doc") == {
        "same": (NAME, "one"),
        "inside": [{"path": ("out.md", "ONE"), "about": {}}],
        "old": str(project.path / f"{module}.py"),
        "folder": "/",
    }
    assert run("several", "files") == [("a.txt", "a"), ("several.pdf", "%PDF-1.4"), ("b.csv", "b")]
    assert run("named", name="'https://example.com/a.txt'") == ("a.txt", "new")
    assert run("template", "file", name="'blank.txt'") == ("blank.txt", "blank")
    assert "where there is no file" in run("template", "file", name="'gone.txt'")
    assert run("named", "string", name="'a.txt'").endswith("/a.txt")
    assert "of the type bytes" in run("raw")


def test_text_opens_no_file(run, project, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    assert run("echo", path=repr(str(private))) == str(private)
    for function, inputs in [
        ("echo", {"path": repr(str(private))}),
        ("template", {"name": repr(str(private))}),
        ("template", {"name": repr(os.path.relpath(private, project.path / "forms"))}),
    ]:
        assert "a path that came in as text" in run(function, "file", **inputs)
    assert "takes a file" in run("text", "file", doc=repr(str(private)))


def test_a_file_parameter_is_marked_for_models(project, module):
    code, file = project.code(), {"type": "string", "format": "file"}
    forms = code.run_blocking("offer", {"function": f"{module}:forms"})[1]["properties"]
    assert (
        forms["b"] == forms["d"]["properties"]["data"] == forms["e"]["properties"]["path"]["anyOf"][0] == file
    )
    assert code.run_blocking("offer", {"function": f"{module}:as_tool"})[1]["properties"] == {
        "path": file,
        "data": file,
    }


def test_copies_are_removed_after_a_kill(project, module, tmp_path):
    with Server(tmp_path / "server", environment={"GRAPHWRIGHT_PROJECT": str(project.path)}) as server:
        for name, stop in [("a", lambda run: server.act(run, "cancel")), ("b", lambda _: server.kill())]:
            note = tmp_path / name
            document = calling(f"{module}:hang", {"doc": "file"}, doc="doc", note=repr(str(note)))
            run = server.run(document, {"doc": server.upload(NAME, b"one")}, wait=0)
            copy = Path(eventually(lambda note=note: note.exists() and note.read_text()))
            assert copy.exists()
            stop(run)
            eventually(lambda copy=copy: not copy.parents[1].exists())


def test_no_annotation_lets_a_model_give_a_path():
    class Options(BaseModel):
        folder: DirectoryPath = Path("/")

    def tool(pair: tuple[str, Path] = (), options: Options = None, either: str | Path = "", **more: Path):
        return "called"

    for given in {"pair": ["a", "/"]}, {"options": {"folder": "."}}, {"other": "/"}:
        with pytest.raises(BadArgument, match="never a path"):
            function_result(tool, given, None, by_model=True)
    assert function_result(tool, {"either": "a", "options": {"folder": "/"}}, None, by_model=True) == "called"
