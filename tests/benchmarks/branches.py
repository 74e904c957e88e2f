"""What branches cost, and how little they wait for each other."""

from functools import partial

from tests.benchmarks import drawn
from tests.benchmarks.figures import Figure, alternating, ms, serving, timed
from tests.support.documents import workflow
from tests.support.services import Service

# The seconds that each of a branch's three calls takes.
DELAYS = {"a": (1.0, 0.1, 0.1), "b": (0.1, 0.1, 0.8)}


def _calling(service, names, branches):
    nodes, chains = {"meet": {"join": {}}}, []
    for name in names:
        calls = {
            f"{name}{n}": {"http": {"url": f"{service.url}/{delay}"}} for n, delay in enumerate(DELAYS[name])
        }
        nodes |= calls
        chains.append(" -> ".join(["START", *calls, "meet"]))
    return workflow(*chains, nodes=nodes, branches=branches)


def _wide(width, branches):
    nodes = {f"{row}{n}": {"set": {"values": {"n": "1"}}} for n in range(width) for row in "ab"}
    chains = (f"START -> a{n} -> b{n} -> meet" for n in range(width))
    state = {"n": {"type": "integer", "reducer": "add"}}
    return workflow(*chains, nodes={**nodes, "meet": {"join": {}}}, state=state, branches=branches)


def measure():
    with serving() as server, Service() as service:

        def times(rounds, *documents):
            return alternating(
                rounds, *(timed(partial(drawn.run, server, server.create(d))) for d in documents)
            )

        service.script |= {f"/{d}": [{"json": 1, "delay": d}] for delays in DELAYS.values() for d in delays}
        kinds = ("a", "independent"), ("ab", "independent"), ("ab", "lockstep")
        alone, both, in_lockstep = times(5, *(_calling(service, *kind) for kind in kinds))
        detail = f"{ms(both)} against {ms(alone)}; in lockstep {ms(in_lockstep)}"
        yield Figure(
            "Two branches of three calls, slow at different steps", both / alone, "× the slower", detail
        )
        for width in 10, 500:
            apart, in_lockstep = times(5, _wide(width, "independent"), _wide(width, "lockstep"))
            detail = f"{ms(apart)} against {ms(in_lockstep)}"
            yield Figure(f"{width} branches of two `set` nodes", apart / in_lockstep, "× lockstep", detail)
