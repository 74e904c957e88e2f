"""Opens the scope of a graph that is made at run time, and tells beforehand if it would be refused."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING

from graphwright.language.planned.admission import Around, admit, holders_of, plan_of, refusal_by_all
from graphwright.runtime.events import NodeDetail
from graphwright.runtime.ledger import Place
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.planned import Allowance, Planned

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
            self._fresh = await asyncio.to_thread(admit, raw, self._visit.node, _around(self._visit.scope))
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


def allowance_in(scope: "Scope") -> Allowance | None:
    """That of the nearest planned graph, which allows no more than any around it."""
    holders = (each.parent.node.planned for each in _outwards(scope) if each.parent)
    return next((planned.allow for planned in holders if planned), None)


async def refusals(owner: "Scope", values: Mapping[str, Json]) -> dict[str, str]:
    """By field, why a document that a person is shown would be refused by each node that runs it."""
    found = {}
    for field, value in values.items():
        holders = holders_of(owner.plan, field) if value else []
        if holders and (message := await asyncio.to_thread(refusal_by_all, value, holders, _around(owner))):
            found[field] = message
    return found


def _outwards(scope: "Scope") -> list["Scope"]:
    return [scope, *(_outwards(scope.parent.scope) if scope.parent else ())]


def _around(scope: "Scope") -> Around:
    scopes = _outwards(scope)
    return Around(len(scopes), sum(each.plan.size for each in scopes if each.document or not each.parent))
