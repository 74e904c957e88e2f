"""Finds the graphs that the project's modules make. It only reads the files, so no script runs."""

import ast
from typing import Any

from graphwright_nodes.project.link import Link
from graphwright_nodes.project.listing import scan_modules

_MAKERS = {
    "StateGraph",
    "create_agent",
    "create_react_agent",
    "create_deep_agent",
    "create_supervisor",
    "create_swarm",
}


def list_programs(link: Link) -> dict[str, Any]:
    return scan_modules(_graphs_in)


def _graphs_in(module: str, tree: ast.Module) -> list[dict[str, Any]]:
    """Of a builder and what it is compiled to, or a function and what it returned, only the latter."""
    lines: dict[str, int] = {}
    known, parts = set(_MAKERS), set()
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if _returns_graph(statement, known):
                known.add(name)
                if _needed_parameters(statement.args) in ([], ["config"]):
                    lines[name] = statement.lineno
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                if _is_graph(value, known):
                    known.add(name)
                    lines[name] = statement.lineno
                    parts |= {_first_name(value)} - {name}
        parts |= {_first_name(call) for call in ast.walk(statement) if _is_compiling(call)} - {
            target.id for target in getattr(statement, "targets", ()) if isinstance(target, ast.Name)
        }
    # A graph comes after its subgraphs, and is more likely the one that is wanted.
    shown = [name for name in reversed(lines) if name not in parts and not name.startswith("_")]
    return [{"reference": f"{module}:{name}", "line": lines[name]} for name in shown]


def _needed_parameters(given: ast.arguments) -> list[str]:
    plain = [*given.posonlyargs, *given.args]
    named = [each for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not default]
    return [each.arg for each in [*plain[: len(plain) - len(given.defaults)], *named]]


def _returns_graph(function: ast.AST, known: set[str]) -> bool:
    inside = set(known)
    for part in ast.walk(function):
        match part:
            case ast.Assign([ast.Name(name)], value) if _is_graph(value, inside):
                inside.add(name)
            case ast.Return(ast.expr() as value) if _is_graph(value, inside):
                return True
    return False


def _is_graph(value: ast.expr, known: set[str]) -> bool:
    match value:
        case ast.Name(name) | ast.Call(ast.Name(name) | ast.Subscript(ast.Name(name))):
            return name in known
        case ast.Call(ast.Attribute(owner, method)):
            is_chained = method.startswith(("add_", "set_")) or method in ("compile", "with_config")
            return method in _MAKERS or _is_compiling(value) or (is_chained and _is_graph(owner, known))
    return False


def _is_compiling(value: ast.AST) -> bool:
    """A builder may come from another module. `re.compile` and its like take an argument."""
    match value:
        case ast.Call(ast.Attribute(_, "compile"), [], keywords):
            return {each.arg for each in keywords} <= {"checkpointer", "store", "name", "cache"}
    return False


def _first_name(value: ast.AST) -> str | None:
    while isinstance(value, ast.Call | ast.Attribute):
        value = value.func if isinstance(value, ast.Call) else value.value
    return value.id if isinstance(value, ast.Name) else None
