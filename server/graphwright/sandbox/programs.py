"""Turns users' Python into programs for Monty, and corrects where Monty differs from CPython."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from graphwright.python_source import AS_TEXT, MODULES, expression_names, parse_code, parse_expression
from graphwright_nodes.core.values import MAX_VALUE_BYTES, NO_TEXT

# The form of the result: the value, its truth, or its text for a template.
Want = Literal["value", "truth", "text"]

# We make the JSON text inside the sandbox, because Monty doesn't limit a result's size.
# A large input comes as JSON text too, which crosses in a fraction of the time and memory.
_SEND = f"""
import json as _json
_foreign, _iter = [], iter
def _plain(value, _type=type, _list=list):
    kind = _type(value).__name__
    if kind in ("range", "dict_keys", "dict_values", "dict_items", "deque") or kind.endswith("iterator"):
        return _list(value)
    _foreign.append(kind)
def _receive(given, _type=type, _str=str):
    return _json.loads(given) if _type(given) is _str else given
def _send(value, default=_plain, _len=len):
    text = _json.dumps(value, ensure_ascii=False, default=default, separators=(",", ":"))
    return (text if _len(text) <= {MAX_VALUE_BYTES} else None), _foreign[:1]
"""
_AS_TEXT = f"""
def _readable(value):
    if type(value).__name__ in ("function", "builtin_function_or_method", "method", "type", "module"):
        raise TypeError({NO_TEXT!r})
    if type(value).__name__ in ("set", "frozenset"):
        return list(value)
    return value.isoformat() if hasattr(value, "isoformat") else _plain(value) or str(value)
def {AS_TEXT}(value):
    if not isinstance(value, str):
        known = len(_foreign)
        text = _json.dumps(value, ensure_ascii=False, default=_readable)
        while len(_foreign) > known:
            _foreign.pop()
        value = "" if value is None else _json.loads(text) if text[0] == '"' else text
    return value
"""
_SCAN = """
def _scan(items, each, stop):
    for item in items:
        for value in each(item):
            if stop(value):
                return [value]
    return []
"""
_STOPS = {"any": "lambda _v: _v", "all": "lambda _v: not _v", "next": "lambda _v: True"}
_ENDINGS = {"value": "_send({})", "truth": "_send(bool({}))", "text": "_send({}, _readable)"}


@dataclass(frozen=True)
class Program:
    text: str
    # From a line of `text` to the user's line.
    lines: dict[int, int]


@lru_cache(maxsize=8192)
def expression_program(source: str, given: tuple[str, ...], want: Want) -> Program:
    """The program takes `given` as `_given`. These names hide built-ins only in the expression."""
    body = ast.unparse(_MatchCPython().visit(parse_expression(source)))
    imports = [f"import {name}" for name in MODULES if name in expression_names(source)]
    parts = [
        *imports,
        _SEND,
        _AS_TEXT if want == "text" or f"{AS_TEXT}(" in body else "",
        _SCAN if "_scan(" in body else "",
        f"def _expression({', '.join(given)}):\n    return ({body})",
        _ENDINGS[want].format("_expression(*_receive(_given))"),
    ]
    return Program("\n".join(parts), {})


@lru_cache(maxsize=1024)
def code_program(source: str) -> Program:
    """Takes `_state`, `_params` and `_run`."""
    tree = _MatchCPython().visit(parse_code(source))
    head = "\n".join([f"import {', '.join(MODULES)}", _SEND, _SCAN, ""])
    body = ast.unparse(tree)
    lines: dict[int, int] = {}
    for written, original in zip(_statements(ast.parse(body)), _statements(tree), strict=True):
        lines[written.lineno + head.count("\n")] = original.lineno
    return Program(f"{head}{body}\n_send(run(_receive(_state), **_receive(_params)))", lines)


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _fill(template: str, **parts: ast.expr) -> ast.expr:
    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts.get(node.id, node)

    filled: ast.expr = Fill().visit(ast.parse(template, mode="eval").body)
    return filled


class _MatchCPython(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = node.func.id if isinstance(node.func, ast.Name) else None
        first = node.args[0] if node.args else None
        stops_early = name in _STOPS and not any(isinstance(n, ast.NamedExpr) for n in ast.walk(node))
        if name and stops_early and isinstance(first, ast.GeneratorExp):
            node.args[0] = _lazily(first.elt, first.generators, _STOPS[name])
        self.generic_visit(node)
        # Monty's zip, map and the like give lists, and its methods can be called but not passed.
        if name == "next" and isinstance(node.args[0] if node.args else None, ast.Call):
            node.args[0] = _fill("_iter(ITEMS)", ITEMS=node.args[0])
        if name in ("map", "filter") and isinstance(first, ast.Attribute):
            node.args[0] = _as_function(first)
        if (name or getattr(node.func, "attr", None)) in ("sorted", "sort", "min", "max"):
            for keyword in node.keywords:
                if keyword.arg == "key" and isinstance(keyword.value, ast.Attribute):
                    keyword.value = _as_function(keyword.value)
        return _unbound(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        self.generic_visit(node)
        return _fill("_iter(ITEMS)", ITEMS=node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == "_run" and node.attr in ("id", "thread"):
            return _fill(f"_run[{node.attr!r}]")
        return self.generic_visit(node)


def _as_function(method: ast.Attribute) -> ast.expr:
    return _fill("lambda *_a: CALL", CALL=_unbound(ast.Call(method, [ast.Starred(_fill("_a"))], [])))


def _unbound(call: ast.Call) -> ast.expr:
    """`str.lower(x)` as `x.lower()`, since Monty's types have no methods of their own."""
    match call:
        case ast.Call(ast.Attribute(ast.Name("str"), name), [first, *rest]) if name != "maketrans":
            if isinstance(first, ast.Starred):
                rest = [ast.Starred(_fill("A[1:]", A=first.value)), *rest]
                first = _fill("A[0]", A=first.value)
            return ast.Call(ast.Attribute(first, name), rest, call.keywords)
    return call


def _lazily(element: ast.expr, loops: list[ast.comprehension], stop: str) -> ast.expr:
    """Rewrites a generator expression to stop at the deciding value. Monty would run it to the end."""
    loop, *rest = loops
    this_item = [ast.comprehension(loop.target, _fill("[_item]"), loop.ifs, 0)]
    if rest:
        found = ast.comprehension(_fill("_found"), _lazily(element, rest, stop), [], 0)
        each = ast.ListComp(_fill("_found"), [*this_item, found])
    else:
        each = ast.ListComp(element, this_item)
    return _fill(f"_scan(ITEMS, lambda _item: EACH, {stop})", ITEMS=loop.iter, EACH=each)
