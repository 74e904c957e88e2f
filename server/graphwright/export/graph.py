"""One graph of a plan as its state, its nodes' functions and the function that builds it."""

from functools import cached_property

from graphwright.export.library import Block
from graphwright.export.module import ModuleWriter, runs_branches
from graphwright.export.node import NodeWriter
from graphwright.export.shape import approvals_source, shape_source
from graphwright.export.state import StateClass, langgraph_names
from graphwright.export.text import dict_of, function
from graphwright.language.branching.shape import shape_of
from graphwright.language.names import exit_name
from graphwright.language.plan import GraphPlan
from graphwright_nodes.kit import NotExportable
from graphwright_nodes.kit.graph import START


class GraphWriter:
    """`owner` starts the graph's names. `path` is None inside a saved workflow, which isn't on the canvas."""

    def __init__(
        self,
        module: ModuleWriter,
        plan: GraphPlan,
        parent: "GraphWriter | None" = None,
        owner: str = "",
        path: str | None = "",
    ) -> None:
        self.module, self.plan, self.parent, self.path = module, plan, parent, path
        self.written: dict[GraphPlan, GraphWriter] = parent.written if parent else {}
        # Whether two nodes can run in one step. A node that may take several ports also sets it.
        self.forks = any(len(targets) > 1 for ports in plan.routes.values() for targets in ports.values())
        self.runs_branches = runs_branches(plan)
        self.asked_together = shape_of(plan).together if self.runs_branches else {}
        self.node_names = langgraph_names(plan.nodes)
        self.functions = {
            id: module.name(id, f"{owner}_{id}" if owner else f"{id}_node") for id in plan.nodes
        }
        self._build = module.name(f"build_{owner}") if parent else "build"
        self.builder = module.name(f"{owner}_builder") if parent else "builder"
        self.variable = module.name(f"{owner}_graph") if parent else "graph"
        if parent and plan.shares_state:
            self.state: StateClass = parent.state
        else:
            wish = f"{owner.title().replace('_', '')}State"
            wish = wish if wish.isidentifier() and wish.isascii() else "InnerState"
            self.state = StateClass(module, plan.fields, module.name(wish) if parent else "State")

    @cached_property
    def upstream_joins(self) -> dict[str, list[str]]:
        """For each join, the joins that go first. Independent branches have their `Shape` for that."""
        if self.runs_branches:
            return {}
        topology = self.plan.topology
        joins = [node.id for node in self.plan.listed if node.gathers and node.id in topology.index]
        return {join: [other for other in joins if topology.is_before(other, join)] for join in joins}

    @cached_property
    def tracked_joins(self) -> list[str]:
        """The joins whose arrivals someone asks about, which the state must therefore hold."""
        awaited = {join for joins in self.upstream_joins.values() for join in joins}
        return [n.id for n in self.plan.listed if n.gathers and (len(n.ports) > 1 or n.id in awaited)]

    def arrivals_key(self, join: str) -> str:
        return f"_into_{self.node_names[join]}"

    def targets(self, source: str, port: str) -> list[str]:
        """Each as Python."""
        names = (self.node_names.get(target) for target in self.plan.targets(source, port))
        return list(dict.fromkeys(repr(name) if name else "END" for name in names)) or ["END"]

    def notes(self, source: str, port: str) -> dict[str, list[str]]:
        """What leaving by this port adds to the hidden fields that track joins and named exits."""
        targets = self.plan.targets(source, port)
        notes: dict[str, list[str]] = {}
        for edge in () if self.runs_branches else self.plan.consents.get(source, ()):
            notes.setdefault(self.arrivals_key(edge.target), []).append(f"not {edge.source}.{edge.port}")
        for join in (target for target in targets if target in self.tracked_joins):
            notes.setdefault(self.arrivals_key(join), []).append(f"{source}.{port}")
        exits = [name for target in targets if (name := exit_name(target))]
        return {**notes, "_exits": exits} if exits and self.parent else notes

    def write(self) -> None:
        module = self.module
        module.sections.append(blocks := [] if self.plan.shares_state else [Block(self.state.definition())])
        module.statements.append(f"{self.builder} = {self._build}()")
        local = "inner" if self.parent else "builder"
        lines = []
        for node in self.plan.listed:
            writer = NodeWriter(self, node)
            try:
                blocks.append(writer.write())
            except NotExportable as error:
                where = "" if str(error).startswith("At `") else f"At `{self.path or ''}{node.id}`: "
                raise NotExportable(f"{where}{error}") from None
            lines.append(writer.add_node(local))
        lines += [f"{local}.add_edge(START, {target})" for target in self.targets(START, "out")]
        lines = [f"{local} = {self._constructor()}", *lines, f"return {local}"]
        blocks.append(Block(function(f"{self._build}() -> StateGraph", lines)))
        saver = "checkpointer=InMemorySaver()" if module.prompts and not self.parent else ""
        module.statements.append(f"{self.variable} = {self.builder}.compile({saver})")

    def _constructor(self) -> str:
        plan, document, first = self.plan, self.module.document, self.notes(START, "out")
        has_exits = bool(self.parent and plan.exits)
        hidden = [*map(self.arrivals_key, self.tracked_joins), *["_exits"] * has_exits]
        rules = [] if plan.shares_state else self.state.rules()
        rules += [(key, f"edges_taken({', '.join(map(repr, first.get(key, [])))})") for key in hidden]
        arguments = [self.state.name, f"rules={dict_of(rules)}", f"max_steps={plan.max_steps}"]
        if self.runs_branches:
            arguments.append(f"shape={shape_source(plan, self.node_names, self.state.keys)}")
        elif self.forks:
            arguments.append("log=ConflictCheck")
        if self.asked_together:
            arguments.append(f"approvals={approvals_source(plan, self.node_names, self.state.keys)}")
        if self.parent and plan.shares_state:
            arguments.append(f"parent={self.parent.builder}")
        elif not self.parent and document.input is not None:
            arguments.append(f"inputs={[self.state.keys[name] for name in document.input]}")
            required = [self.state.keys[name] for name in document.required_input]
            arguments += [f"required={required}"] if required else []
        kind = "InnerGraph" if has_exits or plan.shares_state else "Workflow"
        kind = "PathWorkflow" if self.module.has_files and not self.parent else kind
        return f"{'Branching' * self.runs_branches}{kind}({', '.join(arguments)})"
