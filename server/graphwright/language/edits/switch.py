"""Switches a workflow between lockstep and independent branches."""

from collections.abc import Iterator
from typing import Literal

from graphwright.errors import bad_input
from graphwright.language.branching.steps import Lockstep
from graphwright.language.change import Change
from graphwright.language.checks.apart import apart_in, union
from graphwright.language.checks.branches import uneven_meetings
from graphwright.language.checks.conflicts import write_conflicts, writers_of
from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.checks.edges import listed
from graphwright.language.edits.draft import Draft, Edit
from graphwright.language.edits.timing import ordered_writers, write_order
from graphwright.language.topology import bits

_SAID_ALREADY = ("runs-twice", "write-conflict", "unseen-write")


class SetBranches(Edit):
    kind: Literal["set_branches"]
    mode: Literal["lockstep", "independent"]

    def apply(self, draft: Draft) -> Iterator[Change]:
        if draft.checked.plan.document.branches != self.mode:
            draft.document["branches"] = self.mode
            yield from switched(draft)

    def expects(self, problem: Diagnostic) -> bool:
        return problem.code in _SAID_ALREADY


def switched(draft: Draft) -> Iterator[Change]:
    """What changes, now that the draft's document has the other mode."""
    after = draft.reopened().checked
    if refusal := next((found for found in after.errors if found.code == "needs-lockstep"), None):
        raise bad_input(refusal.message)
    todo = [(Site(draft.checked.plan, draft.document), Site(after.plan, draft.document))]
    for old, new in todo:
        if old.plan.has_splits:
            yield from _Switch(old, new).changes()
        for node, same in zip(old.plan.listed, new.plan.listed, strict=True):
            if (inner := old.inside(node)) and (same_inner := new.inside(same)):
                todo.append((inner, same_inner))


class _Switch:
    def __init__(self, old: Site, new: Site) -> None:
        self._old, self._new, self._frees = old, new, new.plan.is_independent
        lockstep, self._site = (old, new) if self._frees else (new, old)
        self._plan, self._topology = self._site.plan, self._site.plan.topology
        self._lockstep, self._apart = Lockstep(lockstep.plan), apart_in(self._plan)
        self._steps = self._lockstep.pairs()

    def changes(self) -> Iterator[Change]:
        for name in (meetings := uneven_meetings(self._lockstep)):
            message = (
                f"`{name}` will run once, after all its branches. Now it runs again when a later one arrives."
                if self._frees
                else f"`{name}` will run twice, since its branches arrive in different steps."
            )
            yield Change(code="join", message=message, node=self._site.path_of(name))
        yield from self._conflicts()
        for name, writers in writers_of(self._plan).items():
            yield from self._reads(name, writers)
            yield from self._order(name)
        yield from self._waits(self._topology.mask(meetings))

    def _conflicts(self) -> Iterator[Change]:
        old, new = ({found.field: found for found in write_conflicts(s)} for s in (self._old, self._new))
        for name, found in new.items():
            if name not in old or old[name].severity != found.severity:
                message = f"A conflict {'stays' if name in old else 'arises'}: {found.message}"
                yield Change(code="new-problem", message=message, node=found.node, field=name)
        for name, found in old.items():
            if name not in new:
                message = f"The writes to `{name}` will no longer conflict."
                yield Change(code="value", message=message, node=found.node, field=name)

    def _reads(self, name: str, writers: int) -> Iterator[Change]:
        """In lockstep a node sees every write of an earlier step, whichever branch made it."""
        apart, names, readers, seen = self._apart, self._topology.names, [], 0
        for reader, id in enumerate(names):
            if id in self._plan.nodes and name in self._plan.nodes[id].all_reads:
                beside = bits(apart.pairs[reader] & writers & ~self._seen_anyway(reader, name))
                if earlier := union(1 << n for n in beside if self._steps[n] & apart.ancestors[reader]):
                    readers.append(id)
                    seen |= earlier
        if readers:
            lead_here = not any(seen & ~apart.earlier[self._topology.index[id]] for id in readers)
            message = (
                f"{listed(readers)} will {'no longer' if self._frees else 'now'} see what a parallel branch "
                f"writes to `{name}` in {listed(self._topology.members(seen))}"
                + (", when that branch goes on another way." if lead_here else ".")
            )
            yield Change(code="value", message=message, node=self._site.path_of(readers[0]), field=name)

    def _seen_anyway(self, reader: int, name: str) -> int:
        """The nodes before it in each pass, whose write replaces those of their earlier passes."""
        is_replaced = self._plan.fields[name].combine == "replace"
        return self._apart.certain_before[reader] & self._apart.earlier[reader] if is_replaced else 0

    def _order(self, name: str) -> Iterator[Change]:
        """Nodes that follow only the same port are merged by their ids in both modes."""
        for one, other in ordered_writers(self._site, name):
            ways = {(e.source, e.port) for node in (one, other) for e in self._plan.edges_into(node.id)}
            if len(ways) > 1 or not self._is_only_split():
                change = write_order(self._site, name, one, other)
                order = "branch by branch" if self._frees else "step by step"
                yield change.model_copy(update={"message": f"{change.message} They will be merged {order}."})
                return

    def _is_only_split(self) -> bool:
        return len(self._apart.splits) == 1 and not self._apart.shape.loops

    def _waits(self, meetings: int) -> Iterator[Change]:
        """In lockstep a node waits for the whole step before it. At uneven `meetings` it waits for less."""
        apart, nodes = self._apart, self._topology.mask(self._plan.nodes)
        waiting = 0
        for number in bits(nodes & ~meetings):
            sources = self._topology.mask(self._topology.graph.pred[self._topology.names[number]])
            step = union(self._steps[source] for source in bits(sources))
            if step & apart.pairs[number] & ~apart.earlier[number] & nodes & ~(1 << number):
                waiting |= 1 << number
        if waiting:
            first = self._topology.members(waiting)
            message = f"{listed(first)} will {'no longer' if self._frees else 'now'} wait for other branches."
            yield Change(code="order", message=message, node=self._site.path_of(first[0]))
