"""Opens the scope of a graph that is made at run time."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from graphwright.language.planned.admission import Around, admit, plan_of
from graphwright.runtime.events import NodeDetail
from graphwright.runtime.ledger import Place
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.planned import Planned

if TYPE_CHECKING:
    from graphwright.runtime.scope import Scope
    from graphwright.runtime.visit import Visit

# The kind of the detail that shows a visit's document.
GRAPH = "graph"


class PlannedRun:
    def __init__(self, visit: "Visit", planned: Planned, evaluate: Callable[[str], Awaitable[Json]]) -> None:
        self._visit, self._planned, self._evaluate = visit, planned, evaluate
        self._fresh: str | None = None

    async def fresh_document(self) -> str:
        """What the expression gives now, checked."""
        if self._fresh is None:
            raw = await self._evaluate(self._planned.document)
            self._fresh = await asyncio.to_thread(admit, raw, self._visit.node, self._around())
        return self._fresh

    async def scope(self, place: Place) -> "Scope":
        """A scope that has started keeps its document, whatever the expression would give now."""
        visit, host = self._visit, self._visit.host
        saved = await host.load_frame(place.scope)
        document = saved and saved.get("document")
        if not saved and place.origin and place.origin.continues:
            document = (await (await host.past()).frame(place.origin.scope)).document
        document = document or await self.fresh_document()
        plan = await asyncio.to_thread(plan_of, document)
        program = await asyncio.to_thread(visit.scope.program.with_planned, plan)
        if not saved:
            visit.emit(
                NodeDetail(GRAPH, visit.attempt, {"document": json.loads(document), "inner": place.scope})
            )
        scope = visit.scope.inner(plan, place.scope, visit)
        scope.program, scope.document = program, document
        return scope

    def _around(self) -> Around:
        scopes = [self._visit.scope]
        while parent := scopes[-1].parent:
            scopes.append(parent.scope)
        return Around(len(scopes), sum(each.plan.size for each in scopes if each.document or not each.parent))
