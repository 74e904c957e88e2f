"""Remedies that need no judgement."""

import ast

from graphwright.workflow.checks.diagnostic import Fix, Site
from graphwright.workflow.document import Path
from graphwright.workflow.mentions import Mention
from graphwright.workflow.names import name_fault, unused
from graphwright.workflow.plan import NodePlan
from graphwright.workflow.rename import BadRename, rename_key, renamed_text
from graphwright.workflow.source import BadSource, parse_expression
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import FieldType, ReducerName

_REDUCER_CHOICES: dict[FieldType, dict[ReducerName, str]] = {
    "list": {"add": "Append the writes to `{}`"},
    "string": {"add": "Append the writes to `{}`"},
    "integer": {"add": "Add up the writes to `{}`", "max": "Keep the largest `{}`"},
    "number": {"add": "Add up the writes to `{}`", "max": "Keep the largest `{}`"},
    "object": {"merge": "Merge the writes to `{}`"},
    "messages": {"messages": "Append the writes to `{}`"},
}
_TYPE_OF_SYNTAX: dict[str, FieldType] = {
    "List": "list",
    "ListComp": "list",
    "Dict": "object",
    "DictComp": "object",
    "JoinedStr": "string",
    "Compare": "boolean",
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
}
_JOIN_SHIFT = 300


def operation(op: str, at: Path, *value: Json) -> dict[str, Json]:
    pointer = "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in at)
    return {"op": op, "path": pointer, **({"value": value[0]} if value else {})}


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
    except BadRename:
        return []
    return [Fix(title=f"Use `{right}`", patch=[operation("replace", at, text)])]


def create_field(site: Site, name: str, kind: FieldType) -> list[Fix]:
    if name_fault(name):
        return []
    at, field = (*site.state_at, "state"), {"type": kind}
    has_state = site.raw(site.state_at).get("state") is not None
    added = operation("add", (*at, name), field) if has_state else operation("add", at, {name: field})
    return [Fix(title=f"Create the field `{name}`", patch=[added])]


def likely_type(node: NodePlan, mention: Mention) -> FieldType:
    if types := mention.schema.get("x-types"):
        first: FieldType = types[0]
        return first
    values = [m for m in node.mentions if mention.is_key and m.path == mention.path and not m.is_key]
    try:
        tree = parse_expression(values[0].text) if values else None
    except BadSource:
        tree = None
    syntax = type(tree.value if isinstance(tree, ast.Constant) else tree).__name__
    return _TYPE_OF_SYNTAX.get(syntax, "string" if mention.role == "template" else "any")


def give_reducer(site: Site, name: str) -> list[Fix]:
    field = site.plan.fields[name]
    choices = _REDUCER_CHOICES.get(field.type, {}) if field.combine == "replace" else {}
    at = (*site.state_at, "state", name, "reducer")
    return [
        Fix(title=title.format(name), patch=[operation("add", at, key)]) for key, title in choices.items()
    ]


def insert_join(site: Site, node: NodePlan) -> list[Fix]:
    plan, topology = site.plan, site.plan.topology
    loop = topology.loop_heads.get(node.id, 0)
    incoming = [(index, edge) for index, edge in enumerate(plan.spec.edges) if edge.target == node.id]
    # At the head of a loop, either the edges from outside meet or those that come back do.
    outside = [(index, edge) for index, edge in incoming if not topology.mask([edge.source]) & loop]
    moved = outside if len(outside) > 1 else [pair for pair in incoming if pair not in outside]
    sources = [plan.nodes.get(edge.source) for _, edge in moved]
    sign_offs = all(source and source.spec.type == "approval" for source in sources)
    needs_all = sign_offs and len({edge.source for _, edge in moved}) == len(moved)

    name = unused("join", plan.nodes)
    join: Json = {"id": name, "type": "join", "config": {"require": "all"} if needs_all else {}}
    patch = [operation("replace", (*site.at, "edges", index, "target"), name) for index, _ in moved]
    if node.spec.position:
        join["position"] = site.raw(site.node_at(node))["position"]
        patch += _make_room(site, node.spec.position[0])
    patch.append(operation("add", (*site.at, "nodes", "-"), join))
    patch.append(operation("add", (*site.at, "edges", "-"), {"source": name, "target": node.id}))
    return [Fix(title="Insert a join", patch=patch)]


def _make_room(site: Site, left: float) -> list[dict[str, Json]]:
    places = {(*site.node_at(node), "position"): node.spec.position for node in site.plan.listed}
    places |= {(*site.at, "terminals", name): point for name, point in site.plan.spec.terminals.items()}
    return [
        operation("replace", (*at, 0), round(point[0]) + _JOIN_SHIFT)
        for at, point in places.items()
        if point and point[0] >= left
    ]
