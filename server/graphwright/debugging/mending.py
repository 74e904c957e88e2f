"""Turns where a run stands into where it goes on from: with another document, and with people's values."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from graphwright.debugging.branch_rerouting import BranchRerouting
from graphwright.debugging.rerouting import Rerouting
from graphwright.debugging.stand import Stand, scope_of
from graphwright.errors import BadInput, Conflict, bad_input
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.renames import Renaming
from graphwright.language.state import read_all, rules_of
from graphwright.runs.editions import ScopeNames
from graphwright.runs.inputs import accept_values
from graphwright.runs.tables import RunRow
from graphwright.runtime import keys
from graphwright.runtime.frame import after_writes, fitted, owning_scope, replaces
from graphwright.runtime.host import run_facts
from graphwright.runtime.ledger import Link, MemoTable
from graphwright.runtime.reuse import work_in_progress
from graphwright.runtime.visit import fingerprint
from graphwright_nodes.core.branches import history_of
from graphwright_nodes.kit import Json, NodeError, Write

# By scope, or by an open visit on one of its branches: the values to set.
Edits = Mapping[str, Mapping[str, Json]]


@dataclass(frozen=True)
class Skipped:
    """A new node that the run has already passed."""

    node: str
    is_approval: bool


class Mending:
    """`before` stays as it is. `after` has the names of `plan` from the start, and the rest after `apply`."""

    def __init__(self, run: RunRow, before: Stand, plan: GraphPlan) -> None:
        self._run, self.before = run, before
        self.renaming = Renaming(before.plan.document.renames, plan)
        self._names = {scope: ScopeNames(self.renaming, scope) for scope in before.frames}
        self.after = Stand(
            plan,
            {scope: self._names[scope].frame(frame) for scope, frame in before.frames.items()},
            MemoTable(before.memos.steps),
            lambda: before.past,
            before.reduce,
            paths={scope: names.path for scope, names in self._names.items()},
            renamed=lambda scope, node: self._names[scope].node(node),
        )
        self.edits: dict[str, dict[str, Json]] = {}
        self.skipped: list[Skipped] = []
        # The unfinished visits that go on under another key.
        self.handed_over: list[str] = []
        # The open visits that failed, that a breakpoint holds, or that a fork starts with.
        self.stopped_at: set[str] = set()
        for scope in before.frames:
            self._carry_over_step(scope)

    def apply(self, edits: Edits, *, is_new_document: bool) -> None:
        after = self.after
        unfinished = after.unfinished()
        for asked, values in edits.items():
            if (place := self.place(asked)) is None or not (graph := after.graph_of(scope_of(place))):
                raise bad_input("`scope` must be the scope of a node where the run stopped.", field="scope")
            if accepted := accept_values(graph.fields, values):
                self._edit(place, graph, accepted)
                self.edits[place] = {**self.edits.get(place, {}), **accepted}
        for scope in unfinished:
            after.frames[scope] = after.frames[scope].edited({})
            is_pinned = after.plan.is_planned(f"{after.path_of(scope)}/")
            if is_new_document and not is_pinned and (graph := after.graph_of(scope)):
                self._refuse_unlisted_rename(scope, graph)
                self._fit_values(scope, graph)
                self._fit_route(scope, graph)

    def place(self, asked: str) -> str | None:
        """The one of `Stand.places` that a person means. In a scope, that is the branch that stopped."""
        after, scope = self.after, scope_of(asked)
        if scope not in self._unfinished:
            return None
        places = after.places(scope)
        if asked == scope:
            stops = [v for v in self.before.open_visits(scope) if v in self.stopped_at]
            return self.place(stops[0]) if stops and places != [scope] else places[0]
        if not after.is_in_open_step(asked):
            return None
        same = (
            place for place in places if place == scope or after.branch_of(place) == after.branch_of(asked)
        )
        return next(same)

    @cached_property
    def _unfinished(self) -> set[str]:
        return set(self.after.unfinished())

    def refuse_skipped_approvals(self) -> None:
        if approvals := [each.node for each in self.skipped if each.is_approval]:
            message = (
                f"The run has already passed the place of the new approval `{approvals[0]}`, so nobody would "
                "be asked. Fork it from before that place, or send `skip_approvals` to go on without."
            )
            raise Conflict("skips-approval", message, nodes=approvals)

    def visits_with_other_inputs(self) -> Iterator[str]:
        """The unfinished subgraphs and maps whose own settings or read values have changed."""

        def inputs(stand: Stand, visit: str, id: str) -> Json:
            node = (graph := stand.graph_of(keys.parent_scope(visit))) and graph.nodes.get(id)
            if not node or not node.nesting or (node.inner and node.inner.shares_state):
                return None
            settings = {key: value for key, value in node.spec.config.items() if key != "graph"}
            return settings, list(map(stand.seen_at(visit).values.get, node.depends_on))

        for scope in self.before.frames:
            for visit in self.before.interrupted(scope):
                id = keys.split_visit(visit)[1]
                if inputs(self.before, visit, id) != inputs(self.after, visit, self._names[scope].node(id)):
                    yield visit

    def _carry_over_step(self, scope: str) -> None:
        """Lets the open step's results and unfinished work be found after the change."""
        before, names, ledger = self.before, self._names[scope], self.after.ledger(scope)
        for visit, result in before.results(scope).items():
            self.after.memos.remember(*keys.split_visit(visit), False)
            renamed = replace(result, node=names.node(result.node), writes=names.writes(result.writes))
            self.after.set_result(visit, renamed)
        graph = before.graph_of(scope)
        for visit in before.interrupted(scope):
            link, node = ledger.link(visit) or Link(None), keys.split_visit(visit)[1]
            if link.work is None and graph and node in graph.nodes:
                ledger.set_link(visit, replace(link, work=self._fingerprint(visit, graph.nodes[node])))
            if names.node(node) != node:
                self._hand_over(visit)

    def _fingerprint(self, visit: str, node: NodePlan) -> str:
        run, state = self._run, read_all(node.fields, self.before.seen_at(visit).values)
        names = {**state, "_run": run_facts(run.id, run.thread, run.starter)}
        return fingerprint(run.workflow, node, {name: names[name] for name in node.depends_on})

    def _hand_over(self, visit: str) -> None:
        scope, node = keys.parent_scope(visit), keys.split_visit(visit)[1]
        ledger = self.after.ledger(scope)
        link = (ledger.link(visit) or Link(None)).after(visit)
        ledger.hand_over(self._names[scope].node(node), link, work_in_progress(self.before.memos, visit))
        self.handed_over.append(visit)

    def _sharing(self, scope: str) -> Iterator[str]:
        """The scopes that see the same fields."""
        frames = self.after.frames
        owner = owning_scope(scope, frames)
        return (each for each in frames if owning_scope(each, frames) == owner)

    def _edit(self, place: str, graph: GraphPlan, values: dict[str, Json]) -> None:
        """The values take the place of every write that the person saw. Other writes can only add to them."""
        after = self.after

        def stays(write: Json) -> bool:
            return write[0] not in values or not replaces(graph.fields, write)

        def kept(seen: Collection[str], part: str, writes: list[Json]) -> list[Json]:
            return [
                write for write in writes if write[0] not in values or (part not in seen and stays(write))
            ]

        for each in list(self._sharing(scope_of(place))):
            frame, seen = after.frames[each], self._parts_seen(place, each)
            parts = frame.with_part_writes(partial(kept, seen or ())).parts
            edited = replace(frame.edited(values), parts=parts)
            if seen is None:
                log = list(filter(stays, frame.log or ()))
                state = dict(edited.values)
                for write in (Write(*write) for write in log if write[0] in values):
                    state.update(after_writes(graph.fields, state, [write], after.reduce))
                edited = replace(edited, values=state, log=log)
            after.frames[each] = edited
            for visit, result in after.results(each).items():
                after.set_result(visit, replace(result, writes=list(filter(stays, result.writes))))

    def _parts_seen(self, place: str, scope: str) -> Collection[str] | None:
        """Of a scope with the same fields, as seen from `place`. None if the scope runs beside that."""
        after, own, frame = self.after, scope_of(place), self.after.frames[scope]
        if scope.startswith(f"{own}/"):
            holder = keys.visit_key(own, *keys.first_visit(scope.removeprefix(f"{own}/")))
            return frame.parts if place == own or after.branch_of(holder) == after.branch_of(place) else None
        if not f"{own}/".startswith(f"{scope}/"):
            return None
        if place == scope or not frame.branches:
            return ()
        id = after.branch_of(keys.visit_key(scope, *keys.first_visit(place.removeprefix(f"{scope}/"))))
        return history_of(frame.parts, [frame.branches[id]["part"] if id else None])

    def _open_writes(self, scope: str) -> list[Write]:
        """Those that are not yet in the scope's values."""
        parts, results = self.after.frames[scope].parts, self.after.results(scope)
        made = [*(part["writes"] for part in parts.values()), *(result.writes for result in results.values())]
        return [Write(*write[:3]) for writes in made for write in writes]

    def _refuse_unlisted_rename(self, scope: str, graph: GraphPlan) -> None:
        """A field that is renamed in the file, and not in the editor, looks like a deleted and a new one."""
        earlier, values = self.before.graph_of(scope), self.after.frames[scope].values
        held = {*values, *(write.field for write in self._open_writes(scope))}
        if earlier is None:
            return
        now = self.renaming.fields(earlier.fields, self.after.path_of(scope))
        gone = {earlier.fields[name].type: name for name in earlier.fields if name in held and not now[name]}
        for name, field in graph.fields.items():
            if field.type in gone and name not in held and name not in now.values():
                old = gone[field.type]
                message = (
                    f"`{old}` is gone and `{name}` is new, so it may be a rename. Give `{name}` its value."
                )
                raise bad_input(message, field=name, scope=scope)

    def _fit_values(self, scope: str, graph: GraphPlan) -> None:
        after, frame, fields = self.after, self.after.frames[scope], graph.fields
        results = after.results(scope)
        held = [Write(name, value, True) for name, value in frame.values.items()]
        held += self._open_writes(scope)
        for name, value, overwrite in (write for write in held if write.field in fields):
            try:
                rules_of(name, fields[name]).accept(value, whole=overwrite)
            except NodeError as error:
                where = f"In `{after.path_of(scope)}`" if scope else "In the new document"
                raise bad_input(f"{where}, {error} Give it a new value.", field=name, scope=scope) from None
        for visit, result in results.items():  # A field may have been deleted.
            after.set_result(visit, replace(result, writes=[w for w in result.writes if w[0] in fields]))
        frame = frame.with_part_writes(lambda _, writes: [write for write in writes if write[0] in fields])
        written = {*frame.values, *(write[0] for part in frame.parts.values() for write in part["writes"])}
        added = {
            name: rules_of(name, field).accept(field.default, whole=True)
            for name, field in fields.items()
            if field.has_default and name not in written
        }
        log = frame.log and [write for write in frame.log if write[0] in fields]
        after.frames[scope] = replace(frame, log=log).edited(added)

    def _fit_route(self, scope: str, graph: GraphPlan) -> None:
        after, names = self.after, self._names[scope]
        try:
            frame = fitted(graph, after.frames[scope])
        except NodeError as error:
            raise BadInput(error.code, error.message) from None
        after.frames[scope] = frame
        if (earlier := self.before.graph_of(scope)) is None:
            return
        rerouting = Rerouting(self.before, scope, earlier, graph, names)
        if frame.branches:
            frame = after.frames[scope] = BranchRerouting(rerouting, frame).rerouted()
        else:
            frame = after.frames[scope] = rerouting.with_new_arrivals(rerouting.rerouted(frame))
        for visit in self.before.interrupted(scope):
            if (keys.step_of(visit), names.node(keys.split_visit(visit)[1])) not in frame.open_visits:
                self._hand_over(visit)
        skipped = rerouting.skipped(frame)
        if blocked := rerouting.blocked_join(frame, skipped):
            message = (
                "The join `{}` needs `{}`, whose place the run has already passed. Fork it from before that."
            )
            raise BadInput("invalid-workflow", message.format(*blocked))
        passed = [(node, graph.nodes[node].has_approval) for node in skipped]
        for node, is_approval in [
            *passed,
            *((path, True) for path in rerouting.approvals_added_inside(frame)),
        ]:
            path = keys.without_indexes(f"{after.path_of(scope)}/{node}".lstrip("/"))
            if (found := Skipped(path, is_approval)) not in self.skipped:
                self.skipped.append(found)
