"""Remedies that need no judgement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from graphwright.language.checks.diagnostic import Fix, Site
from graphwright.language.document import Path
from graphwright.language.inference import common_type, expression_type, written_types
from graphwright.language.mentions import Mention
from graphwright.language.names import name_fault, unused
from graphwright.language.plan import NodePlan
from graphwright.language.rewrite import NameClash, rename_key, renamed_text
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import Edge, FieldType

_JOIN_SHIFT = 300
_JOIN_DROP = 140


def operation(op: str, at: Path, *value: Json) -> dict[str, Json]:
    pointer = "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in at)
    return {"op": op, "path": pointer, **({"value": value[0]} if value else {})}


def switch_branches(title: str, mode: Literal["lockstep", "independent"]) -> Fix:
    return Fix(title=title, patch=[operation("add", ("branches",), mode)])


def use_name(site: Site, node: NodePlan, mention: Mention, wrong: str, right: str) -> list[Fix]:
    at = (*site.node_at(node), *mention.path)
    if mention.is_key:
        at, value = at[:-1], dict(site.raw(at[:-1]))
        if right in value:
            return []
        rename_key(value, wrong, right)
        return [Fix(title=f"Use `{right}`", patch=[operation("replace", at, value)])]
    try:
        text = renamed_text(mention, wrong, right)
    except NameClash:
        return []
    return [Fix(title=f"Use `{right}`", patch=[operation("replace", at, text)])]


def create_field(site: Site, name: str, mention: Mention | None = None) -> list[Fix]:
    if name_fault(name):
        return []
    at, field = (*site.state_at, "state"), {"type": _likely_type(site, name, mention)}
    has_state = site.raw(site.state_at).get("state") is not None
    added = operation("add", (*at, name), field) if has_state else operation("add", at, {name: field})
    return [Fix(title=f"Create the field `{name}`", patch=[added])]


def _likely_type(site: Site, name: str, mention: Mention | None) -> FieldType:
    """The type for a new field: that of what is written to it, or else what its reader suggests."""
    kinds = [kind for _, node in site.nodes_over_fields() for kind in written_types(node, name)]
    if site.outer and (holder := site.holder):
        given = [holder.value_of(m) for m in holder.mentions if m.is_inner and m.is_key and m.text == name]
        kinds += [expression_type(value.text, holder.fields) for value in given if value]
    if kinds or mention is None:
        return common_type(kinds)
    suggested: FieldType = mention.schema.get("x-types", ["string" if mention.role == "template" else "any"])[
        0
    ]
    return suggested


@dataclass(frozen=True)
class Gathering:
    """A join to be made, with the edges and the further joins that lead into it."""

    require: Literal["any", "all"] | None
    arrivals: "Sequence[Edge | Gathering]"

    @property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.arrivals if isinstance(part, Gathering)), default=0)

    @property
    def edges(self) -> set[Edge]:
        return {e for part in self.arrivals for e in (part.edges if isinstance(part, Gathering) else [part])}


def insert_join(site: Site, node: NodePlan) -> list[Fix]:
    topology, incoming = site.plan.topology, site.plan.edges_into(node.id)
    loop = topology.loop_heads.get(node.id, 0)
    # At the head of a loop, either the edges from outside meet or those that come back do.
    outside = [edge for edge in incoming if not topology.mask([edge.source]) & loop]
    moved = outside if len(outside) > 1 else [edge for edge in incoming if edge not in outside]
    return [Fix(title="Insert a join", patch=join_patch(site, node.id, Gathering(None, moved)))]


def join_patch(site: Site, target: str, last: Gathering) -> list[dict[str, Json]]:
    """Puts the joins before `target`. If that is a join of just these edges, it serves as the last."""
    plan, node = site.plan, site.plan.nodes.get(target)
    serves = node is not None and node.spec.type == "join" and last.edges == set(plan.edges_into(target))
    place, columns = node.spec.position if node else None, last.depth - serves
    patch = _make_room(site, place[0], columns) if place and columns else []
    taken, rows = set(plan.nodes), Counter[int]()

    def lead(part: Edge | Gathering, into: str, column: int) -> None:
        if isinstance(part, Edge):
            moved = [index for index, edge in enumerate(plan.spec.edges) if edge == part and into != target]
            patch.extend(operation("replace", (*site.at, "edges", index, "target"), into) for index in moved)
            return
        taken.add(name := unused("join", taken))
        join: Json = {"id": name, "type": "join", "config": {"require": part.require} if part.require else {}}
        if place:
            x, y = map(round, place)
            join["position"] = [x + column * _JOIN_SHIFT, y + rows[column] * _JOIN_DROP]
            rows[column] += 1
        for arrival in part.arrivals:
            lead(arrival, name, column - 1)
        patch.append(operation("add", (*site.at, "nodes", "-"), join))
        patch.append(operation("add", (*site.at, "edges", "-"), {"source": name, "target": into}))

    if node and serves:
        patch.append(operation("add", (*site.node_at(node), "config"), {"require": last.require}))
    for part in last.arrivals if serves else [last]:
        lead(part, target, columns - 1)
    return patch


def _make_room(site: Site, left: float, columns: int) -> list[dict[str, Json]]:
    places = {(*site.node_at(node), "position"): node.spec.position for node in site.plan.listed}
    places |= {(*site.at, "terminals", name): point for name, point in site.plan.spec.terminals.items()}
    return [
        operation("replace", (*at, 0), round(point[0]) + columns * _JOIN_SHIFT)
        for at, point in places.items()
        if point and point[0] >= left
    ]
