"""What a benchmark reports, and the ways of measuring that they share."""

import statistics
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.server import Server


@dataclass(frozen=True)
class Figure:
    """`reach` is the bound that must hold, and `aim` the one to strive for."""

    what: str
    value: float
    unit: str
    reach: float | None = None
    aim: float | None = None
    detail: str = ""
    more_is_better: bool = False

    HEAD = "| work | measured | reach | aim | behind it |\n|---|---|---|---|---|"

    def _bound(self, bound):
        if bound is None:
            return ""
        holds = self.value >= bound if self.more_is_better else self.value <= bound
        return f"{bound:g}{'' if holds else ', missed'}"

    def __str__(self):
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        cells = self.what, f"{value} {self.unit}", self._bound(self.reach), self._bound(self.aim), self.detail
        return f"| {' | '.join(cells)} |"


def timed(work):
    """`work` as a function that gives the seconds it took."""

    def measure():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return measure


def in_turns(rounds, *measures):
    """Each one's median, after a round to warm up. Taking turns, all meet the same noise."""
    taken = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*taken[1:], strict=True)]


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def ms(seconds):
    return f"{seconds * 1000:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="graphwright-bench-") as folder:
        yield Path(folder)


@contextmanager
def serving():
    with scratch() as folder, Server(folder) as server:
        yield server
