"""Tells which of a test's steps each visit of a replay is."""

import re
from collections import Counter, defaultdict, deque

from graphwright.language.saved_test import Step
from graphwright.runtime import keys
from graphwright.saved_tests.trace import Address

# One run of one graph: the visit that holds it, and its path.
GraphRun = tuple[Address | None, str]


def graph_of(path: str) -> str:
    return path.rpartition("/")[0]


def _holder_of(path: str) -> str:
    """The path of the node whose graph has this node: `a/each` for `a/each[2]/check`."""
    return re.sub(r"[.\[][^/]*$", "", graph_of(path))


class Addresses(dict[str, Address]):
    """By visit key. Two visits to a subgraph may overlap, so the visits in each are counted apart."""

    def __init__(self, expected: dict[Address, Step]) -> None:
        self.recorded = Counter(path for path, _ in expected)
        self._given = self.recorded.copy()
        self.graph_runs: dict[Address, GraphRun] = {}
        self._unclaimed: defaultdict[tuple[Address | None, str], deque[Address]] = defaultdict(deque)
        # A step that holds a graph follows the steps in it.
        coming: dict[str, Address] = {}
        for address in reversed(expected):
            path = address[0]
            coming[path], holder = address, coming.get(_holder_of(path))
            self.graph_runs[address] = holder, graph_of(path)
            self._unclaimed[holder, path].appendleft(address)

    def holder(self, scope: str) -> Address | None:
        return self.get(keys.visit_holding(scope))

    def assign(self, visit: str) -> None:
        if visit in self:
            return
        path = keys.visit_path(visit)
        if unclaimed := self._unclaimed[self.holder(keys.parent_scope(visit)), path]:
            self[visit] = unclaimed.popleft()
        else:
            self._given[path] += 1
            self[visit] = path, self._given[path]
