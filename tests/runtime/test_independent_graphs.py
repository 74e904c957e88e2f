"""Generated graphs with independent branches. GRAPHWRIGHT_TEST_SEEDS widens the search."""

import os
import random
from collections import Counter

import pytest

from graphwright.language.checks import check
from graphwright.runtime.branch_frames import Progress
from graphwright.runtime.frame import BadStep, Frame, Result, opening_frame
from tests.support.branching_graphs import branching_graph
from tests.support.documents import workflow
from tests.support.parts import finished_nodes, run_unchecked
from tests.support.sound_graphs import Play, marks_of, sound_graph

SEEDS = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "60"))


@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_whatever_the_delays_the_output_is_that_of_the_model(parts, service, seed):
    chance = random.Random(seed)
    service.script["/slow"] = [lambda _: {"json": 1, "delay": chance.choice([0, 0, 0.005, 0.02])}]
    document, log = branching_graph(seed, f"{service.url}/slow")

    for _ in range(2):
        run = run_unchecked(parts, document)
        assert (run.error, run.output) == (None, {"log": log})


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_a_graph_with_joins_visits_what_it_visits_in_lockstep(parts, seed):
    document, input, block = sound_graph(seed)
    model = Play(input["flags"])
    trace, _ = block.play(model)

    run = run_unchecked(parts, {**document, "branches": "independent"}, input)

    assert run.status == "succeeded", run.error
    visits = (path.rpartition("/")[2] for path in finished_nodes(parts, run) if not path.endswith("_pick"))
    assert Counter(visits) == +model.visits
    assert sorted(run.output["log"]) == sorted(marks_of(trace))


def any_wiring(seed):
    chance = random.Random(seed)
    names = chance.sample("abcdefghi", chance.randint(3, 9))
    nodes, edges = {}, [f"START -> {name}" for name in sorted({names[0], chance.choice(names)})]
    for number, name in enumerate(names):
        cases = [{"port": port, "when": "True"} for port in "ab"]
        nodes[name], ports = chance.choice(
            [
                *[({"set": {"values": {}}}, ["out"])] * 3,
                *[({"router": {"cases": cases[:1]}}, ["a", "else"])] * 3,
                ({"router": {"cases": cases, "mode": "all"}}, ["a", "b", "else"]),
                ({"join": {}}, ["out"]),
            ]
        )
        for port in ports:
            targets = names if port != "else" and chance.random() < 0.3 else names[number + 1 :]
            picked = chance.sample(targets, min(len(targets), chance.choice([1, 1, 2])))
            edges += [f"{name}.{port} -> {target}" for target in picked]
    state = {"log": {"type": "list", "reducer": "add"}, "last": "string"}
    return check(workflow(*edges, nodes=nodes, state=state, branches="independent")).plan


def outcome(plan, seed, chance):
    """Finishes the branches in any order. None for a conflict or an endless loop."""

    def result(node, log):
        decide = random.Random(f"{seed} {node.id} {log}")
        ports = [decide.choice(node.ports)]
        if ports != ["else"] and node.spec.config.get("mode") == "all":
            ports = decide.choice([ports, ["a", "b"]])
        writes = [] if hash_of(node.id) % 3 == 0 else [["log", [f"{node.id}{len(log)}"], False]]
        writes += [["last", node.id, False]] if hash_of(node.id) % 7 == 1 else []
        return Result(node.id, writes, ports)

    def hash_of(id):
        return random.Random(f"{seed} {id}").randrange(21)

    progress, visits = Progress.of(plan, opening_frame(plan, {}), None), []
    while progress.frame.pending:
        if len(visits) > 60:
            return None
        if chance.random() < 0.2:  # As after a crash.
            progress = Progress.of(plan, Frame(**vars(progress.frame)), None)
        id = chance.choice([id for id, each in progress.branches.branches.items() if each["is_running"]])
        view = progress.view(id)
        [node], log = view.pending, view.values.get("log", [])
        visits.append((view.step, node, log))
        try:
            progress = progress.after(id, [result(plan.nodes[node], log)], None)
        except BadStep:
            return None
    assert len({visit[:2] for visit in visits}) == len(visits)
    return progress.frame.values, sorted(visit[1:] for visit in visits)


def test_no_wiring_makes_the_result_depend_on_timing():
    ended = 0
    for seed in range(SEEDS * 5):
        plan, chance = any_wiring(seed), random.Random(seed)
        first, *others = (outcome(plan, seed, chance) for _ in range(4))
        ended += first is not None
        assert others == [first] * 3, seed
    assert ended > SEEDS * 2
