"""Hides that this CPython has 32 bits, where Python can. docs/format.md lists what remains."""

import ast
import collections
import csv
import functools
import io
import itertools
import math
import random
import re
import sys
from collections.abc import Callable
from types import BuiltinMethodType, SimpleNamespace
from typing import Any

_C_MAX = sys.maxsize
_HASH_MODULUS = 2**61 - 1
_c_field_size_limit = csv.field_size_limit
_library_seed = random.Random.seed

# Each integer that these take is a limit or a position, so beyond `_C_MAX` all mean the same.
_TAKING_LIMITS: dict[Any, str] = {
    str: "split rsplit replace",
    bytes: "split rsplit replace",
    bytearray: "split rsplit replace",
    io.StringIO: "read readline readlines",
    io.BytesIO: "read read1 readline readlines",
    re: "split sub subn",
    re.Pattern: "split sub subn search match fullmatch findall finditer",
    itertools: "islice batched",
    collections: "deque",
    functools: "lru_cache",
}
_NAMES = {name for names in _TAKING_LIMITS.values() for name in names.split()}
_IDS = {id(getattr(owner, name)) for owner, names in _TAKING_LIMITS.items() for name in names.split()}


def widen() -> None:
    # Code uses it for "more than any number", which 2**31 is not.
    sys.maxsize = 2**63 - 1
    # These two pass it on to C.
    vars(sys.modules["compression._common._streams"]).update(sys=SimpleNamespace(maxsize=_C_MAX))
    vars(csv).update(field_size_limit=_capping(_c_field_size_limit))

    random.Random.seed = _seed  # type: ignore[method-assign]
    vars(random).update(len=_length, seed=vars(random)["_inst"].seed)


def cap_limits(tree: ast.Module) -> ast.Module:
    """Lets code pass `sys.maxsize` to C. Methods of `str` can't be replaced, so the calls are changed."""
    nodes = list(ast.walk(tree))
    if any(_name(node) == "maxsize" for node in nodes):
        for node in nodes:
            if isinstance(node, ast.Call) and _name(node.func) in _NAMES and (node.args or node.keywords):
                lookup = ast.Call(ast.Name("_capped", ast.Load()), [node.func], [])
                node.func = ast.copy_location(lookup, node.func)
    return ast.fix_missing_locations(tree)


def capped(function: Any) -> Any:
    """Code that went through `cap_limits` needs this as `_capped`."""
    unbound = function
    if isinstance(function, BuiltinMethodType):
        unbound = getattr(type(function.__self__), function.__name__, function)
    return _capping(function) if id(unbound) in _IDS else function


def _name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
            return name
    return None


def _capping(function: Callable[..., Any]) -> Callable[..., Any]:
    def cap(value: Any) -> Any:
        return min(value, _C_MAX) if isinstance(value, int) else value

    return lambda *given, **named: function(*map(cap, given), **{key: cap(named[key]) for key in named})


def _length(items: Any) -> int:
    if isinstance(items, range) and items:
        return (items[-1] - items.start) // items.step + 1
    return len(items)


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    """A float seeds by its hash, read as an unsigned word."""
    _library_seed(self, _float_hash(a) % 2**64 if isinstance(a, float) else a, version)


def _float_hash(number: float) -> int:
    if not math.isfinite(number):
        return hash(number)
    top, bottom = abs(number).as_integer_ratio()
    size = top * pow(bottom, -1, _HASH_MODULUS) % _HASH_MODULUS
    # In C, a hash of -1 means an error.
    return size if number >= 0 else -2 if size == 1 else -size
