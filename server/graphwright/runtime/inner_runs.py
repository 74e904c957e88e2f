"""The runs of the graph inside a subgraph or a map."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from graphwright.language.plan import GraphPlan
from graphwright.language.planned.admission import plan_of
from graphwright.language.state import read_all
from graphwright.python_source import expression_names
from graphwright.runtime import keys
from graphwright.runtime.calls import Calls
from graphwright.runtime.ledger import Place
from graphwright.runtime.matching import InnerRun, Matching
from graphwright.runtime.past import sameness
from graphwright.runtime.planned_run import PlannedRun
from graphwright.sandbox.moment import Moment, draw_moment, needs_moment
from graphwright_nodes.kit import GraphResult, Json, Write

if TYPE_CHECKING:
    from graphwright.runtime.visit import Visit

Names = Mapping[str, Json]
Draw = Callable[[], Awaitable[Moment]]


class InnerRuns:
    def __init__(self, visit: "Visit", calls: Calls, inputs: Mapping[str, str]) -> None:
        self._visit, self._calls, self._inputs = visit, calls, inputs
        self._ledger = visit.scope.reuse.ledger
        self._planned = (
            PlannedRun(visit, planned, self._evaluate) if (planned := visit.node.planned) else None
        )

    async def match(self, numbered: Iterable[tuple[int | None, Names]]) -> None:
        """Does nothing unless the visit was resumed with other work, or in another place."""
        visit, inputs = self._visit, self._inputs
        link = visit.link
        has_earlier_work = link and (link.since or link.continues or self._ledger.origin)
        if not has_earlier_work or self._ledger.is_matched(visit.key):
            return
        runs, document = dict(numbered), await self._planned.fresh_document() if self._planned else None
        plan = plan_of(document) if document else visit.node.inner
        assert plan
        inner_runs = [
            InnerRun(
                index,
                self._scope_of(index, names),
                partial(self._opening, plan, names, draw_moment),
                None if index is None else sameness(names["item"]),
            )
            for index, names in runs.items()
        ]
        # A field that isn't made from the item says nothing about which item a run is for.
        telling = [field for field in inputs if None in runs or "item" in expression_names(inputs[field])]
        await Matching(visit, plan, document, [*inputs], telling).settle(inner_runs)

    async def run(self, index: int | None, names: Names) -> GraphResult:
        visit = self._visit
        place = self._ledger.place(visit.key, index) or Place(self._scope_of(index, names))
        if self._planned:
            scope = await self._planned.scope(place)
        else:
            assert visit.node.inner
            scope = visit.scope.inner(visit.node.inner, place.scope, visit)
        plan = scope.plan
        opening = partial(self._opening, plan, names, partial(self._calls.moment, afresh=True))
        frame = await scope.run(opening, place.origin)
        writes = [Write(*write) for write in frame.log or []]
        return GraphResult(read_all(plan.fields, frame.values), frame.exits, writes, frame.values.keys())

    def _scope_of(self, index: int | None, names: Names) -> str:
        seen, inputs, node = {**self._visit.names, **names}, self._inputs, self._visit.node
        sources = [*inputs.values(), *([node.planned.document] if node.planned else ())]
        made_from = [seen.get(name) for source in sources for name in expression_names(source)]
        kind = node.inner.shares_state if node.inner else node.spec.config
        return keys.inner_scope(self._visit.key, index, [inputs, made_from, kind])

    async def _opening(self, plan: GraphPlan, names: Names, draw: Draw) -> dict[str, Json]:
        if plan.shares_state:
            return self._visit.frame.values
        given = {field: await self._evaluate(source, names, draw) for field, source in self._inputs.items()}
        return await self._visit.scope.opening_values(plan, given)

    async def _evaluate(self, source: str, names: Names | None = None, draw: Draw | None = None) -> Json:
        draw = draw or partial(self._calls.moment, afresh=True)
        seen, moment = {**self._visit.names, **(names or {})}, await draw() if needs_moment(source) else None
        return await self._visit.scope.share.sandbox.evaluate(source, seen, "value", moment)
