"""Checks on parallel branches: where they meet, and what they write."""

from collections.abc import Iterator

from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.checks.fixes import insert_join
from graphwright.language.checks.meetings import unclear_joins
from graphwright.language.checks.reducer_fix import give_reducer
from graphwright.language.checks.steps import Lockstep, certain_targets
from graphwright.language.plan import GraphPlan
from graphwright.language.topology import bits
from graphwright_nodes.kit.graph import START


def check_branches(site: Site) -> Iterator[Diagnostic]:
    lockstep = Lockstep(site.plan)
    unclear = dict(unclear_joins(site))
    yield from unclear.values()
    for name in _uneven_meetings(lockstep):
        message = (
            f"Parallel branches reach `{name}` in different steps, so it runs twice. Put a join before it."
        )
        fixes = unclear[name].fixes if name in unclear else insert_join(site, site.plan.nodes[name])
        yield site.report("runs-twice", message, node=name, fixes=fixes, warning=True)
    yield from _write_conflicts(site, lockstep)


def _uneven_meetings(lockstep: Lockstep) -> list[str]:
    topology, found = lockstep.topology, 0
    for node, beside in enumerate(lockstep.pairs(until_overtaken=True)):
        if lockstep.waiting >> node & 1:
            continue
        sources = topology.mask(topology.graph.pred[topology.names[node]])
        for behind in bits(beside & lockstep.earlier[node]):
            on_its_way = lockstep.later[behind] | 1 << behind
            loop = topology.loop_heads.get(topology.names[behind], 0)
            if loop >> node & 1:
                # One branch is back at the loop's head while another is still inside.
                if not lockstep.waiting >> behind & 1 and _ways_back(lockstep, behind, loop) > 1:
                    found |= 1 << behind
            elif sources & on_its_way and sources & ~on_its_way:
                found |= 1 << node
    return topology.members(found)


def _ways_back(lockstep: Lockstep, head: int, loop: int) -> int:
    topology = lockstep.topology
    return (topology.mask(topology.graph.pred[topology.names[head]]) & loop).bit_count()


def _write_conflicts(site: Site, lockstep: Lockstep) -> Iterator[Diagnostic]:
    plan, topology = site.plan, lockstep.topology
    writers: dict[str, int] = {}
    exclusive: dict[str, int] = {}
    for node in plan.nodes.values():
        # Nothing shows which of its unnamed fields a node writes, and most warnings would be wrong.
        for name in (name for name in node.writes if name not in node.unnamed_fields):
            writers[name] = writers.get(name, 0) | topology.mask([node.id])
            if plan.fields[name].combine == "replace" or name in node.overwrites:
                exclusive[name] = exclusive.get(name, 0) | topology.mask([node.id])
    contested = [name for name in exclusive if writers[name].bit_count() > 1]
    if not contested:
        return
    possible, certain = lockstep.pairs(), lockstep.certain_pairs()
    for name in contested:
        if not (clash := _clash(possible, exclusive[name], writers[name])):
            continue
        sure = topology.mask(n for n in topology.members(writers[name]) if _always_writes(plan, n, name))
        sure_clash = _clash(certain, exclusive[name] & sure, sure)
        first, second = (topology.names[node] for node in sure_clash or clash)
        replaces = plan.fields[name].combine == "replace"
        message = (
            f"`{first}` and `{second}` {'write' if sure_clash else 'may write'} `{name}` in the same step"
            + (". Give it a reducer" if replaces else f", and `{first}` skips its reducer. Use the reducer")
            + ", or give each its own field."
        )
        fixes = give_reducer(site, name)
        yield site.report(
            "write-conflict", message, node=first, field=name, fixes=fixes, warning=not sure_clash
        )


def _clash(beside: list[int], exclusive: int, writers: int) -> tuple[int, int] | None:
    return next(((node, other) for node in bits(exclusive) for other in bits(beside[node] & writers)), None)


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
    todo = [START]
    certain: set[str] = set()
    while todo:
        targets = certain_targets(node.inner, todo.pop()) - certain
        certain |= targets
        todo += targets
    return any(_always_writes(node.inner, inner, name) for inner in node.inner.nodes if inner in certain)
