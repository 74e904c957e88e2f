"""What may change when nodes run in other steps or on other branches, or are merged in another order."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from operator import and_, or_

from graphwright.language.branching.steps import Lockstep
from graphwright.language.change import Change
from graphwright.language.checks.apart import apart_in, union
from graphwright.language.checks.diagnostic import Site
from graphwright.language.plan import NodePlan
from graphwright.language.topology import bits


def reordered(site: Site, other_order: Callable[[str], tuple[str, ...]]) -> Iterator[Change]:
    """A step's writes are merged in the order of their nodes' ids. Compares that with another order."""
    if site.plan.is_independent:
        yield from _reordered_branches(site, lambda id: [other_order(id)])
        return
    for name, field in site.plan.fields.items():
        writers = [node for node in site.plan.nodes.values() if name in node.writes]
        swapped = (
            (one, other)
            for one in writers
            if other_order(one.id) != (one.id,) and field.combine != "replace"
            for other in writers
            if other.id in site.beside(one.id)
            and (one.id < other.id) != (other_order(one.id) < other_order(other.id))
            and not _commute(name, one, other)
        )
        if pair := next(swapped, None):
            yield write_order(site, name, *pair)


def retimed(site: Site, part: Collection[str], *, is_deleted: bool = False) -> Iterator[Change]:
    """Compares a run with one in which the nodes `part` take another number of steps.

    The branch through them then runs earlier or later than the branches beside it, up to the next join.
    That matters only if they share a field, or meet before that join.
    """
    plan, topology = site.plan, site.plan.topology
    if plan.is_independent:
        yield from _bridged_branches(site, part) if is_deleted else _enclosed_branches(site, part)
        return
    running = topology.mask(name for name in plan.nodes if not (is_deleted and name in part))
    drifting = _drifting(site, topology.mask(part))
    pairs = {
        plan.nodes[topology.names[node]]: others & running
        for node, others in drifting.items()
        if running >> node & 1
    }
    for name in plan.fields:
        writers = topology.mask(node.id for node in plan.nodes.values() if name in node.writes)
        readers = topology.mask(node.id for node in plan.nodes.values() if name in node.all_reads)
        clashes = (
            change
            for node, others in pairs.items()
            if name in node.writes
            for other in topology.members(others & (readers | writers))
            if other != node.id and (change := _clash(site, name, node, plan.nodes[other]))
        )
        if change := next(clashes, None):
            yield change
    meetings = topology.mask(node.id for node, others in pairs.items() if others & topology.mask([node.id]))
    for name in topology.members(meetings)[:1]:
        message = (
            f"Parallel branches can reach `{name}` with no join before it. They may arrive in other steps "
            "than now, which changes how often it runs."
        )
        yield Change(code="order", message=message, node=site.path_of(name))


def ordered_writers(site: Site, name: str) -> Iterator[tuple[NodePlan, NodePlan]]:
    """The pairs of parallel nodes whose writes give another value in another order."""
    writers = {id: node for id, node in site.plan.nodes.items() if name in node.writes}
    for one in writers.values() if site.plan.fields[name].combine != "replace" else ():
        others = (writers[id] for id in sorted(site.beside(one.id)) if id in writers)
        yield from ((one, other) for other in others if not _commute(name, one, other))


def _reordered_branches(
    site: Site, other_ids: Callable[[str], Sequence[tuple[str, ...]]]
) -> Iterator[Change]:
    """Independent branches are merged in the order of their first nodes' ids."""
    if not site.plan.has_splits:
        return
    apart, topology = apart_in(site.plan), site.plan.topology
    for targets in {*apart.splits, *apart.at.values()}:
        firsts = {apart.first_node(number) for number in bits(targets)}
        changed = {id for id in firsts if other_ids(id) != [(id,)]}
        for one, other in ((a, b) for a in sorted(changed) for b in sorted(firsts - {a})):
            if any(a == b or (one < other) != (a < b) for a in other_ids(one) for b in other_ids(other)):
                ours, theirs = (topology.later[id] | topology.mask([id]) for id in (one, other))
                ours, theirs = ours & ~theirs | topology.mask([one]), theirs & ~ours | topology.mask([other])
                yield from _swapped_writes(site, _with_ancestors(site, ours), _with_ancestors(site, theirs))


def _with_ancestors(site: Site, nodes: int) -> int:
    return nodes | union(apart_in(site.plan).ancestors[number] for number in bits(nodes))


def _swapped_writes(site: Site, ours: int, theirs: int) -> Iterator[Change]:
    mask = site.plan.topology.mask
    for name in site.plan.fields:
        pairs = (
            p for p in ordered_writers(site, name) if mask([p[0].id]) & ours and mask([p[1].id]) & theirs
        )
        if pair := next(pairs, None):
            yield write_order(site, name, *sorted(pair, key=lambda node: node.id))


def _bridged_branches(site: Site, gone: Collection[str]) -> Iterator[Change]:
    """The nodes after a deleted one take its place at a split, and where branches meet."""
    if not site.plan.has_splits:
        return
    apart, topology = apart_in(site.plan), site.plan.topology
    heirs = {id: [(name,) for name in topology.graph.succ[id]] for id in gone if id in topology.index}
    # After several deleted nodes in a row, the heir may have any id.
    anywhere = [("",), (chr(0x10FFFF),)]
    heirs = {id: anywhere if any(n in gone for (n,) in found) else found for id, found in heirs.items()}
    yield from _reordered_branches(site, lambda id: heirs.get(id, [(id,)]))
    for id in heirs:
        before = apart.ancestors[number := topology.index[id]]
        if apart.is_meeting(number) and len(heirs[id]) != 1:
            yield from _swapped_writes(site, before, -1)
        if site.plan.nodes[id].gathers and any(
            apart.pairs[n] >> n & 1 for n in bits(topology.mask(topology.graph.pred[id]))
        ):
            message = f"`{id}` gathers the passes of a loop. What follows it may run once for each pass."
            yield Change(code="join", message=message, node=site.path_of(id))


def _enclosed_branches(site: Site, part: Collection[str]) -> Iterator[Change]:
    """A subgraph goes on when all the branches inside it have ended, and with the writes of them all."""
    plan, inside = site.plan, set(part)
    if not plan.has_splits:
        return
    apart, topology = apart_in(plan), plan.topology
    mask = topology.mask(inside)
    leaving = [id for id in topology.members(mask) if apart.next[topology.index[id]] & ~mask]
    for id in leaving:
        onward = apart.next[topology.index[id]]
        splits = (s & mask for s in apart.splits if s & onward == s and s & ~mask)
        # What follows waits for these in any case, and they have no writes to bring.
        awaited = reduce(and_, (apart.earlier[n] for n in bits(onward & ~mask))) & ~apart.left_behind
        harmless = {name for name in topology.members(awaited & mask) if not plan.nodes[name].writes}
        if others := sorted(site.beside(id) & inside - harmless) or topology.members(union(splits)):
            message = (
                f"In a subgraph, what follows `{id}` waits for `{others[0]}` on a parallel branch, and "
                "sees its writes. Outside of one, it doesn't."
            )
            yield Change(code="order", message=message, node=site.path_of(id))
            return


def finished_before(site: Site, id: str) -> set[str]:
    """With independent branches, the nodes that it waits for, also where their branch then goes elsewhere."""
    plan, topology = site.plan, site.plan.topology
    if not (plan.is_independent and plan.has_splits and id in topology.index):
        return set()
    apart = apart_in(plan)
    return set(
        topology.members(apart.earlier[topology.index[id]] & ~apart.left_behind & topology.mask(plan.nodes))
    )


def _drifting(site: Site, part: int) -> dict[int, int]:
    """For each node, those that may change from running before it to running after it, or the reverse."""
    lockstep, topology = Lockstep(site.plan), site.plan.topology
    beside = {node: topology.mask(site.beside(topology.names[node])) & ~part for node in bits(part)}
    stops = _stops(lockstep, part, reduce(or_, beside.values(), 0))
    found: dict[int, int] = {}
    for node, others in beside.items():
        if theirs := _onward(lockstep, others, stops) & ~stops:
            ours = _onward(lockstep, 1 << node, stops) & ~stops
            for one, other in (ours, theirs), (theirs, ours):
                for member in bits(one):
                    found[member] = found.get(member, 0) | other
    return found


def _stops(lockstep: Lockstep, part: int, beside: int) -> int:
    """The joins where the drift ends: those that wait for every join that the drift goes through."""
    passed = lockstep.joins & part
    while True:
        stops = lockstep.joins & ~passed
        reached = _onward(lockstep, part | beside, stops) & stops
        early = sum(1 << join for join in bits(reached) if passed & ~lockstep.earlier[join])
        if not early:
            return stops
        passed |= early


def _onward(lockstep: Lockstep, starts: int, stops: int) -> int:
    reached, frontier = 0, starts
    while frontier:
        reached |= frontier
        frontier = reduce(or_, (lockstep.next[node] for node in bits(frontier & ~stops)), 0) & ~reached
    return reached


def _clash(site: Site, name: str, writer: NodePlan, other: NodePlan) -> Change | None:
    if name in other.all_reads:
        message = (
            f"`{other.id}` reads `{name}`, which `{writer.id}` writes on a parallel branch. "
            "They may run in another order, so it may read another value."
        )
        return Change(code="order", message=message, node=site.path_of(other.id), field=name)
    return None if _commute(name, writer, other) else write_order(site, name, writer, other)


def write_order(site: Site, name: str, one: NodePlan, other: NodePlan) -> Change:
    message = (
        f"`{one.id}` and `{other.id}` write `{name}` on parallel branches. Their writes may change order."
    )
    return Change(code="order", message=message, node=site.path_of(one.id), field=name)


def _commute(name: str, one: NodePlan, other: NodePlan) -> bool:
    field = one.fields[name]
    adds_numbers = field.combine == "add" and field.type in ("integer", "number")
    is_unordered = adds_numbers or field.combine in ("multiply", "max", "min")
    return is_unordered and name not in one.overwrites | other.overwrites
