"""Random workflows with independent branches, and a model of what the spec says that they do.

The model goes through the nodes one at a time, in the order of the drawing. It has no steps and no clock.
"""

import random
from dataclasses import dataclass, field
from itertools import count

from tests.support.documents import workflow


@dataclass
class Node:
    id: str
    # `slow`, `fails`, `first`, `all`, `join`, `subgraph`, `map` or `loop`.
    kind: str
    # For each port: whether the node leaves by it, and its targets.
    ports: dict = field(default_factory=dict)
    inside: "Graph | None" = None


@dataclass
class Graph:
    """Its edges lead only to later nodes. With `gathered`, every way ends in the last node."""

    starts: list
    nodes: list


def random_graph(chance, numbers, depth, *, gathered=False):
    kinds = {"slow": 6, "fails": 1, "first": 1, "all": 1, "join": 1}
    kinds |= {"subgraph": 1, "map": 0.5, "loop": 1.5} if depth else {}
    picked = chance.choices(list(kinds), list(kinds.values()), k=chance.randint(3, 4 + 2 * depth))
    nodes = [Node(f"{chance.choice('amz')}{next(numbers)}", kind) for kind in picked]
    if gathered:
        nodes.append(Node(f"last{next(numbers)}", "slow"))

    def targets(after, sizes):
        later = [node.id for node in nodes[after + 1 :]]
        return chance.sample(later, min(len(later), max(gathered, chance.choice(sizes))))

    for place, node in enumerate(nodes):
        taken = {"out": True}
        if node.kind == "fails":
            taken = {"out": False, "error": True}
        elif node.kind in ("first", "all"):
            a, b = chance.random() < 0.6, chance.random() < 0.6
            taken = {"a": a, "b": b and (node.kind == "all" or not a), "else": not (a or b)}
        node.ports = {port: (is_taken, targets(place, [0, 1, 1, 2, 2])) for port, is_taken in taken.items()}
        if node.kind in ("subgraph", "map", "loop"):
            node.inside = random_graph(chance, numbers, depth - 1, gathered=node.kind == "loop")
    led_to = {target for node in nodes for _, targets in node.ports.values() for target in targets}
    return Graph([node.id for node in nodes if node.id not in led_to], nodes)


def _mark(id):
    """It notes how much it saw."""
    return {"log": f"['{id} saw %d' % len(log)]"}


def _draw(graph, sources, address, state, nodes, edges):
    edges += [f"{source} -> {start}" for source in sources for start in graph.starts]
    for node in graph.nodes:
        id, leaves = node.id, node.id
        if node.kind == "loop":  # It is drawn in place, and makes two passes.
            state[f"passes_{id}"] = "integer"
            leaves, values = f"{id}_more", {f"passes_{id}": f"passes_{id} + 1"}
            nodes[id] = {"set": {"values": values}, "then": _mark(id)}
            _draw(node.inside, [id], address, state, nodes, edges)
            nodes[leaves] = {"router": {"cases": [{"port": "again", "when": f"passes_{id} % 2"}]}}
            edges += [f"{node.inside.nodes[-1].id} -> {leaves}", f"{leaves}.again -> {id}"]
        else:
            nodes[id] = {**_body(node, address, state), "then": _mark(id)}
        for port, (_, targets) in node.ports.items():
            port = "else" if node.kind == "loop" else port
            edges += [f"{leaves}.{port} -> {target}" for target in targets or ["END"]]


def _body(node, address, state):
    if node.kind in ("first", "all"):
        cases = [{"port": port, "when": str(node.ports[port][0])} for port in "ab"]
        return {"router": {"mode": node.kind, "cases": cases}}
    if node.inside:
        inner = {"nodes": {}, "edges": []}
        own = state if node.kind == "subgraph" else {"log": state["log"]}
        _draw(node.inside, ["START"], address, own, inner["nodes"], inner["edges"])
        if node.kind == "subgraph":
            return {"subgraph": {"graph": inner}}
        return {"map": {"graph": {**inner, "state": own}, "over": "[1, 2]", "outputs": {"log": "log"}}}
    if node.kind == "fails":
        return {"set": {"values": {"log": "1 / 0"}}}
    return {"join": {}} if node.kind == "join" else {"http": {"url": address}}


@dataclass
class Arrival:
    # The first node of the branch at each split so far.
    splits: tuple
    # Each write is an object of its own, since two may be equal.
    writes: list


def _merged(arrivals):
    arrivals = sorted(arrivals, key=lambda arrival: arrival.splits)
    writes = {id(write): write for arrival in arrivals for write in arrival.writes}
    return Arrival(arrivals[0].splits, list(writes.values()))


def _log(writes):
    return [entry for write in writes for entry in write]


def _play(graph, start):
    """The branches that end."""
    arrived, ended = {node.id: [] for node in graph.nodes}, []

    def leave(branch, targets):
        for target in (targets := set(targets)):
            arrived[target].append(
                Arrival((*branch.splits, target)[: None if len(targets) > 1 else -1], branch.writes)
            )
        ended.extend([] if targets else [branch])

    leave(start, graph.starts)
    for node in (node for node in graph.nodes if arrived[node.id]):
        branch = _visit(node, _merged(arrived[node.id]))
        leave(branch, [target for is_taken, targets in node.ports.values() if is_taken for target in targets])
    return ended


def _visit(node, branch):
    def marked(branch, more=()):
        writes = [*branch.writes, list(more)]
        return Arrival(branch.splits, [*writes, [f"{node.id} saw {len(_log(writes))}"]])

    if node.kind == "fails":
        return branch
    if node.kind == "loop":
        for _ in range(2):
            [end] = _play(node.inside, marked(branch))
            branch = Arrival(branch.splits, end.writes)
        return branch
    if node.kind == "subgraph":
        seen = _log(branch.writes)
        return marked(branch, log_of(node.inside, seen)[len(seen) :])
    return marked(branch, log_of(node.inside) * 2 if node.inside else ())


def log_of(graph, before=()):
    ended = _play(graph, Arrival((), [list(before)]))
    return _log(_merged(ended).writes)


def branching_graph(seed, address):
    """A document whose slow nodes call `address`, and the `log` that it must give."""
    graph = random_graph(random.Random(seed), count(), 2)
    state, nodes, edges = {"log": {"type": "list", "reducer": "add"}}, {}, []
    _draw(graph, ["START"], address, state, nodes, edges)
    document = workflow(
        *edges, nodes=nodes, state=state, output=["log"], max_steps=999, branches="independent"
    )
    return document, log_of(graph)
