"""The rules for this folder. Code that several test modules need belongs in `tests/support/`."""

import ast
from pathlib import Path

import graphwright

TESTS = Path(__file__).parent
# These folders test the whole product, or the node library, and not one package of the server.
NOT_A_PACKAGE = {"conformance", "e2e", "frozen", "nodes", "packaging", "real_model", "stress"}


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            yield from (name for path in paths for name in path.split("."))


def test_no_test_module_is_imported():
    modules = {file.stem for file in TESTS.rglob("test_*.py")}
    importers = {
        file.relative_to(TESTS).as_posix()
        for file in TESTS.rglob("*.py")
        if modules & {*imported_names(file)}
    }
    assert not importers


def test_the_folders_mirror_the_packages():
    folders = {file.relative_to(TESTS).parts[0] for file in TESTS.glob("*/**/test_*.py")}
    packages = {file.parent.name for file in Path(graphwright.__file__).parent.glob("*/__init__.py")}
    assert folders - NOT_A_PACKAGE == packages
