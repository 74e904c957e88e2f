"""The check for parallel writes of which one would replace the other."""

from collections.abc import Iterator

from graphwright.language.branching.steps import Lockstep, certain_targets
from graphwright.language.checks.apart import apart_in, parallel_pairs
from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.checks.reducer_fix import add_up_increments, give_reducer
from graphwright.language.plan import GraphPlan
from graphwright.language.topology import bits
from graphwright_nodes.kit.graph import START


def writers_of(plan: GraphPlan) -> dict[str, int]:
    writers: dict[str, int] = {}
    for node in plan.nodes.values():
        # Nothing shows which of its unnamed fields a node writes, and most warnings would be wrong.
        for name in (name for name in node.writes if name not in node.unnamed_fields):
            writers[name] = writers.get(name, 0) | plan.topology.mask([node.id])
    return writers


def write_conflicts(site: Site) -> Iterator[Diagnostic]:
    """One for each field."""
    found = {conflict.field: conflict for conflict in _between_nodes(site)}
    for conflict in _between_passes(site) if site.plan.is_independent else ():
        found.setdefault(conflict.field, conflict)
    return iter(found.values())


def _between_passes(site: Site) -> Iterator[Diagnostic]:
    """A node that updates a field, on a branch that each pass of a loop leaves behind."""
    plan, apart, writers = site.plan, apart_in(site.plan), writers_of(site.plan)
    for id, names in apart.shape.updates.items():
        own = plan.topology.mask([id]) & apart.left_behind
        for name in (name for name in names if own & writers.get(name, 0)):
            sure = plan.topology.mask(
                n for n in plan.topology.members(writers[name]) if _always_writes(plan, n, name)
            )
            later = _replacing(plan, name, sure, surely=True)
            if _replacing(plan, name, own) and not _replaced_at_once(plan, own, later):
                message = (
                    f"`{id}` reads and writes `{name}` on a new branch in each pass of a loop, so the writes "
                    "of two passes may conflict. Lead the branch back into the loop, or write only what is "
                    "new to a field with a reducer."
                )
                fixes = add_up_increments(site, plan.nodes[id], name)
                yield site.report("write-conflict", message, node=id, field=name, fixes=fixes, warning=True)


def _between_nodes(site: Site) -> Iterator[Diagnostic]:
    plan, topology = site.plan, site.plan.topology
    contested = {
        name: (writers, exclusive)
        for name, writers in writers_of(plan).items()
        if writers.bit_count() > 1 and (exclusive := _replacing(plan, name, writers))
    }
    if not contested:
        return
    possible = parallel_pairs(plan)
    certain = _certain_apart(plan) if plan.is_independent else Lockstep(plan).certain_pairs()
    for name, (writers, exclusive) in contested.items():
        if not _clash(possible, exclusive, writers):
            continue
        sure = topology.mask(n for n in topology.members(writers) if _always_writes(plan, n, name))
        if plan.is_independent:
            writers &= ~_replaced_at_once(plan, writers, _replacing(plan, name, sure, surely=True))
        if not (clash := _clash(possible, exclusive & writers, writers)):
            continue
        sure_clash = _clash(certain, exclusive & sure & writers, sure & writers)
        first, second = (topology.names[node] for node in sure_clash or clash)
        replaces = plan.fields[name].combine == "replace"
        message = (
            f"`{first}` and `{second}` {'write' if sure_clash else 'may write'} `{name}` "
            + ("on parallel branches" if plan.is_independent else "in the same step")
            + (". Give it a reducer" if replaces else f", and `{first}` skips its reducer. Use the reducer")
            + ", or give each its own field."
        )
        fixes = give_reducer(site, name)
        yield site.report(
            "write-conflict", message, node=first, field=name, fixes=fixes, warning=not sure_clash
        )


def _replacing(plan: GraphPlan, name: str, writers: int, *, surely: bool = False) -> int:
    if plan.fields[name].combine == "replace":
        return writers
    nodes = (plan.nodes[id] for id in plan.topology.members(writers))
    # Inside a subgraph, the write that skips the reducer may not be the one that is certain.
    return plan.topology.mask(n.id for n in nodes if name in n.overwrites and not (surely and n.inner))


def _clash(beside: list[int], exclusive: int, writers: int) -> tuple[int, int] | None:
    pairs = ((node, other) for node in bits(exclusive) for other in bits(beside[node] & writers))
    return next(((node, other) for node, other in pairs if node != other), None)


def _certain_apart(plan: GraphPlan) -> list[int]:
    """The pairs of nodes that every run has on parallel branches, unless it fails first."""
    apart = apart_in(plan)
    always, in_line = apart.certain_after[0], apart.in_line
    return [
        others & always & ~in_line[number] if always >> number & 1 else 0
        for number, others in enumerate(apart.pairs)
    ]


def _replaced_at_once(plan: GraphPlan, writers: int, replacing: int) -> int:
    """The writers whose own branch replaces their write before it splits or meets another."""
    apart, found = apart_in(plan), 0
    for writer in bits(writers):
        at = writer
        while apart.next[at].bit_count() == 1 and apart.next[at] & apart.certain_after[at]:
            at = apart.next[at].bit_length() - 1
            if apart.is_meeting(at) or at == writer:
                break
            if replacing >> at & 1:
                found |= 1 << writer
                break
    return found


def _without_choice(plan: GraphPlan, start: str) -> set[str]:
    todo, certain = [start], set[str]()
    while todo:
        targets = certain_targets(plan, todo.pop()) - certain
        certain |= targets
        todo += targets
    return certain


def _always_writes(plan: GraphPlan, writer: str, name: str) -> bool:
    node = plan.nodes[writer]
    if name not in node.writes or name == node.spec.error_to or plan.targets(writer, "error"):
        return False
    if name in node.spec.then:
        return True
    if not (node.kind and node.kind.always_writes):
        return False
    if not (node.inner and node.inner.shares_state):
        return True
    certain = _without_choice(node.inner, START)
    return any(_always_writes(node.inner, inner, name) for inner in node.inner.nodes if inner in certain)
