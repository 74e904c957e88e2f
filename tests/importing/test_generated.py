"""Generated graphs, in which the order and the timing of every step show in the result."""

import os
import random
from types import ModuleType

import pytest

from tests.importing.compare import on_graphwright, on_langgraph

SEEDS = range(int(os.environ.get("PROGRAM_SEEDS", 12)))
HEAD = """
import operator
from typing import Annotated, TypedDict
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send

class State(TypedDict):
    log: Annotated[list, operator.add]

def saw(name, s):
    return {"log": [f"{name} {len(s['log'])} {s.get('task')}"]}

def pick(s, *ways):
    return ways[len(s["log"]) % len(ways)]

graph = StateGraph(State)
INPUT = {"log": []}
"""


def generated(seed):
    """Edges lead forward, but for conditional ones that stop once the log is long."""
    chance = random.Random(seed)
    names = chance.sample(["a", "b", "B", "c d", "c1", "e", "f"], chance.randint(4, 7))
    lines = [f"graph.add_edge(START, {name!r})" for name in names[: chance.choice([1, 1, 2])]]
    for place, name in enumerate(names):
        later = names[place + 1 : place + 4]
        one, other = (chance.choice(later or ["__end__"]) for _ in range(2))
        work = f"saw({name!r}, s)"
        route = None
        match (
            chance.choice(["edge", "edge", "fork", "route", "both", "loop", "command", "send"])
            if later
            else ""
        ):
            case "edge":
                lines.append(f"graph.add_edge({name!r}, {later[0]!r})")
            case "fork":
                lines += [f"graph.add_edge({name!r}, {to!r})" for to in (one, other)]
            case "route":
                route = f"{one!r} if len(s['log']) % 2 else {other!r}"
            case "both":
                route = f"pick(s, [{one!r}, {other!r}], END, {one!r}), {[one, other, '__end__']}"
            case "loop":
                route = f"{chance.choice(names[: place + 1])!r} if len(s['log']) < 6 else {one!r}"
            case "command":
                work = f"Command(update={work}, goto={one!r} if len(s['log']) % 2 else {other!r})"
            case "send":
                route = f"[Send({one!r}, {{**s, 'task': n}}) for n in range(2)]"
        lines.append(f"graph.add_node({name!r}, lambda s: {work}, defer={chance.random() < 0.12})")
        lines += [f"graph.add_conditional_edges({name!r}, lambda s: {route})"] if route else []
    for place in range(2, len(names)):
        if chance.random() < 0.15:
            lines.append(f"graph.add_edge({chance.sample(names[:place], 2)}, {names[place]!r})")
    return HEAD + "\n".join(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_graph_gives_langgraphs_result(project_server, project, importer, seed):
    program, source = ModuleType("generated"), generated(seed)
    exec(source, vars(program))
    imported = importer(project.module(source))
    print(imported.notes)
    assert on_graphwright(project_server, program, imported.document) == on_langgraph(program), source
