"""Turns where a run stands into where it goes on from: with another document, and with people's values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from graphwright.debugging.rerouting import Rerouting
from graphwright.debugging.stand import Stand
from graphwright.errors import BadInput, Conflict, bad_input
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.renames import Renaming
from graphwright.language.state import Reduce, read_all, rules_of
from graphwright.runs.editions import ScopeNames
from graphwright.runs.inputs import accept_values
from graphwright.runs.tables import RunRow
from graphwright.runtime import keys
from graphwright.runtime.frame import after_writes, fitted, owning_scope
from graphwright.runtime.ledger import Link, MemoTable
from graphwright.runtime.reuse import work_in_progress
from graphwright.runtime.visit import fingerprint
from graphwright_nodes.kit import Json, NodeError, Write

# By scope, the values to set.
Edits = Mapping[str, Mapping[str, Json]]


@dataclass(frozen=True)
class Skipped:
    """A new node that the run has already passed."""

    node: str
    is_approval: bool


class Mending:
    """`before` stays as it is. `after` has the names of `plan` from the start, and the rest after `apply`."""

    def __init__(self, run: RunRow, before: Stand, plan: GraphPlan, reduce: Reduce) -> None:
        self._run, self.before, self._reduce = run, before, reduce
        self.renaming = Renaming(before.plan.document.renames, plan)
        self._names = {scope: ScopeNames(self.renaming, scope) for scope in before.frames}
        self.after = Stand(
            plan,
            {scope: self._names[scope].frame(frame) for scope, frame in before.frames.items()},
            MemoTable(before.memos.steps),
            lambda: before.past,
            paths={scope: names.path for scope, names in self._names.items()},
        )
        self.edits: dict[str, dict[str, Json]] = {}
        self.skipped: list[Skipped] = []
        # The unfinished visits that go on under another key.
        self.handed_over: list[str] = []
        for scope in before.frames:
            self._carry_over_step(scope)

    def apply(self, edits: Edits, *, is_new_document: bool) -> None:
        after = self.after
        unfinished = after.unfinished()
        for scope, values in edits.items():
            if scope not in unfinished or not (graph := after.graph_of(scope)):
                raise bad_input("`scope` must be the scope of a node where the run stopped.", field="scope")
            if accepted := accept_values(graph.fields, values):
                self._edit(scope, graph, accepted)
                self.edits[scope] = accepted
        for scope in unfinished:
            after.frames[scope] = after.frames[scope].edited({})
            if is_new_document and (graph := after.graph_of(scope)):
                self._refuse_unlisted_rename(scope, graph)
                self._fit_values(scope, graph)
                self._fit_route(scope, graph)

    def refuse_skipped_approvals(self) -> None:
        if approvals := [each.node for each in self.skipped if each.is_approval]:
            message = (
                f"The run has already passed the place of the new approval `{approvals[0]}`, so nobody would "
                "be asked. Fork it from before that place, or send `skip_approvals` to go on without."
            )
            raise Conflict("skips-approval", message, nodes=approvals)

    def visits_with_other_inputs(self) -> Iterator[str]:
        """The unfinished subgraphs and maps whose own settings or read values have changed."""

        def inputs(stand: Stand, scope: str, id: str) -> Json:
            node = (graph := stand.graph_of(scope)) and graph.nodes.get(id)
            if not node or not node.inner or node.inner.shares_state:
                return None
            settings = {key: value for key, value in node.spec.config.items() if key != "graph"}
            return settings, [stand.frames[scope].values.get(name) for name in node.depends_on]

        for scope in self.before.frames:
            for id in self.before.interrupted(scope):
                if inputs(self.before, scope, id) != inputs(self.after, scope, self._names[scope].node(id)):
                    yield f"{self.before.step_of(scope)}.{id}"

    def _carry_over_step(self, scope: str) -> None:
        """Lets the open step's results and unfinished work be found after the change."""
        before, names, memos = self.before, self._names[scope], self.after.memos
        step, ledger = before.step_of(scope), self.after.ledger(scope)
        for node, result in before.results(scope).items():
            renamed = replace(result, node=names.node(node), writes=names.writes(result.writes))
            memos.remember(step, node, False)
            memos.remember(step, renamed.node, vars(renamed))
        graph = before.graph_of(scope)
        for node in before.interrupted(scope):
            visit = f"{step}.{node}"
            link = ledger.link(visit) or Link(None)
            if link.work is None and graph and node in graph.nodes:
                ledger.set_link(visit, replace(link, work=self._fingerprint(scope, graph.nodes[node])))
            if names.node(node) != node:
                self._hand_over(scope, node)

    def _fingerprint(self, scope: str, node: NodePlan) -> str:
        run, state = self._run, read_all(node.fields, self.before.frames[scope].values)
        names = {**state, "_run": {"id": run.id, "thread": run.thread}}
        return fingerprint(run.workflow, node, {name: names[name] for name in node.depends_on})

    def _hand_over(self, scope: str, node: str) -> None:
        visit, ledger = f"{self.before.step_of(scope)}.{node}", self.after.ledger(scope)
        link = (ledger.link(visit) or Link(None)).after(visit)
        ledger.hand_over(self._names[scope].node(node), link, work_in_progress(self.before.memos, visit))
        self.handed_over.append(visit)

    def _sharing(self, scope: str) -> Iterator[str]:
        """The scopes that see the same fields."""
        frames = self.after.frames
        owner = owning_scope(scope, frames)
        return (each for each in frames if owning_scope(each, frames) == owner)

    def _edit(self, scope: str, graph: GraphPlan, values: dict[str, Json]) -> None:
        """The values take the place of every write that the person saw. Other writes can only add to them."""
        after = self.after

        def stays(write: Json) -> bool:
            name, _, overwrite = write
            return name not in values or not (overwrite or graph.fields[name].combine == "replace")

        for each in self._sharing(scope):
            frame = after.frames[each]
            edited = frame.edited(values)
            if not (f"{scope}/".startswith(f"{each}/") or each.startswith(f"{scope}/")):
                log = list(filter(stays, frame.log or ()))
                state = dict(edited.values)
                for write in (Write(*write) for write in log if write[0] in values):
                    state.update(after_writes(graph.fields, state, [write], self._reduce))
                edited = replace(edited, values=state, log=log)
            after.frames[each] = edited
            for node, result in after.results(each).items():
                kept = replace(result, writes=list(filter(stays, result.writes)))
                after.memos.remember(after.step_of(each), node, vars(kept))

    def _refuse_unlisted_rename(self, scope: str, graph: GraphPlan) -> None:
        """A field that is renamed in the file, and not in the editor, looks like a deleted and a new one."""
        earlier, values = self.before.graph_of(scope), self.after.frames[scope].values
        held = {*values, *(write[0] for each in self.after.results(scope).values() for write in each.writes)}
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
        held += [Write(*write) for result in results.values() for write in result.writes]
        for name, value, overwrite in (write for write in held if write.field in fields):
            try:
                rules_of(name, fields[name]).accept(value, whole=overwrite)
            except NodeError as error:
                where = f"In `{after.path_of(scope)}`" if scope else "In the new document"
                raise bad_input(f"{where}, {error} Give it a new value.", field=name, scope=scope) from None
        for node, result in results.items():  # A field may have been deleted.
            kept = replace(result, writes=[write for write in result.writes if write[0] in fields])
            after.memos.remember(after.step_of(scope), node, vars(kept))
        added = {
            name: rules_of(name, field).accept(field.default, whole=True)
            for name, field in fields.items()
            if field.has_default and name not in frame.values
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
        frame = after.frames[scope] = rerouting.with_new_arrivals(rerouting.rerouted(frame))
        for node in self.before.interrupted(scope):
            if names.node(node) not in frame.pending:
                self._hand_over(scope, node)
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
