from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from graphwright_nodes.kit import (
    Allowance,
    Context,
    Exporter,
    Expression,
    Inner,
    Json,
    Line,
    NodeType,
    NotExportable,
    Outcome,
    Planned,
    Port,
    Problem,
    StateField,
    WrittenField,
    setting,
)
from graphwright_nodes.support.nesting import InnerExpression, InnerField, NestedConfig, take_outputs

# Any other type may ask a person, as far as we can tell without its settings.
_NEVER_ASKING = {
    *("classify", "code", "fail", "http", "join", "llm", "map", "python"),
    *("read", "retrieve", "router", "set", "subgraph", "transcribe", "wait", "write"),
}


class SubgraphConfig(NestedConfig):
    document: Expression | None = setting(
        "Document", "An expression that gives a workflow, such as a field that a model wrote.", default=None
    )
    allow: Allowance | None = setting("It may use", "A document that uses more is refused.", default=None)
    inputs: dict[InnerField, Expression] = setting(
        "Inputs", "With a state of its own: each inner field, from the fields out here.", default={}
    )
    outputs: dict[WrittenField, InnerExpression] = setting(
        "Outputs", "With a state of its own: each field out here, from the inner fields.", default={}
    )
    exits: list[Port] = setting("Exits", "The document may end at END:name for each of these.", default=[])


class Subgraph(NodeType[SubgraphConfig]):
    """Run a graph as one step.

    Without a state of its own it shares this graph's fields, and each write inside reaches them once.
    With one, or as a saved workflow, it starts afresh from `inputs` and hands back `outputs`. An inner edge
    to `END:name` adds the port `name`; the node leaves by every such exit that was reached, else by `out`.

    A `document` is a graph that is made at run time, as when a model plans the steps. It has its own state.
    If it has an error, or uses more than you allow, the node fails with `invalid-workflow`.
    """

    name = "subgraph"
    title = "Subgraph"
    category = "Flow"
    icon = "boxes"
    Config = SubgraphConfig
    starter: ClassVar[Mapping[str, Json]] = {
        "graph": {"nodes": [], "edges": [{"source": "START", "target": "END"}]}
    }
    repeatable = False
    always_writes = True
    calls_out = False

    async def run(self, context: Context) -> Outcome:
        result = await context.run_graph(self.config.inputs)
        outputs = await take_outputs(context, self.config.outputs, result)
        return Outcome([*result.writes, *outputs], result.exits or ["out"])

    def export(self, code: Exporter) -> list[str]:
        if self.config.document is not None:
            raise NotExportable(
                "A graph that is made at run time needs a server, so it can't be exported to Python. "
                "Draw the graph, or use a saved workflow."
            )
        run = code.run_graph(self.config.inputs)
        shared, exits = code.inner_outcome("result")
        outputs = [code.write(name, source, inner="result") for name, source in self.config.outputs.items()]
        if exits:
            leave = code.leave(*shared, *outputs, chosen="ports", several=True)
            return [f"result = {run}", f"ports = {exits} or ['out']", leave]
        leave = code.leave(*shared, *outputs)
        return [f"result = {run}" if "result" in leave else run, leave]

    def inner(self) -> Inner:
        config, given = self.config, [*self.config.inputs]
        if config.document is None:
            return Inner(config.graph, config.workflow, given, may_share_state=True, leaves_by_exits=True)
        planned = Planned(config.document, config.allow or Allowance(), config.outputs, config.exits)
        return Inner(given=given, leaves_by_exits=True, planned=planned)

    def with_wired_ports(self, ports: Sequence[str]) -> Self:
        if self.config.document is None:
            return self
        wired = [port for port in dict.fromkeys(ports) if port not in (*self.ports(), "error")]
        return type(self)(self.config.model_copy(update={"exits": [*self.config.exits, *wired]}))

    def ports(self) -> list[str]:
        return ["out", *self.config.exits]

    def ports_together(self) -> list[str]:
        return self.config.exits

    def asks_people(self) -> bool:
        return bool(self.config.allow and set(self.config.allow.types) - _NEVER_ASKING)

    def summary(self) -> list[Line]:
        config = self.config
        if config.document is None:
            return [config.source_line()]
        types = ", ".join(config.allow.types if config.allow else ())
        return [Line(f"Runs {{{{ {config.document} }}}}", "template"), Line(f"May use {types or 'nothing'}")]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        config = self.config
        if config.document is not None:
            return self._document_problems(config.document, fields)
        if config.allow or config.exits:
            message = "Only a graph that is made at run time has this. Clear it."
            return [Problem(message, ("allow" if config.allow else "exits",))]
        if config.graph is not None and config.graph.state is None and (config.inputs or config.outputs):
            message = (
                "It shares these fields, so it has no inputs or outputs. Clear them, or give it a state."
            )
            return [Problem(message, ("inputs" if config.inputs else "outputs",))]
        return config.source_problems()

    def _document_problems(self, document: str, fields: Mapping[str, StateField]) -> list[Problem]:
        config, found = self.config, []
        if config.graph is not None or config.workflow is not None:
            message = "Give the node only one of a graph, a saved workflow and a document."
            found.append(Problem(message, ("document",)))
        if (field := fields.get(document.strip())) and field.type not in ("object", "any"):
            message = f"A document is an object, and `{document.strip()}` isn't. Pick an object field."
            found.append(Problem(message, ("document",)))
        return found
