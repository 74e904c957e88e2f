"""The links from a document to saved workflows."""

from collections.abc import Callable, Iterator
from copy import deepcopy

from pydantic import ValidationError

from graphwright.language.mentions import mentions_of
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import Node


def with_links(document: dict[str, Json], new_id: Callable[[str], str]) -> dict[str, Json]:
    """With another id in each link. A node that runs a copy in `workflows` has no link."""
    changed = deepcopy(document)
    for holder, key in list(_links(changed, frozenset())):
        holder[key] = new_id(holder[key])
    return changed


def linked_ids(document: dict[str, Json]) -> set[str]:
    return {holder[key] for holder, key in _links(document, frozenset())}


def _links(document: dict[str, Json], copied: frozenset[str]) -> Iterator[tuple[Json, str | int]]:
    copies = document.get("workflows", {})
    copied = copied.union(copies)
    yield from ((holder, key) for holder, key in _settings(document) if holder[key] not in copied)
    for copy in copies.values():
        yield from _links(copy, copied)


def _settings(graph: Json) -> Iterator[tuple[Json, str | int]]:
    """An inline graph is part of a config, so it may have any shape."""
    nodes = graph.get("nodes") if isinstance(graph, dict) else None
    for raw in nodes if isinstance(nodes, list) else ():
        try:
            node = Node.model_validate(raw)
        except ValidationError:
            continue
        for mention in mentions_of(node):
            if mention.role == "workflow":
                holder = raw
                for part in mention.path[:-1]:
                    holder = holder[part]
                yield holder, mention.path[-1]
        yield from _settings(raw.get("config", {}).get("graph"))
