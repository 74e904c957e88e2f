"""The runs of the graph inside a subgraph or a map."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.state import read_all
from graphwright.python_source import expression_names
from graphwright.runtime import keys
from graphwright.runtime.calls import Calls
from graphwright.runtime.ledger import Place
from graphwright.runtime.matching import InnerRun, Matching
from graphwright.runtime.past import sameness
from graphwright.sandbox.moment import Moment, draw_moment, needs_moment
from graphwright_nodes.kit import GraphResult, Json, Write

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

Names = Mapping[str, Json]


class InnerRuns:
    def __init__(self, visit: "Visit", calls: Calls, inputs: Mapping[str, str]) -> None:
        assert visit.node.inner
        self._visit, self._calls, self._inputs, self._plan = visit, calls, inputs, visit.node.inner
        self._ledger = visit.scope.reuse.ledger

    async def match(self, numbered: Iterable[tuple[int | None, Names]]) -> None:
        """Does nothing unless the visit was resumed with other work, or in another place."""
        visit, inputs = self._visit, self._inputs
        link = visit.link
        has_earlier_work = link and (link.since or link.continues or self._ledger.origin)
        if not has_earlier_work or self._ledger.is_matched(visit.key):
            return
        runs = dict(numbered)
        inner_runs = [
            InnerRun(
                index,
                self._scope_of(index, names),
                partial(self._opening, names, draw_moment),
                None if index is None else sameness(names["item"]),
            )
            for index, names in runs.items()
        ]
        # A field that isn't made from the item says nothing about which item a run is for.
        telling = [field for field in inputs if None in runs or "item" in expression_names(inputs[field])]
        await Matching(visit, [*inputs], telling).settle(inner_runs)

    async def run(self, index: int | None, names: Names) -> GraphResult:
        visit, plan = self._visit, self._plan
        place = self._ledger.place(visit.key, index) or Place(self._scope_of(index, names))
        opening = partial(self._opening, names, partial(self._calls.moment, afresh=True))
        frame = await visit.scope.inner(plan, place.scope, visit).run(opening, place.origin)
        writes = [Write(*write) for write in frame.log or []]
        return GraphResult(read_all(plan.fields, frame.values), frame.exits, writes, frame.values.keys())

    def _scope_of(self, index: int | None, names: Names) -> str:
        seen, inputs = {**self._visit.names, **names}, self._inputs
        made_from = [seen.get(name) for source in inputs.values() for name in expression_names(source)]
        return keys.inner_scope(self._visit.key, index, [inputs, made_from, self._plan.shares_state])

    async def _opening(self, names: Names, draw: Callable[[], Awaitable[Moment]]) -> dict[str, Json]:
        visit, sandbox = self._visit, self._visit.scope.share.sandbox
        if self._plan.shares_state:
            return visit.frame.values
        seen = {**visit.names, **names}
        given = {
            field: await sandbox.evaluate(
                source, seen, "value", await draw() if needs_moment(source) else None
            )
            for field, source in self._inputs.items()
        }
        return await visit.scope.opening_values(self._plan, given)
