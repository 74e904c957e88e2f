"""A moment is the time and the random numbers that users' Python sees. A replay uses it again."""

import ast
import re
import secrets
import time
from functools import lru_cache
from typing import NamedTuple

from graphwright.python_source import BadSource, parse_code
from graphwright_nodes.kit import Json

Moment = dict[str, Json] | None

# Nanoseconds between two readings of the clock, so that a duration is never zero. A moment holds its own.
TICK = 1000

# A visit's moments are stored by number, so a text that matches must go on matching.
_USES_TIME_OR_RANDOM = re.compile(
    r"\b(?:now|utcnow|today)\b\s*\(|\.(?:now|utcnow|today)\b|\b(?:urandom|formatdate|NormalDist)\b"
    r"|\b(?:import|from|__import__)\b.*\b(?:time|random|secrets|uuid|gzip|zipfile|mime)\b"
)
# These have no way to the clock or to chance but the names above. Any other module may have one.
_STEADY_NAMES = """
    __future__ abc array base64 binascii bisect cmath collections colorsys contextlib copy csv dataclasses
    datetime decimal difflib enum fnmatch fractions functools graphlib hashlib heapq hmac html io ipaddress
    itertools json keyword math numbers operator pprint re shlex string struct textwrap tomllib typing
    unicodedata urllib xml zlib zoneinfo
"""
_STEADY_MODULES = frozenset(_STEADY_NAMES.split())
# With a frozen clock, such code might never end.
_MAY_WAIT = re.compile(r"\b(?:while|sleep)\b")


class Chance(NamedTuple):
    """What a job is told. Without `time` the clock runs. Without `seed` there is no clock or randomness."""

    time: float | None = None
    seed: int | None = None
    entropy: str = ""
    tick: int = 0


def needs_moment(source: str) -> bool:
    if _USES_TIME_OR_RANDOM.search(source) or "__import__" in source:
        return True
    return "def" in source and not _imports_only_steady_modules(source)


@lru_cache(maxsize=1024)
def _imports_only_steady_modules(source: str) -> bool:
    try:
        return all(map(_is_steady, ast.walk(parse_code(source))))
    except BadSource:  # An expression or a template.
        return True


def _is_steady(node: ast.AST) -> bool:
    match node:
        case ast.Import(aliases):
            return all(alias.name.partition(".")[0] in _STEADY_MODULES for alias in aliases)
        case ast.ImportFrom(str(module)):
            return module.partition(".")[0] in _STEADY_MODULES
        case ast.Name(name):
            return name not in ("eval", "exec")
    return True


async def draw_moment() -> Moment:
    # The seed is for `random`. It is too short for `uuid` and `secrets`.
    return {"time": time.time(), "seed": secrets.randbits(48), "entropy": secrets.token_hex(32), "tick": TICK}


def chance_at(moment: Moment, source: str) -> Chance:
    if moment is None:
        return Chance(None, secrets.randbits(128), secrets.token_hex(32))
    frozen = None if _MAY_WAIT.search(source) else moment["time"]
    return Chance(
        frozen, moment["seed"], f"{moment['seed']} {moment.get('entropy', '')}", moment.get("tick", 0)
    )
