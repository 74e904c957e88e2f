"""Tells from a function's source whether it changes the objects in its state."""

import ast
from types import FunctionType

from graphwright_nodes.project.programs.reach import FunctionTree, trees_of

_CHANGING_METHODS = {
    *("add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove"),
    *("reverse", "setdefault", "sort", "update"),
}
_READING_CALLS = {"get", "items", "values", "setdefault", "enumerate", "next", "reversed", "zip"}


def changes_in_place(function: FunctionType) -> bool:
    """Setting a key of the state itself doesn't count, since each node gets its own dict."""
    return any(map(_changes_in_place, trees_of(function)))


def _changes_in_place(tree: FunctionTree) -> bool:
    state = next((arg.arg for arg in tree.args.args if arg.arg not in ("self", "cls")), None)
    held = {state}
    for part in sorted(ast.walk(tree), key=lambda part: getattr(part, "lineno", 0)):
        match part:
            case ast.Assign(targets=[target], value=value) | ast.For(target=target, iter=value) if _is_from(
                value, held
            ):
                held |= {
                    name.id for name in ast.walk(target) if isinstance(name, ast.Name) and _is_stored(name)
                }
            case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value) if _is_from(value, held):
                held.add(name)
    changed = (_changed_object(part) for part in ast.walk(tree))
    return any(each and ast.unparse(each) != state and _is_from(each, held) for each in changed)


def _is_stored(part: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return not isinstance(part.ctx, ast.Load)


def _changed_object(part: ast.AST) -> ast.expr | None:
    match part:
        case ast.Attribute(value) | ast.Subscript(value) if _is_stored(part):
            return value
        case ast.Call(ast.Attribute(value, method)) if method in _CHANGING_METHODS:
            return value
        case ast.AugAssign(target, value=ast.List() | ast.ListComp() | ast.Dict() | ast.Set()):
            return target
    return None


def _is_from(value: ast.expr, held: set[str | None]) -> bool:
    """Whether it may be one of these objects, or a part of one, and no copy."""
    match value:
        case ast.Name(name):
            return name in held
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.BoolOp(values=[whole, *_]):
            return _is_from(whole, held)
        case ast.Call(ast.Attribute(whole, name)) | ast.Call(ast.Name(name), [whole, *_]) if (
            name in _READING_CALLS
        ):
            return _is_from(whole, held)
    return False
