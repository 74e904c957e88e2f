"""Finds the imports in a node's code that would fail in the sandbox."""

import ast
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from graphwright.interpreter.guest.modules import IMPORTABLE, PARTIAL_PACKAGES
from graphwright.python_source import parse_code

_CATCH_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


@lru_cache(maxsize=1024)
def import_faults(source: str) -> tuple[str, ...]:
    """A message for each module that is missing. `source` must be valid code."""
    faults: dict[str, str] = {}
    for statement in _required_imports(parse_code(source)):
        for name in _missing_modules(statement):
            faults.setdefault(name, f"Line {statement.lineno} imports `{name}`. {_advice(name)}")
    return tuple(faults.values())


def _required_imports(tree: ast.Module) -> Iterator[ast.Import | ast.ImportFrom]:
    """Leaves out an import that has a fallback, or that is only for a type checker."""
    todo: list[ast.AST] = [tree]
    while todo:
        match node := todo.pop():
            case ast.Import() | ast.ImportFrom():
                yield node
                continue
            case ast.Try(handlers=handlers) if any(map(_catches_import_errors, handlers)):
                inside: list[ast.AST] = [*handlers, *node.orelse, *node.finalbody]
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
                inside = [*node.orelse]
            case _:
                inside = [*ast.iter_child_nodes(node)]
        todo += reversed(inside)


def _catches_import_errors(handler: ast.ExceptHandler) -> bool:
    caught = ast.walk(handler.type) if handler.type else ()
    return any(isinstance(name, ast.Name) and name.id in _CATCH_IMPORT_ERRORS for name in caught)


def _missing_modules(statement: ast.Import | ast.ImportFrom) -> list[str]:
    names = [alias.name for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        owner = "." * statement.level + (statement.module or "")
        names = [f"{owner}.{name}" for name in names] if owner in PARTIAL_PACKAGES else [owner]
    return [name for name in names if name not in IMPORTABLE and name not in PARTIAL_PACKAGES]


def _advice(name: str) -> str:
    remedy = "Use an HTTP node for a request, or a function of the project for anything else."
    if name.partition(".")[0] in sys.stdlib_module_names:
        return f"The sandbox has only the standard modules that do no I/O, and not this one. {remedy}"
    # A looser match would offer `numbers` for `numpy`.
    if near := get_close_matches(name, IMPORTABLE, 1, 0.85):
        return f"The sandbox has no such module. Did you mean `{near[0]}`?"
    return f"The sandbox has only the standard library. {remedy}"
