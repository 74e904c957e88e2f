"""The check for a read that relies on a write which stays on another independent branch."""

from collections.abc import Iterator
from functools import cached_property

from graphwright.language.branching.steps import Lockstep
from graphwright.language.change import Change
from graphwright.language.checks.apart import Apart, apart_in, ports_taken, union
from graphwright.language.checks.conflicts import writers_of
from graphwright.language.checks.diagnostic import Diagnostic, Fix, Site
from graphwright.language.checks.fixes import Gathering, join_patch, operation
from graphwright.language.names import unused
from graphwright.language.plan import NodePlan
from graphwright.language.topology import bits
from graphwright_nodes.kit.graph import END, Edge

_CODE = "unseen-write"


def sibling_reads(site: Site) -> Iterator[Diagnostic]:
    """One for each field, since mending its first reader often mends those after it."""
    plan, writers = site.plan, writers_of(site.plan)
    reads, reported = _Reads(site), set[str]()
    for node in (plan.nodes[id] for id in plan.topology.names if id in plan.nodes):
        for name in node.reads:
            if name in reported or name in node.unnamed_fields or not writers.get(name):
                continue
            if found := reads.problem(node, name, writers[name]):
                reported.add(name)
                message, fixes = found
                yield site.report(_CODE, message, node=node.id, field=name, fixes=fixes, warning=True)


class _Reads:
    def __init__(self, site: Site) -> None:
        self._site, self._plan, self._topology = site, site.plan, site.plan.topology

    @cached_property
    def _apart(self) -> Apart:
        return apart_in(self._plan)

    def problem(self, reader: NodePlan, name: str, writers: int) -> tuple[str, list[Fix]] | None:
        apart, number = self._apart, self._topology.index[reader.id]
        if not (beside := apart.pairs[number] & writers):
            return None
        if name in reader.writes:
            return None  # Any write beside its own is a conflict, or goes to a log that each branch adds to.
        for other in bits(beside & ~apart.at[apart.places[number]]):
            writer = self._plan.nodes[self._topology.names[other]]
            if refusals := self._lost_refusals(writer, reader):
                message = (
                    f"`{reader.id}` reads `{name}` when a sign-off is missing. If `{writer.id}` refuses, its "
                    f"branch takes `{name}` elsewhere. Lead `{refusals[0]}` to `{reader.id}` too."
                )
                return message, [self._edges_fix(f"Lead `{refusals[0]}` here", writer, refusals, reader.id)]
            if self._relies_on(other, number, name, writers):
                message = (
                    f"`{reader.id}` reads `{name}`, but won't see what `{writer.id}` writes to it on a "
                    f"parallel branch. Let it wait for `{writer.id}`, or read it after the branches meet."
                )
                return message, self._wait_fix(writer, reader)
        return self._earlier_pass(reader, name, writers)

    def _earlier_pass(self, reader: NodePlan, name: str, writers: int) -> tuple[str, list[Fix]] | None:
        """The reader's own branch writes the field after it, but the next pass starts another branch."""
        apart, number = self._apart, self._topology.index[reader.id]
        if not (apart.left_behind & ~apart.ancestors[number]) >> number & 1:
            return None
        if apart.earlier[number] & writers & (self._in_loops | apart.left_behind):
            return None  # Each pass gives it a new value.
        later = (n for n in bits(writers & apart.pairs[number]) if apart.earlier[n] >> number & 1)
        if (writer := next(later, None)) is None:
            return None
        message = (
            f"`{reader.id}` runs on a new branch in each pass of a loop, so it won't see the `{name}` that "
            f"`{self._topology.names[writer]}` wrote in an earlier pass. Lead the branch back into the loop."
        )
        return message, []

    def _relies_on(self, writer: int, reader: int, name: str, writers: int) -> bool:
        """Whether the reader comes later by the drawing, or has no other value to read."""
        apart, field = self._apart, self._plan.fields[name]
        before, repeats = apart.ancestors[reader], apart.ancestors[reader] >> reader & 1
        if apart.earlier[reader] >> writer & 1 or (apart.earlier[writer] >> reader & 1 and not repeats):
            return False
        rivals = writers & apart.pairs[writer] & ~(1 << writer)
        if any(apart.in_line[reader] >> rival & 1 for rival in bits(rivals)):
            return False  # Its own branch writes the field too.
        # A write that comes round a loop is read in the next pass.
        leading = apart.earlier[reader] if before >> writer & 1 else before
        if self._steps[writer] & leading & ~apart.earlier[writer] or (repeats and not before >> writer & 1):
            return True
        is_kept_up = name in self._plan.nodes[self._topology.names[writer]].reads
        return not (before & writers or field.has_default or is_kept_up or _comes_in(self._site, name))

    def _lost_refusals(self, approval: NodePlan, reader: NodePlan) -> list[str]:
        """The ports by which an approval misses a join whose `incomplete` port leads to the reader."""
        apart, index = self._apart, self._topology.index
        if not (consent := approval.consent_port):
            return []
        joins = [
            self._plan.nodes[id] for id in self._plan.targets(approval.id, consent) if id in self._plan.nodes
        ]
        if not any(
            join.requires_all
            and reader.id in self._plan.targets(join.id, "incomplete")
            and reader.id not in self._plan.targets(join.id, "out")
            and apart.earlier[index[reader.id]] >> index[join.id] & 1
            for join in joins
        ):
            return []
        leading = apart.ancestors[index[reader.id]] | 1 << index[reader.id]
        return [
            port
            for port in approval.ports
            if port != "expired" and not self._topology.mask(self._plan.targets(approval.id, port)) & leading
        ]

    def _wait_fix(self, writer: NodePlan, reader: NodePlan) -> list[Fix]:
        """An edge to a node that runs in any case, so that it starts nothing and skips no condition."""
        apart, names, index = self._apart, self._topology.names, self._topology.index
        source, goal = index[writer.id], index[reader.id]
        anyway = union(apart.certain_after[n] for n in bits(apart.certain_before[source]))
        is_upstream = apart.earlier[source] >> goal & 1
        leading = apart.ancestors[goal] if is_upstream else apart.certain_before[goal] | 1 << goal
        options = [
            number
            for number in bits(leading & anyway & apart.pairs[source] & ~apart.earlier[source])
            if number != source and self._may_take_edge(source, number)
        ]
        title, ports = f"Wait for `{writer.id}`", ports_taken(writer, self._plan)
        if options:
            last = max(options, key=lambda number: apart.earlier[number].bit_count())
            return [self._edges_fix(title, writer, ports, names[last])]
        return [] if is_upstream else self._in_turn(writer, reader)

    def _may_take_edge(self, source: int, target: int) -> bool:
        """Not into the middle of a loop, nor into a join that counts its edges."""
        node, places = self._plan.nodes.get(self._topology.names[target]), self._apart.places
        starts = {(end, to) for (_, to), end in self._apart.shape.back.items()}
        return bool(node and not node.requires_all) and all(
            places[target] not in inside or places[source] in inside or (end, places[target]) in starts
            for end, inside in self._apart.shape.loops.items()
        )

    def _in_turn(self, writer: NodePlan, reader: NodePlan) -> list[Fix]:
        """Where each runs under a condition of its own, a join lets the reader run if both hold."""
        plan, site = self._plan, self._site
        ports = [port for port in ports_taken(writer, plan) if port != "error"]
        if len(incoming := plan.edges_into(reader.id)) > 1 or len(ports) > 1 or reader.gathers:
            return []
        arrivals = [*incoming, Edge(source=writer.id, port=ports[0], target=reader.id)]
        patch = join_patch(site, reader.id, Gathering("all", arrivals))
        added = arrivals[-1].model_copy(update={"target": unused("join", set(plan.nodes))})
        patch.append(operation("add", (*site.at, "edges", "-"), added.model_dump(exclude_defaults=True)))
        message = f"`{reader.id}` will run only if `{writer.id}` has run too."
        change = Change(code="join", message=message, node=site.path_of(reader.id))
        return [Fix(title=f"Wait for `{writer.id}`", patch=patch, changes=[change])]

    def _edges_fix(self, title: str, source: NodePlan, ports: list[str], target: str) -> Fix:
        edges, at, patch = self._plan.spec.edges, (*self._site.at, "edges"), []
        for port in ports:
            added = Edge(source=source.id, port=port, target=target).model_dump(exclude_defaults=True)
            ending = Edge(source=source.id, port=port, target=END)
            patch.append(
                operation("replace", (*at, edges.index(ending)), added)
                if ending in edges
                else operation("add", (*at, "-"), added)
            )
        return Fix(title=title, patch=patch)

    @cached_property
    def _steps(self) -> list[int]:
        return Lockstep(self._plan).pairs()

    @cached_property
    def _in_loops(self) -> int:
        return union(self._topology.loop_heads.values())


def _comes_in(site: Site, name: str) -> bool:
    """Whether the field may have a value when the graph starts."""
    if not (site.outer and site.holder):
        return name in (site.plan.document.input or ())
    if not site.plan.shares_state:
        return name in site.given or any(
            m.is_inner and m.is_key and m.text == name for m in site.holder.mentions
        )
    return _comes_in(site.outer, name) or any(
        name in node.writes for node in site.outer.plan.listed if node is not site.holder
    )
