"""Finds the expressions that can't change the interpreter, or see what another expression left in it.

These may share an instance, which is ten times as fast as a new one. Only listed names count as harmless.
"""

import ast
import datetime
import math
import re
from functools import lru_cache

from graphwright.python_source import AS_TEXT, MODULES, expression_names, parse_expression

_FUNCTIONS = """
    abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance iter len
    list map max min next oct ord pow range repr reversed round set sorted str sum tuple zip
"""
_OF_MODULES = """
    loads dumps compile escape A ASCII I IGNORECASE M MULTILINE S DOTALL X VERBOSE
    date datetime time timedelta timezone UTC id thread
"""
_NAMES = frozenset({*_FUNCTIONS.split(), *MODULES, AS_TEXT})
_TYPES = (str, bytes, int, float, list, dict, set, re.Pattern, re.Match)
_TIME_TYPES = (datetime.datetime, datetime.timedelta, datetime.timezone)
# A format string can read any attribute, as in "{0.__globals__}".
_ATTRIBUTES = frozenset(
    {name for owner in (*_TYPES, *_TIME_TYPES, math) for name in dir(owner) if name[0] != "_"}
    | {*_OF_MODULES.split()}
) - {"format", "format_map"}


@lru_cache(maxsize=8192)
def is_harmless(source: str, given: tuple[str, ...]) -> bool:
    nodes = list(ast.walk(parse_expression(source)))
    # `expression_names` leaves out a name that is assigned anywhere, though it may be a built-in elsewhere.
    if any(isinstance(node, ast.NamedExpr) for node in nodes):
        return False
    return {*expression_names(source)} <= _NAMES.union(given) and all(
        # The target of a comprehension can assign, as in `[0 for math.pi in [3]]`.
        node.attr in _ATTRIBUTES and isinstance(node.ctx, ast.Load)
        for node in nodes
        if isinstance(node, ast.Attribute)
    )
