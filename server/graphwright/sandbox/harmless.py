"""Finds the Python that can't change the interpreter, or see what an earlier call left in it.

Such calls may share an instance, which is ten times as fast as a new one. They can reach only their own data,
and the functions that are listed here.
"""

import ast
import builtins
import datetime
import math
import re
from functools import lru_cache

from graphwright.python_source import MODULES, parse_code, parse_expression

_FUNCTIONS = """
    abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance iter len
    list map max min next oct ord pow print range repr reversed round set sorted str sum tuple zip
"""
_OF_MODULES = """
    loads dumps JSONDecodeError compile escape A ASCII I IGNORECASE M MULTILINE S DOTALL X VERBOSE
    date datetime time timedelta timezone UTC id thread
"""
_TYPES = (str, bytes, int, float, list, dict, set, re.Pattern, re.Match)
_TIME_TYPES = (datetime.datetime, datetime.timedelta, datetime.timezone)
# A format string can read any attribute, as in "{0.__globals__}".
_ATTRIBUTES = frozenset(
    {name for owner in (*_TYPES, *_TIME_TYPES, math) for name in dir(owner) if name[0] != "_"}
    | {*_OF_MODULES.split()}
) - {"format", "format_map"}
# The `site` module adds the last six, and the server may run without it.
_OTHER_BUILT_INS = frozenset(
    {name for name in dir(builtins) if name.islower()}
    | {"copyright", "credits", "exit", "help", "license", "quit"}
) - {*_FUNCTIONS.split()}
# A suspended function's `finally` could run during a later call. Class patterns read any attribute.
_OTHER_SYNTAX = (ast.ClassDef, ast.MatchClass, ast.Yield, ast.YieldFrom, ast.AsyncFunctionDef)


@lru_cache(maxsize=8192)
def is_harmless_expression(source: str, given: tuple[str, ...]) -> bool:
    return all(_is_harmless(node, given) for node in ast.walk(parse_expression(source)))


@lru_cache(maxsize=1024)
def is_harmless_code(source: str) -> bool:
    return all(_is_harmless(node, ()) for node in ast.walk(parse_code(source)))


def _is_harmless(node: ast.AST, given: tuple[str, ...]) -> bool:
    match node:
        case ast.Name(name):
            return name in given or not (name in _OTHER_BUILT_INS or name.startswith("__"))
        case ast.Attribute(_, name, access):
            # Even an expression can assign, as in `[0 for math.pi in [3]]`.
            return name in _ATTRIBUTES and isinstance(access, ast.Load)
        case ast.Import(aliases):
            return all(alias.name in MODULES for alias in aliases)
        case ast.ImportFrom(module, aliases):
            return module in MODULES and all(alias.name in _ATTRIBUTES for alias in aliases)
    return not isinstance(node, _OTHER_SYNTAX)
