"""A moment is the time and the random numbers that users' Python sees. A replay uses it again."""

import re
import secrets
import time
from typing import NamedTuple

from graphwright_nodes.kit import Json

Moment = dict[str, Json] | None

_USES_TIME_OR_RANDOM = re.compile(
    r"\b(?:now|utcnow|today)\b\s*\(|\.(?:now|utcnow|today)\b|\b(?:urandom|formatdate|NormalDist)\b"
    r"|\b(?:import|from|__import__)\b.*\b(?:time|random|secrets|uuid|gzip|zipfile|mime)\b"
)
# With a frozen clock, such code might never end.
_MAY_WAIT = re.compile(r"\b(?:while|sleep)\b")


class Chance(NamedTuple):
    """What a job is told. Without `time` the clock runs. Without `seed` there is no clock or randomness."""

    time: float | None = None
    seed: int | None = None
    entropy: str = ""


def needs_moment(source: str) -> bool:
    return bool(_USES_TIME_OR_RANDOM.search(source))


async def draw_moment() -> Moment:
    # The seed is for `random`. It is too short for `uuid` and `secrets`.
    return {"time": time.time(), "seed": secrets.randbits(48), "entropy": secrets.token_hex(32)}


def chance_at(moment: Moment, source: str) -> Chance:
    if moment is None:
        return Chance(None, secrets.randbits(128), secrets.token_hex(32))
    frozen = None if _MAY_WAIT.search(source) else moment["time"]
    return Chance(frozen, moment["seed"], f"{moment['seed']} {moment.get('entropy', '')}")
