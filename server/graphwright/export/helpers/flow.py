"""Routes, joins, subgraphs and maps."""

import operator
from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from typing import Annotated, Any

from langgraph.graph import START, StateGraph
from langgraph.types import Overwrite, Send
from typing_extensions import TypedDict

from graphwright.export.helpers.values import as_json, failing_as
from graphwright.export.helpers.workflow import Workflow
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import UNSET, Field
from graphwright_nodes.core.results import MAX_CONCURRENCY, failed_item, map_items, tally_item
from graphwright_nodes.core.visit import VISIT


def for_ports(ports: list[str], table: dict[str, list[str]]) -> list[str]:
    return [entry for port in ports for entry in table.get(port, [])]


def edges_taken(*first: str) -> Field:
    """A hidden field that lists the edges taken to a join, or to the exits."""

    def noted(old: list[str], new: list[str]) -> list[str]:
        # "not ..." takes back a consent from an earlier pass of a loop.
        kept = ["" if f"not {edge}" in new else edge for edge in old]
        return kept + [edge for edge in new if not edge.startswith("not ")]

    return Field("", (list,), noted, custom_reducer=True, default=list(first), reset=True)


class InnerGraph(Workflow):
    """A subgraph with named exits or, given its `parent`, with that graph's fields."""

    def __init__(self, state: Any, rules: Any, max_steps: int, parent: Any = None, **more: Any) -> None:
        self.shared = {key: parent.fields[key] for key in state.__annotations__ if parent}
        super().__init__(state, self.shared | rules, max_steps, **more)
        log: Any = self.channels["_writes"]
        log.accumulate = bool(parent)
        self.shown += ["_writes", *(rules.keys() & {"_exits"})]

    def opening(self, earlier: Any, given: Any) -> Any:
        if not self.shared:
            return super().opening(earlier, given)
        return super().opening({}, {}) | {k: given.get(k, UNSET) for k in self.shared}


def run_graph(graph: Any, given: Any) -> Any:
    return as_json(graph.invoke(as_json(given)) or {})


def shared_writes(result: Any) -> list[Any]:
    """Each write made inside a subgraph, so that it reaches the parent once."""
    writes = result.get("_writes", [])
    return [(key, Overwrite(value) if replaces else value) for _, key, value, replaces in writes]


class MapResults(TypedDict):
    results: Annotated[list[Any], operator.add]


def for_each(items: Any, work: Callable[[Any, int], Any], concurrency: int, skip_failed: bool = False) -> Any:
    """Each item's result, in order. In a graph of their own, they take one step."""
    visit, items = VISIT.get(), map_items(as_json(items))
    limit = max(1, min(concurrency, len(items), MAX_CONCURRENCY // visit.items_at_once))
    sizes, counting = dict[str, int](), Lock()

    def run_item(state: Any) -> Any:
        item, index = state
        path, at_once = f"{visit.path}[{index}]", visit.items_at_once * limit
        VISIT.set(replace(visit, path=path, parent=visit, items_at_once=at_once))
        try:
            with failing_as("expression-error"):
                result = as_json(work(item, index))
        except NodeError as error:
            result = failed_item(index, error, skip=skip_failed)
        with counting:
            tally_item(sizes, result)
        return {"results": [result]}

    sends = [Send("item", [item, i]) for i, item in enumerate(items)]
    batch = StateGraph(MapResults)
    batch.add_node("item", run_item)
    batch.add_conditional_edges(START, lambda _: sends, ["item"])
    return batch.compile().invoke({"results": []}, {"max_concurrency": limit})["results"]
