"""The fix for a write conflict: a reducer, with the field's writers adapted to it."""

from collections.abc import Iterator

from graphwright.language.change import Change
from graphwright.language.checks.diagnostic import Fix, Site
from graphwright.language.checks.fixes import operation
from graphwright.language.increments import increment
from graphwright.language.plan import NodePlan
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import FieldType, ReducerName

_CHOICES: dict[FieldType, dict[ReducerName, str]] = {
    "list": {"add": "Append the writes to `{}`"},
    "files": {"add": "Append the writes to `{}`"},
    "string": {"add": "Append the writes to `{}`"},
    "integer": {"add": "Add up the writes to `{}`", "max": "Keep the largest `{}`"},
    "number": {"add": "Add up the writes to `{}`", "max": "Keep the largest `{}`"},
    "object": {"merge": "Merge the writes to `{}`"},
    "messages": {"messages": "Append the writes to `{}`"},
}


def add_up_increments(site: Site, node: NodePlan, name: str) -> list[Fix]:
    """For a node that conflicts with itself. A reducer keeps its meaning only if it adds to the old value."""
    values = [node.value_of(write) for write in node.reduced_writes(name)]
    kind = node.fields[name].type
    adds = values and all(value and increment(value.text, name, kind) for value in values)
    return give_reducer(site, name, but="max") if adds else []


def give_reducer(site: Site, name: str, *, but: ReducerName | None = None) -> list[Fix]:
    field, fixes = site.plan.fields[name], []
    choices = {reducer: title for reducer, title in _CHOICES.get(field.type, {}).items() if reducer != but}
    for reducer, title in choices.items() if field.combine == "replace" else ():
        steps = [
            step for place, node in site.nodes_over_fields() for step in _adapt(place, node, name, reducer)
        ]
        patch = [operation("add", (*site.state_at, "state", name, "reducer"), reducer)]
        patch += [step for step in steps if not isinstance(step, Change)]
        changes = [step for step in steps if isinstance(step, Change)]
        if not site.state_at and not field.reset:
            changes += _on_threads(site, name, reducer)
        fixes.append(Fix(title=title.format(name), patch=patch, changes=changes))
    return fixes


def _on_threads(site: Site, name: str, reducer: ReducerName) -> Iterator[Change]:
    """A thread keeps the field's value for its next run."""
    if name in (site.document.get("input") or ()):
        message = f"On a thread's later runs, the input `{name}` will go through the reducer too."
    elif reducer != "messages" and not any(name in node.all_reads for node in _writers(site, name)):
        message = (
            f"On a thread's later runs, the value of `{name}` from earlier runs counts too. "
            "To prevent that, switch on “Reset on every run” for the field."
        )
    else:
        return
    yield Change(code="value", message=message, field=name)


def _writers(site: Site, name: str) -> list[NodePlan]:
    return [node for _, node in site.nodes_over_fields() if name in node.writes]


def _adapt(site: Site, node: NodePlan, name: str, reducer: ReducerName) -> Iterator[dict[str, Json] | Change]:
    """What keeps the meaning of the node's writes under the reducer, or else says how it changes."""
    at, kind = site.node_at(node), node.fields[name].type
    for write in node.reduced_writes(name):
        value = node.value_of(write)
        own = value if value and not value.is_inner else None
        # A map writes its outputs once for each item, so they meet each other.
        is_contested = bool(site.rivals(node, name)) or (node.spec.type, write.path[1]) == ("map", "outputs")
        if own and reducer != "max" and (added := increment(own.text, name, kind)):
            yield operation("replace", (*at, *own.path), added)
        elif not is_contested and node.spec.type == "set" and write.path[:2] == ("config", "values"):
            skipping = node.spec.config.get("overwrite", [])
            yield operation("add", (*at, "config", "overwrite"), [*skipping, name])
        elif not is_contested:
            message = f"`{node.id}` will no longer replace `{name}`: its write goes through the reducer too."
            yield Change(code="value", message=message, node=site.path_of(node.id), field=name)
        elif reducer in ("add", "merge") and name in (own.readable_names() if own else node.all_reads):
            message = (
                f"`{node.id}` makes its write from the old `{name}`, which the reducer would count again. "
                "Let it write only what is new."
            )
            yield Change(code="not-rewritten", message=message, node=site.path_of(node.id), field=name)
        elif _may_hold_value(site, node, name, reducer):
            message = (
                f"`{node.id}` will no longer replace `{name}`: the value that it already holds counts too."
            )
            yield Change(code="value", message=message, node=site.path_of(node.id), field=name)


def _may_hold_value(site: Site, node: NodePlan, name: str, reducer: ReducerName) -> bool:
    """Whether the field may have a value that matters to the reducer when the node starts."""
    plan, topology = site.plan, site.plan.topology
    before = topology.earlier.get(node.id, 0)
    for loop in topology.loop_heads.values():
        before |= loop if loop & topology.mask([node.id]) else 0
    if any(name in plan.nodes[id].writes for id in topology.members(before) if id in plan.nodes):
        return True
    if site.outer and site.holder and plan.shares_state:
        return _may_hold_value(site.outer, site.holder, name, reducer)
    if site.holder:
        given = [*site.given, *(m.text for m in site.holder.mentions if m.is_inner and m.is_key)]
    else:
        given = site.document.get("input") or []
    default = plan.fields[name].default
    return name in given or (default is not None if reducer == "max" else bool(default))
