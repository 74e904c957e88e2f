"""Finds the functions that a node may call, and their source, without calling any."""

import ast
import inspect
import linecache
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from langgraph.pregel import Pregel

from graphwright_nodes.project.names import is_in_project, relative_path

_MAX_OBJECTS = 50_000

FunctionTree = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def is_own(function: FunctionType) -> bool:
    return is_in_project(function.__code__.co_filename)


def function_of(runnable: Any) -> FunctionType | None:
    """The function that a node or a conditional edge was made from, if it is just one."""
    found = getattr(runnable, "func", None) or getattr(runnable, "afunc", None)
    while found is not None and not isinstance(found := inspect.unwrap(found), FunctionType):
        if isinstance(found, partial):
            found = found.func
        elif isinstance(found, MethodType):
            found = found.__func__
        else:
            call = inspect.getattr_static(found, "__call__", None)
            found = call if isinstance(call, FunctionType) else None
    return found


def place_of(graph: Any, node: str) -> str | None:
    function = function_of(graph.builder.nodes[node].runnable)
    if function is None or not is_own(function):
        return None
    return f"{relative_path(function.__code__.co_filename)}, line {function.__code__.co_firstlineno}"


def codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def functions_from(start: Any, *, into_graphs: bool = False) -> list[FunctionType]:
    return [item for item in objects_from(start, into_graphs=into_graphs) if type(item) is FunctionType]


def objects_from(start: Any, *, into_graphs: bool) -> list[Any]:
    """Those that it holds, at any depth, and those that the project's functions name, nearest first.

    The names in a library's function are followed only in the module of the first one.
    """
    todo, seen = deque([start]), {id(start): start}
    first = function_of(start)
    while todo and len(seen) < _MAX_OBJECTS:
        item = todo.popleft()
        if into_graphs or not isinstance(item, Pregel):
            for other in _held_by(item, first):
                if id(other) not in seen and not isinstance(other, str | int | float | bytes | None):
                    seen[id(other)] = other
                    todo.append(other)
    return list(seen.values())


def _held_by(item: Any, first: FunctionType | None) -> list[Any]:
    if isinstance(item, FunctionType):
        held = [*closure_of(item).values(), *(item.__defaults__ or ()), *vars(item).values()]
        if is_own(item) or (first and item.__globals__ is first.__globals__):
            names = {name for code in codes_within(item.__code__) for name in code.co_names}
            held += [item.__globals__[name] for name in sorted(names) if name in item.__globals__]
        return held
    if isinstance(item, Pregel):
        return [getattr(item, "builder", None)]
    if isinstance(item, MethodType):
        return [item.__func__, item.__self__]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, partial):
        return [item.func, *item.args, *item.keywords.values()]
    if isinstance(item, ModuleType | type):
        module = item if isinstance(item, ModuleType) else inspect.getmodule(item)
        is_own_code = is_in_project(getattr(module, "__file__", None) or "")
        return [*vars(item).values(), *getattr(item, "__bases__", ())] if is_own_code else []
    if isinstance(item, dict | list | tuple | set | frozenset):
        return list(item.values() if isinstance(item, dict) else item)
    slots = [name for kind in type(item).__mro__ for name in vars(kind).get("__slots__", ())]
    held = [type(item)]
    for name in ("__dict__", *slots):
        with suppress(AttributeError, TypeError):
            held.append(object.__getattribute__(item, name))
    return held


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell is still empty.
            values[name] = cell.cell_contents
    return values


def trees_of(function: FunctionType) -> list[FunctionTree]:
    """Its syntax tree. There are several if lambdas share its line, and none if it has no source."""
    code = function.__code__
    return _functions_in(code.co_filename).get((code.co_name, code.co_firstlineno), [])


@cache
def _functions_in(file: str) -> dict[tuple[str, int], list[FunctionTree]]:
    found: dict[tuple[str, int], list[FunctionTree]] = {}
    for tree in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(tree, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            line = min(part.lineno for part in [tree, *getattr(tree, "decorator_list", ())])
            found.setdefault((getattr(tree, "name", "<lambda>"), line), []).append(tree)
    return found
