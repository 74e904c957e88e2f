"""Finds the parallel approvals that must be asked together, because one can edit what the other is about."""

from itertools import combinations

import networkx as nx

from graphwright.language.branching.parallel import Parallel
from graphwright.language.branching.steps import Lockstep
from graphwright.language.grounds import grounds_of, rests_on
from graphwright.language.plan import GraphPlan, NodePlan

Places = list[tuple[GraphPlan, NodePlan]]


def _approvals(places: Places) -> list[Places]:
    """Those in the first of `places` that see its graph's fields, each with the subgraphs around it."""
    node = places[0][1]
    inner = ([(node.inner, each), *places] for each in node.shared_nodes if node.inner and each.has_approval)
    return [places] if node.consent_port else [found for each in inner for found in _approvals(each)]


def edited_fields(plan: GraphPlan, editor: NodePlan, other: NodePlan) -> list[str]:
    """What a person can edit in `editor` that an approval in `other` rests on."""
    editable = {name for places in _approvals([(plan, editor)]) for name in places[0][1].overwrites}
    asking = _approvals([(plan, other)]) if editable else []
    return sorted(editable & {name for places in asking for name in rests_on(grounds_of(places))})


def asked_together(plan: GraphPlan) -> list[list[str]]:
    asking = [node for node in plan.nodes.values() if node.has_approval and node.id in plan.topology.index]
    if len(asking) < 2 or not any(node.overwrites for node in asking):
        return []
    parallel, topology = Parallel(Lockstep(plan)), plan.topology
    groups = {node.id: frozenset([node.id]) for node in asking}
    order: nx.DiGraph[str] = nx.DiGraph()
    order.add_nodes_from(groups)
    order.add_edges_from((a, b) for a in groups for b in groups if a != b and topology.is_before(a, b))
    # The first of a row of approvals is paired first, so that the others come after the edit.
    asking.sort(key=lambda node: (topology.earlier[node.id].bit_count(), node.id))
    for one, other in combinations(asking, 2):
        # Nodes can't run in one step if one comes after the other, also by way of another group.
        if nx.has_path(order, one.id, other.id) or nx.has_path(order, other.id, one.id):
            continue
        if parallel.nodes(one.id, other.id) and (
            edited_fields(plan, one, other) or edited_fields(plan, other, one)
        ):
            group = groups[one.id] | groups[other.id]
            groups |= dict.fromkeys(group, group)
            order.add_edges_from([(one.id, other.id), (other.id, one.id)])
    return sorted(sorted(group) for group in set(groups.values()) if len(group) > 1)
