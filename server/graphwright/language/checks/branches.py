"""Checks on parallel branches: where they meet, and what they write."""

from collections.abc import Iterator
from itertools import permutations

from graphwright.language.branching.steps import Lockstep
from graphwright.language.checks.apart import apart_in
from graphwright.language.checks.conflicts import write_conflicts
from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.checks.fixes import insert_join, switch_branches
from graphwright.language.checks.meetings import unclear_joins
from graphwright.language.checks.sibling_reads import sibling_reads
from graphwright.language.topology import bits

_IMPORTED = "langgraph_node"


def check_branches(site: Site) -> Iterator[Diagnostic]:
    if not site.plan.has_splits:
        return
    unclear = dict(unclear_joins(site))
    yield from unclear.values()
    if site.plan.is_independent:
        yield from _imported_in_parallel(site)
        yield from sibling_reads(site)
        yield from _held_by_approvals(site)
    for name in () if site.plan.is_independent else uneven_meetings(Lockstep(site.plan)):
        message = (
            f"Parallel branches reach `{name}` in different steps, so it runs twice. Put a join before it."
        )
        fixes = unclear[name].fixes if name in unclear else insert_join(site, site.plan.nodes[name])
        if name not in unclear and not _has_imported_nodes(site):
            fixes = [*fixes, switch_branches("Make branches independent", "independent")]
        yield site.report("runs-twice", message, node=name, fixes=fixes, warning=True)
    yield from write_conflicts(site)


def _has_imported_nodes(site: Site) -> bool:
    if site.outer:
        return _has_imported_nodes(site.outer)
    return any(node.spec.type == _IMPORTED for _, node in site.plan.inline_nodes())


def _imported_in_parallel(site: Site) -> Iterator[Diagnostic]:
    """A program's nodes were written for LangGraph's steps, and nothing shows which fields they rely on."""
    nodes = site.plan.nodes.values()
    imported = [n.id for n in nodes if _IMPORTED in {each.spec.type for each in (n, *n.shared_nodes)}]
    for id in imported:
        if other := min(site.beside(id).intersection(imported), default=None):
            message = (
                f"`{id}` and `{other}` are parallel nodes of a LangGraph program, which needs lockstep. "
                "On independent branches they could give another result than in LangGraph."
            )
            fixes = [switch_branches("Run in lockstep", "lockstep")]
            yield site.report("needs-lockstep", message, node=id, fixes=fixes)
            return


def _held_by_approvals(site: Site) -> Iterator[Diagnostic]:
    """Approvals that are asked together are the one part that runs in lockstep."""
    if sum(node.has_approval for node in site.plan.listed) < 2:
        return
    apart, names = apart_in(site.plan), site.plan.topology.names
    nodes = site.plan.topology.mask(site.plan.nodes)
    for place in sorted(set(apart.shape.together.values())):
        group = apart.at[place]
        waits = (
            (waiting, awaited)
            for one, other in permutations(bits(group), 2)
            for waiting, awaited in [
                *((one, n) for n in bits(apart.earlier[other] & ~apart.earlier[one] & nodes & ~group)),
                *((n, other) for n in bits(apart.next[one] & nodes) if not apart.earlier[n] >> other & 1),
            ]
        )
        if wait := next(waits, None):
            waiting, awaited = (names[number] for number in wait)
            message = (
                f"{' and '.join(f'`{names[n]}`' for n in bits(group))} are asked together, since one can "
                f"edit what another approves. So `{waiting}` waits for `{awaited}`, on another branch. "
                "To avoid that, let people edit in an approval before the split."
            )
            yield site.report("asked-together", message, node=waiting, warning=True)


def uneven_meetings(lockstep: Lockstep) -> list[str]:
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
