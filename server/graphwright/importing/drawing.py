"""Draws one graph of a program: a card for each node, and a port for each place that it may go to."""

from graphwright.importing.description import PROGRAM_START, GraphDescription, ProgramDescription
from graphwright.importing.fields import ProgramFields
from graphwright.importing.naming import new_name, node_ids
from graphwright.importing.timing import Wait, timing_difference
from graphwright.language.document import MAX_NESTING, parse_document
from graphwright.language.names import RESERVED_PORTS
from graphwright.language.planner import Planner
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.graph import END, START
from graphwright_nodes.support.programs.routes import PROGRAM_END


class NotDrawable(Exception):
    """Its text says why, as a clause."""


def whole_graph(reference: str, fields: ProgramFields) -> Json:
    config = {"graph": reference, "shares_state": True, **fields.passed}
    return {
        "state": fields.state,
        "nodes": [{"id": "program", "type": "langgraph", "config": config}],
        "edges": [{"source": START, "target": "program"}, {"source": "program", "target": END}],
    }


class Drawing:
    def __init__(self, reference: str, graph: GraphDescription, program: ProgramDescription) -> None:
        self._reference, self._graph, self._program = reference, graph, program
        self.fields = ProgramFields(reference, graph, program)
        self.notes: list[str] = []
        self._ids = node_ids([name for name in graph.nodes if name != PROGRAM_START])
        # START can't choose, and can't write a task.
        start = graph.nodes[PROGRAM_START]
        has_entry = start.choices or set(start.edges) & set(graph.sent_to)
        self._ids[PROGRAM_START] = new_name("entry", self._ids.values()) if has_entry else START
        self._joins: dict[Wait, str] = {}
        deferred = [Wait((), name) for name, node in graph.nodes.items() if node.defer]
        for wait in [*(Wait(*barrier) for barrier in graph.barriers), *deferred]:
            taken = {*self._ids.values(), *self._joins.values()}
            self._joins[wait] = new_name(f"before_{wait.target}", taken)
        self._tasks = {name: self._add_tasks_field(name) for name in graph.sent_to}
        self._edges: list[Json] = []

    def _add_tasks_field(self, name: str) -> str:
        """It has no reducer, so that tasks which an approval turned away don't come back with later ones."""
        field = {"type": "list", "reset": True, "description": f"Each Send that waits for `{name}`."}
        return self.fields.add(f"{self._ids[name]}_tasks", field)

    def graph(self) -> Json:
        if obstacle := next(iter(self._graph.obstacles), None) or self._graph.shared_change:
            raise NotDrawable(obstacle)
        if self._ids[PROGRAM_START] != START:
            self._connect(START, "out", self._ids[PROGRAM_START])
        cards = [self._card(name) for name in self._graph.nodes]
        nodes = [*(card for card in cards if card["id"] != START), *map(self._join, self._joins)]
        # Joins and the entry take steps that LangGraph doesn't count.
        max_steps = self._graph.max_steps * (2 if self._joins else 1) + (self._ids[PROGRAM_START] != START)
        graph = {"state": self.fields.state, "nodes": nodes, "edges": self._edges, "max_steps": max_steps}
        plan = Planner().plan(parse_document({"format": 1, **graph}))
        if difference := timing_difference(self._graph, plan, self._joins):
            raise NotDrawable(difference)
        return graph

    def _card(self, name: str) -> Json:
        node, id = self._graph.nodes[name], self._ids[name]
        config: Json = {"program": self._reference, "node": name}
        if (routes := self._routes(name)) != [{"port": "out"}]:
            config["routes"] = routes
        if len(node.choices) > 1 or any(choice.several for choice in node.choices):
            config["several"] = True
        if name in self._tasks:
            config["tasks_from"] = self._tasks[name]
        if any(choice.is_open for choice in node.choices):
            advice = "A path map, `destinations` or a `Literal` return type leaves only the real ones."
            self.notes.append(f"Nothing says where `{name}` goes, so it has an edge to every node. {advice}")
        title = "Entry" if name == PROGRAM_START else name
        config |= {**self._subgraph(name), **self.fields.passed}
        return {
            "id": id,
            "type": "langgraph_node",
            **({} if title == id else {"title": title}),
            "config": config,
        }

    def _routes(self, name: str) -> list[Json]:
        """Also draws the node's edges."""
        node, id = self._graph.nodes[name], self._ids[name]
        # A node that gets tasks needs one for a plain edge too, so that edge has a port of its own.
        apart = [to for to in node.edges if to in self._tasks]
        plain = [self._target(to) for to in node.edges if to not in apart]
        plain += [join for wait, join in self._joins.items() if name in wait.sources]
        routes: list[Json] = [{"port": "out"}] if plain or not (apart or node.choices) else []
        for target in plain or [END] * len(routes):
            self._connect(id, "out", target)
        labels = {to: label for choice in node.choices for to, label in choice.labels.items()}
        for to, label, condition in [
            *((t, t, {}) for t in apart),
            *((t, labels[t], {"to": t}) for t in labels),
        ]:
            port = new_name(label, {*RESERVED_PORTS, "out", *(route["port"] for route in routes)})
            routes.append(
                {"port": port, **condition, **({"tasks_to": self._tasks[to]} if to in self._tasks else {})}
            )
            self._connect(id, port, self._target(to))
        return routes or [{"port": "out"}]

    def _target(self, name: str) -> str:
        return END if name == PROGRAM_END else self._joins.get(Wait((), name), self._ids[name])

    def _connect(self, source: str, port: str, target: str) -> None:
        self._edges.append({"source": source, **({} if port == "out" else {"port": port}), "target": target})

    def _join(self, wait: Wait) -> Json:
        self._connect(self._joins[wait], "out", self._ids[wait.target])
        return {
            "id": self._joins[wait],
            "type": "join",
            "config": {"require": "all" if wait.sources else "any"},
        }

    def _subgraph(self, name: str) -> Json:
        if (inner := self._graph.nodes[name].inner) is None:
            return {}
        try:
            if name in self._tasks:
                raise NotDrawable("it runs once for each Send")
            if self._reference.count("|") >= MAX_NESTING:
                raise NotDrawable(f"subgraphs may be nested at most {MAX_NESTING} deep")
            drawing = Drawing(f"{self._reference}|{name}", inner, self._program)
            graph = drawing.graph()
        except NotDrawable as reason:
            self.notes.append(f"The subgraph `{name}` stays one node, because {reason}.")
            return {}
        self.notes += drawing.notes
        inputs = {field: self.fields.passed[setting] for setting, field in drawing.fields.passed.items()}
        return {"graph": graph, **({"inputs": inputs} if inputs else {})}
