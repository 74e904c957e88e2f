"""Writes such as `total + 5`, which hold the field's old value. A reducer that adds would count it twice."""

import ast
from collections.abc import Callable, Iterator
from functools import lru_cache

from graphwright.language.code_flow import Code, FieldFlow
from graphwright.python_source import BadSource, parse_code, parse_expression
from graphwright_nodes.kit.graph import FieldType

_NOTHING: dict[FieldType, str] = {
    "integer": "0",
    "number": "0",
    "string": "''",
    "list": "[]",
    "files": "[]",
    "object": "{}",
}


def repeats_old_value(source: str, field: str) -> bool:
    try:
        return any(_is_name(part, field) for part in _parts(parse_expression(source)))
    except BadSource:
        return False


@lru_cache(maxsize=1024)
def code_repeats_old_value(source: str, field: str) -> bool:
    """Whether `run` returns a dict that has the old value under the field's name."""
    try:
        code = Code(parse_code(source))
    except BadSource:
        return False
    old = {code.parents[key] for key in _keys(FieldFlow(code, [code.state]), field)}
    todo = [value for key in _keys(FieldFlow(code, [code.run]), field) if (value := _value_under(code, key))]
    seen: set[ast.expr] = set()
    while todo:
        parts = set(_parts(todo.pop())) - seen
        seen |= parts
        todo += [value for part in parts if (value := _start_of(code, part))]
    return not old.isdisjoint(seen)


def _keys(flow: FieldFlow, field: str) -> list[ast.AST]:
    return [place for place in flow.places - flow.formats if field in flow.names_at(place)]


def _value_under(code: Code, key: ast.AST) -> ast.expr | None:
    holder = code.parents[key]
    match key, holder, code.parents[holder]:
        case ast.keyword(_, value), _, _:
            return value
        case _, ast.Dict(keys, values), _:
            return dict(zip(keys, values, strict=True)).get(key) if isinstance(key, ast.expr) else None
        case _, ast.Subscript(_, _, ast.Store()), ast.Assign(_, value):
            return value
    return None


def _start_of(code: Code, node: ast.expr) -> ast.expr | None:
    """The value of a variable that is set once, and afterwards only added to or taken from."""
    places = code.variable(node) if isinstance(node, ast.Name) else None
    stores = [code.parents[p] for p in places or () if isinstance(getattr(p, "ctx", None), ast.Store)]
    match [store for store in stores if not isinstance(getattr(store, "op", None), ast.Add | ast.Sub)]:
        case [ast.Assign(_, value)]:
            return value
    return None


def increment(source: str, field: str, kind: FieldType) -> str | None:
    """An expression for what `source` adds to the field, if it is the old value and something more."""
    try:
        added = _without_old(parse_expression(source), lambda node: _is_name(node, field), kind)
    except BadSource:
        return None
    return ast.unparse(added) if added else None


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _parts(node: ast.expr) -> Iterator[ast.expr]:
    """The expressions whose values go into this one's whole."""
    todo = [node]
    while todo:
        yield (node := todo.pop())
        match node:
            case ast.BinOp(left, ast.Add(), right) | ast.IfExp(_, left, right):
                todo += [left, right]
            case ast.BinOp(whole, ast.Sub()) | ast.BoolOp(ast.Or(), [whole, *_]) | ast.FormattedValue(whole):
                todo.append(whole)
            case ast.Call(ast.Name("list" | "set" | "sorted" | "round"), [whole, *_]):
                todo.append(whole)
            case ast.JoinedStr(pieces):
                todo += pieces
            case ast.List(items):
                todo += [item.value for item in items if isinstance(item, ast.Starred)]


def _without_old(node: ast.expr, is_old: Callable[[ast.AST], bool], kind: FieldType) -> ast.expr | None:
    if is_old(node):
        return parse_expression(_NOTHING[kind]) if kind in _NOTHING else None
    match node:
        case ast.BinOp(left, ast.Add() | ast.BitOr() as op, right) if is_old(left):
            return right if isinstance(op, ast.BitOr) == (kind == "object") else None
        case ast.BinOp(left, ast.Sub(), right) if is_old(left):
            return ast.UnaryOp(ast.USub(), right)
        case ast.BinOp(left, ast.Add(), right) if is_old(right) and kind in ("integer", "number"):
            return left
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            rest = _without_old(left, is_old, kind)
            return rest and ast.BinOp(rest, op, right)
        case ast.List([ast.Starred(first), *items]) if is_old(first):
            return ast.List(items, ast.Load())
        case ast.Dict([None, *keys], [first, *values]) if is_old(first):
            return ast.Dict(keys, values)
        case ast.JoinedStr([ast.FormattedValue(first, -1, None), *pieces]) if is_old(first):
            return ast.JoinedStr(pieces)
        case ast.IfExp(test, body, otherwise):
            one, other = _without_old(body, is_old, kind), _without_old(otherwise, is_old, kind)
            return one and other and ast.IfExp(test, one, other)
    return None
