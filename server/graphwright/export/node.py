"""One node as a function, with its policies around it."""

from typing import TYPE_CHECKING

from graphwright.export.exporter import NodeExporter
from graphwright.export.library import Block
from graphwright.export.module import helpers_of
from graphwright.export.text import dict_of, function
from graphwright.language.mentions import mentions_of
from graphwright.language.plan import NodePlan
from graphwright_nodes.kit import Write

if TYPE_CHECKING:
    from graphwright.export.graph import GraphWriter


class NodeWriter:
    def __init__(self, graph: "GraphWriter", node: NodePlan) -> None:
        assert node.kind
        self._graph, self._node, self._spec = graph, node, node.spec
        self._name, self._label = graph.functions[node.id], repr(graph.node_names[node.id])
        self._earlier_joins = graph.upstream_joins.get(node.id, [])
        retry, new_name = node.spec.retry, graph.module.name
        self._predicate = new_name(f"should_retry_{self._name}") if retry and retry.when else None
        self._then = new_name(f"after_{self._name}") if node.spec.then else None
        self._handler = new_name(f"{self._name}_failed") if graph.plan.targets(node.id, "error") else None
        self._code = NodeExporter(graph, node, self._predicate)

    def write(self) -> Block:
        assert self._node.behaviour
        graph, code, spec = self._graph, self._code, self._spec
        body = [*self._deferral(), *self._node.behaviour.export(code)]
        state = f"state: {graph.state.name}"
        main = function(f"{self._name}({state}) -> Command", body, spec.title or "")
        functions = {**code.definitions, self._name: main}
        if self._predicate and spec.retry and spec.retry.when:
            test = f"return bool({code.inlined(spec.retry.when, ['error'])})"
            functions[self._predicate] = function(f"{self._predicate}({state}, error: dict) -> bool", [test])
        if self._then:
            writes = dict_of((graph.state.keys[name], code.inlined(spec.then[name])) for name in spec.then)
            functions[self._then] = function(f"{self._then}({state}) -> dict", [f"return {writes}"])
        if self._handler:
            leave = code.leave(*([Write(spec.error_to, "error")] if spec.error_to else []), port="error")
            functions[self._handler] = function(f"{self._handler}(error: dict) -> Command", [leave])
        if graph.path is not None:
            graph.module.functions[graph.path + spec.id] = list(functions)
        return Block("\n\n\n".join(functions.values()), helpers_of(self._node))

    def _deferral(self) -> list[str]:
        if not self._earlier_joins:
            return []
        waiting = " or ".join(f"state[{self._graph.arrivals_key(join)!r}]" for join in self._earlier_joins)
        return [
            f"if {waiting}:",
            "    # An earlier join goes first.",
            f"    return Command(goto={self._label})",
        ]

    def add_node(self, builder: str) -> str:
        node, graph = self._node, self._graph
        ports = [*node.ports, *(["error"] if self._handler else [])]
        targets = [target for port in ports for target in graph.targets(node.id, port)]
        targets = list(dict.fromkeys([*targets, *([self._label] if self._earlier_joins else [])]))
        arguments = [self._label, f"{builder}.checked({', '.join([self._name, *self._policies()])})"]
        if targets:
            arguments.append(f"destinations=({', '.join(targets)}{',' * (len(targets) == 1)})")
        arguments += ["defer=True"] if node.gathers and not graph.runs_branches else []
        return f"{builder}.add_node({', '.join(arguments)})"

    def _policies(self) -> list[str]:
        """In the server's order, the innermost first."""
        spec, keys, policies = self._spec, self._graph.state.keys, []
        if spec.timeout:
            policies.append(f"with_{'lasting_' * self._code.may_interrupt}timeout({spec.timeout!r})")
        if (options := self._code.retry_options) is not None:
            when = [f"when={self._predicate}"] if self._predicate else []
            policies.append(f"with_retry({', '.join([*options, *when])})")
        if spec.cache:
            reads = [keys.get(name, name) for name in self._node.depends_on]
            if any(mention.role == "knowledge" for mention in mentions_of(spec)):
                reads.append("_run")  # Another run gives its passages other numbers.
            policies.append(f"with_cache({spec.cache.ttl!r}, reads={reads})")
        if self._then:
            policies.append(f"with_then({self._then})")
        return [*policies, *([f"on_error({self._handler})"] if self._handler else [])]
