"""Evaluates simple expressions on small values in the server itself, which needs no worker.

It has no loops, and each operation pays for the size of its operands first. It never reports an error: in any
doubt it gives up, and the sandbox decides. So it holds only what every version of CPython does alike.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from graphwright.python_source import parse_expression
from graphwright_nodes.kit import Json

# A syntax node or an item costs 1, and so do 100 characters.
_BUDGET = 1000
_MAX_DEPTH = 30
_MAX_DIGITS = 20
_INTEGERS = range(-(2**63), 2**64)

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "bool": bool, "max": max, "min": min}
_TEXT_METHODS = ("lower", "upper", "strip", "startswith", "endswith")


class NotSimple(Exception):
    pass


_tree = lru_cache(maxsize=2048)(parse_expression)


def evaluate_simple(source: str, names: Mapping[str, Json], *, as_truth: bool) -> Json:
    """Raises NotSimple if the sandbox has to evaluate it."""
    evaluation = _Evaluation(names)
    try:
        value = evaluation.value(_tree(source))
        return bool(value) if as_truth else evaluation.copied(value)
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        raise NotSimple from None


def _require(holds: object) -> None:
    if not holds:
        raise NotSimple


class _Evaluation:
    def __init__(self, names: Mapping[str, Json]) -> None:
        self._names, self._budget = names, _BUDGET

    def _pay(self, cost: int) -> None:
        self._budget -= cost
        _require(self._budget >= 0)

    def copied(self, value: Any, depth: int = 0) -> Json:
        """Pays for a value, and gives up unless it is plain JSON."""
        kind = type(value)
        self._pay(1 + len(value) // 100 if kind is str else 1)
        _require(depth < _MAX_DEPTH)
        if kind is list:
            return [self.copied(item, depth + 1) for item in value]
        if kind is dict:
            return {self._key(key): self.copied(item, depth + 1) for key, item in value.items()}
        if kind is str:
            value.encode()  # It fails on half a surrogate pair.
        elif kind is float:
            _require(math.isfinite(value))
        else:
            _require(value is None or kind is bool or (kind is int and value in _INTEGERS))
        return value

    def _key(self, key: Any) -> Json:
        _require(type(key) is str)
        return self.copied(key)

    def _small(self, node: ast.expr) -> Json:
        return self.copied(self.value(node))

    def _number(self, node: ast.expr) -> Json:
        _require(isinstance(number := self._small(node), int | float))
        return number

    def _text(self, node: ast.expr) -> str:
        """A list's text is left out, because it depends on the version of Unicode."""
        _require(not isinstance(value := self._small(node), list | dict))
        return str(value)

    def value(self, node: ast.expr) -> Json:
        self._pay(1)
        match node:
            case ast.Name(name):
                return self._names[name]
            case ast.Constant(constant):
                return self.copied(constant)
            case ast.BinOp(left, ast.Add(), right):
                return self._small(left) + self._small(right)
            case ast.BinOp(left, sign, right):
                return _ARITHMETIC[type(sign)](self._number(left), self._number(right))
            case ast.Compare(
                left, [ast.Is() | ast.IsNot() as sign], [ast.Constant(None | True | False as right)]
            ):
                return (self.value(left) is right) == isinstance(sign, ast.Is)
            case ast.Compare():
                return self._compare(node)
            case ast.BoolOp(sign, [*firsts, last]):
                for first in firsts:
                    if bool(value := self.value(first)) == isinstance(sign, ast.Or):
                        return value
                return self.value(last)
            case ast.UnaryOp(ast.Not(), operand):
                return not self.value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._number(operand)
            case ast.IfExp(test, body, otherwise):
                return self.value(body if self.value(test) else otherwise)
            case ast.Subscript(owner, index):
                return self.value(owner)[self._small(index)]
            case ast.Attribute(ast.Name("_run"), "id" | "thread" | "starter" | "starter_email" as key):
                return self._names["_run"][key]
            case ast.List(items):
                return [self.value(item) for item in items]
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return {self._key(key and self.value(key)): self.value(value) for key, value in pairs}
            case ast.JoinedStr(parts):
                return "".join(map(self._text, parts))
            case ast.FormattedValue(inner, -1, None):
                return self._text(inner)
            case ast.Call(ast.Name(name), arguments, []) if name not in self._names:
                return self._call(name, arguments)
            case ast.Call(ast.Attribute(owner, name), arguments, []):
                return self._call_method(self.value(owner), name, arguments)
        raise NotSimple

    def _compare(self, node: ast.Compare) -> bool:
        left = self._small(node.left)
        for sign, operand in zip(node.ops, node.comparators, strict=True):
            right = self._small(operand)
            if isinstance(left, str) and isinstance(right, str) and isinstance(sign, ast.In | ast.NotIn):
                self._pay(len(left) * len(right) // 1000)
            if not _COMPARISONS[type(sign)](left, right):
                return False
            left = right
        return True

    def _call(self, name: str, arguments: list[ast.expr]) -> Json:
        match name, arguments:
            case "len", [whole]:
                return len(self.value(whole))
            case "str", [value]:
                return self._text(value)
            case "round", [number, ast.Constant(int(digits))] if digits <= _MAX_DIGITS:
                return round(self._number(number), digits)
        function, values = _FUNCTIONS[name], [*map(self._small, arguments)]
        self._pay(sum(len(value) // 10 for value in values if isinstance(value, str)))
        return function(*values)

    def _call_method(self, owner: Json, name: str, arguments: list[ast.expr]) -> Json:
        if type(owner) is dict and name == "get":
            return owner.get(*map(self._small, arguments))
        # Beyond ASCII, the result depends on the version of Unicode.
        _require(type(owner) is str and name in _TEXT_METHODS and self.copied(owner).isascii())
        _require(len(arguments) == name.endswith("with"))
        return getattr(owner, name)(*map(self._small, arguments))
