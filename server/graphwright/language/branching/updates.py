"""Finds the nodes that make a field's new value from the one that an earlier pass of a loop left."""

from collections.abc import Collection

import networkx as nx

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright_nodes.kit.graph import START


def updates_among(plan: GraphPlan, repeated: Collection[str]) -> dict[str, list[str]]:
    """`repeated` are the nodes that may run for several passes at once."""
    earlier = _earlier_reads(plan, repeated)
    updates = {id: sorted(names.intersection(plan.nodes[id].writes)) for id, names in earlier.items()}
    return {id: names for id, names in updates.items() if names}


def _earlier_reads(plan: GraphPlan, ids: Collection[str]) -> dict[str, set[str]]:
    """What each reads, without the fields that another of them has set afresh on every way to it."""
    dominators = nx.immediate_dominators(plan.topology.graph, START) if ids else {}
    fresh: dict[str, set[str]] = {START: set()}
    found = {}
    for id in plan.topology.names[1:] if ids else ():
        fresh[id] = fresh[dominators[id]]
        if id in ids:
            found[id] = _reads(plan.nodes[id]) - fresh[id]
            fresh[id] = fresh[id] | set(plan.nodes[id].writes) - found[id]
    return found


def _reads(node: NodePlan) -> set[str]:
    """An approval's edit is a person's own value, whatever they were shown."""
    if node.inner and node.inner.shares_state:
        own = set().union(*_earlier_reads(node.inner, node.inner.nodes).values())
    else:
        own = set(node.depends_on) - (node.overwrites if node.consent_port else set())
    further = {name for field in node.spec.then for name in node.then_sources_of(field)}
    return own | further.difference(node.own_writes)
