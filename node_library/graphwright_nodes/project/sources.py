"""The source of what the project defines, for the inspector."""

import ast
import inspect
import sys
import tokenize
from typing import Any

from graphwright_nodes.project.callables import definition_place
from graphwright_nodes.project.link import Link, Refusal
from graphwright_nodes.project.names import NOT_FOUND, find, is_in_project, relative_path


def source(link: Link, reference: str) -> dict[str, Any]:
    """{file, line, text} of a function, or of the statement that makes another object."""
    target = find(reference)
    module, _, name = reference.partition(":")
    file = sys.modules[module].__file__ or ""
    lines = _lines(file)
    makers = [each for each in ast.parse("".join(lines)).body if name in map(_name_bound_by, ast.walk(each))]
    # A decorator may hide the function behind a wrapper, so its `def` comes first.
    definitions = [each for each in makers if getattr(each, "name", None) == name]
    if not definitions and (found := source_of(target)):
        return found
    if not makers:
        raise Refusal(NOT_FOUND, f"No statement in {relative_path(file)} makes `{name}`.")
    statement = (definitions or [each for each in makers if not hasattr(each, "name")] or makers)[-1]
    first = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", ())])
    return _excerpt(file, first, lines[first - 1 : statement.end_lineno])


def source_of(target: object) -> dict[str, Any] | None:
    """{file, line, text} of any function, closure, lambda or tool. None if its code isn't the project's."""
    place = definition_place(target)
    if not (place and is_in_project(place[0])):
        return None
    file, first = place
    lines = _lines(file)[first - 1 :]
    try:
        return _excerpt(file, first, inspect.getblock(lines))
    except (SyntaxError, tokenize.TokenError):  # A lambda in the middle of a statement.
        return _excerpt(file, first, lines[:1])


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    return getattr(node, "asname", None) or getattr(node, "name", None)


def _lines(file: str) -> list[str]:
    with tokenize.open(file) as opened:
        return opened.readlines()


def _excerpt(file: str, first: int, lines: Any) -> dict[str, Any]:
    return {"file": relative_path(file), "line": first, "text": "".join(lines).rstrip()}
