"""Subgraphs and maps."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypedDict

from langgraph.errors import GraphBubbleUp
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send

from graphwright_nodes.exported.failures import error_value, located, writes_of

ItemWork = Callable[[Any, int], dict[str, Any]]


def recorded(node: Callable[..., Any]) -> Callable[..., Any]:
    """Also note a node's writes in `_writes`, so that each reaches the parent once."""

    @wraps(node)
    def record(*args: Any, **kwargs: Any) -> Command[Any]:
        result = node(*args, **kwargs)
        writes = writes_of(result)
        shared = [write for write in writes if not write[0].startswith("_")]
        goto = result.goto if isinstance(result, Command) else ()
        return Command(update=[*writes, ("_writes", shared)], goto=goto)

    return record


class Batch(TypedDict):
    results: Annotated[list[Any], operator.add]


def for_each(items: Any, work: ItemWork, concurrency: int) -> list[Any]:
    """Each item's result, in order. In a graph of their own, they take one step."""
    if not isinstance(items, list):
        raise TypeError(f"A map needs a list, and got {items!r:.80}.")
    sends = [Send("item", [item, index]) for index, item in enumerate(items)]
    batch = StateGraph(Batch)
    batch.add_node("item", lambda task: {"results": [work(*task)]})
    batch.add_conditional_edges(START, lambda _: sends, ["item"])
    done = batch.compile().invoke({"results": []}, {"max_concurrency": concurrency})
    return list(done["results"])


def indexed(work: ItemWork) -> ItemWork:
    """Put the item's index in the paths of its failures."""

    def attempt(item: Any, index: int) -> dict[str, Any]:
        with located(f"[{index}]"):
            return work(item, index)

    return attempt


def skipping_failures(work: ItemWork) -> ItemWork:
    def attempt(item: Any, index: int) -> dict[str, Any]:
        try:
            return work(item, index)
        except GraphBubbleUp:  # An interrupt is no failure.
            raise
        except Exception as error:  # noqa: BLE001
            return {"index": index, "error": error_value(error)}

    return attempt
