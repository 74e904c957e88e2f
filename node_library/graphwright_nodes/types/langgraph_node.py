from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    Graph,
    Inner,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    Role,
    Settings,
    StateField,
    Writes,
    setting,
)
from graphwright_nodes.support.nesting import InnerField
from graphwright_nodes.support.programs.exporting import PROGRAM_HELPERS, program_call
from graphwright_nodes.support.programs.invocations import request_for, run_program
from graphwright_nodes.support.programs.routes import Route, node_outcome, require_tasks
from graphwright_nodes.support.programs.settings import (
    REFERENCE,
    Program,
    ProgramConfig,
    field_writes,
    program_fields,
    program_state,
)
from graphwright_nodes.support.project import run_in_project


class _Drawing(Settings):
    program: Program = setting("Program", "A StateGraph in the project, as module:name.", pattern=REFERENCE)
    node: str = setting("Node", "Its name in the program.", min_length=1)
    routes: list[Route] = setting(
        "Routes", "The port for each place that it may go to.", default=[Route(port="out")], advanced=True
    )
    several: bool = setting("It may go to several at once", default=False, advanced=True)
    tasks_from: Annotated[str, Role("field", access="edit", types=("list",))] | None = setting(
        "Take its tasks from", "It runs once for each Send in this field.", default=None, advanced=True
    )
    graph: Annotated[Graph, Role("graph")] | None = setting(
        "Subgraph", "The node's subgraph, drawn inside it.", default=None, advanced=True
    )
    inputs: dict[InnerField, Expression] = setting(
        "Further inputs", "For the subgraph's fields that aren't the program's.", default={}, advanced=True
    )


class LangGraphNodeConfig(ProgramConfig, _Drawing):
    pass


class LangGraphNode(NodeType[LangGraphNodeConfig]):
    """Run one node of a LangGraph program that was imported.

    It calls the program's own function on the imported fields, and then that node's conditional edges. Each
    place that it may go to is a port, so you can put other nodes in between. Importing a program makes these.
    """

    name = "langgraph_node"
    title = "LangGraph node"
    category = "Flow"
    icon = "square-function"
    Config = LangGraphNodeConfig
    export_helpers = PROGRAM_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {"program": "", "node": ""}

    async def run(self, context: Context) -> Outcome:
        config, names = self.config, program_fields(context.fields)
        state = program_state(names, context.state, context.written)
        field = config.tasks_from
        tasks = require_tasks(config.node, field, context.state[field]) if field else []
        job = {"program": config.program, "node": config.node, "state": state}
        more = {"returned": await self._run_subgraph(context, config.graph, job)} if config.graph else {}
        job = {**job, **more, "tasks": tasks}
        result = await run_program(context, config, job)
        return Outcome(*node_outcome(job, result, names, self._routes(), config.tasks_from))

    def _routes(self) -> list[Json]:
        return [route.model_dump(exclude_none=True) for route in self.config.routes]

    async def _run_subgraph(self, context: Context, graph: Graph, job: dict[str, Json]) -> Json:
        async def enter() -> Json:
            return await context.outside(
                "subgraph input", request_for(job), lambda: run_in_project(context, "enter subgraph", job)
            )

        names = program_fields(graph.state or {})
        entered = await context.once("input", enter)
        given = {
            write.field: write.value
            for write in field_writes(names, [[*each, False] for each in entered.items()])
        }
        inputs = {name: f"_entering[{name!r}]" for name in given}
        result = await context.run_graph({**inputs, **self.config.inputs}, names={"_entering": given})
        return program_state(names, result.state, result.written)

    def export(self, code: Exporter) -> list[str]:
        config, routes = self.config, self._routes()
        is_plain = routes == [{"port": "out"}]
        arguments = [code.program(config.program), code.literal(config.node), "state"]
        arguments += [] if is_plain else [f"routes={code.literal(routes)}"]
        arguments += [f"tasks_from={code.literal(config.tasks_from)}"] if config.tasks_from else []
        if config.graph:
            graph, inputs = code.inner_graph(config.inputs)
            arguments += [f"subgraph={graph}", *([f"inputs={inputs}"] if config.inputs else [])]
        call = program_call(code, config, "call_program_node", *arguments, retries_whole=bool(config.graph))
        tasks = filter(None, [config.tasks_from, *(route.tasks_to for route in config.routes)])
        writes = Writes("writes", [*self.unnamed_fields(code.fields), *tasks], ordered=True)
        if is_plain:
            return [f"writes, _ = {call}", code.leave(writes)]
        return [f"writes, ports = {call}", code.leave(writes, chosen="ports", several=True)]

    def inner(self) -> Inner | None:
        if (graph := self.config.graph) is None:
            return None
        return Inner(graph, given=[*self.config.inputs, *program_fields(graph.state or {}).values()])

    def ports(self) -> list[str]:
        return list(dict.fromkeys(route.port for route in self.config.routes))

    def ports_together(self) -> list[str]:
        has_plain_edge = any(route.to is None for route in self.config.routes)
        return self.ports() if self.config.several or has_plain_edge else []

    def unnamed_fields(self, fields: Mapping[str, StateField]) -> list[str]:
        return list(program_fields(fields).values())

    def may_wait(self) -> bool:
        return True

    def summary(self) -> list[Line]:
        config = self.config
        inside = (
            [Line(" · ".join(node.title or node.id for node in config.graph.nodes))] if config.graph else []
        )
        each = [Line("Once for each Send")] if config.tasks_from else []
        return [*(inside or [Line(config.program.partition("|")[0], "code")]), *each]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        if not program_fields(fields):
            message = (
                "These fields weren't imported from a program. Import it, or use a LangGraph program node."
            )
            return [Problem(message, ("program",))]
        return self.config.deciders.problems(fields, "deciders")
