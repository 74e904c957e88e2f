"""What a step costs: against the baseline, and as a graph or a map grows."""

from functools import partial

from tests.benchmarks import by_hand, drawn
from tests.benchmarks.figures import Figure, alternating, ms, serving, timed


def _against_baseline(server, length, rounds, node=drawn.SIMPLE):
    ours = partial(drawn.run, server, server.create(drawn.chain(length, node)))
    assert ours()["output"] == {"n": length}
    with by_hand.chain(server.folder / f"by-hand-{length}.sqlite", length) as theirs:
        drawn_time, written_time = alternating(rounds, timed(ours), timed(theirs))
    return drawn_time / written_time, f"{ms(drawn_time)} against {ms(written_time)}"


def _growth(small, large):
    at_100, at_1000 = alternating(7, timed(small), timed(large))
    return at_1000 / at_100 / 10, f"{ms(at_1000 / 1000)} against {ms(at_100 / 100)}"


def measure():
    with serving() as server:
        ratio, detail = _against_baseline(server, 100, 21)
        yield Figure("A chain of 100 `set` nodes", ratio, "× the baseline", detail)
        ratio, detail = _against_baseline(server, 100, 11, drawn.IN_A_WORKER)
        yield Figure("The same, with a generator expression in each", ratio, "× the baseline", detail)
        ratio, detail = _against_baseline(server, 100, 11, drawn.CODE)
        yield Figure("A chain of 100 `code` nodes", ratio, "× the baseline", detail)
        ratio, detail = _against_baseline(server, 10, 101)
        yield Figure("A chain of 10, request to result", ratio, "× the baseline", detail)

        chains = (partial(drawn.run, server, server.create(drawn.chain(size))) for size in (100, 1000))
        ratio, detail = _growth(*chains)
        yield Figure("A node in a chain of 1,000", ratio, "× one in 100", detail)

        each = partial(drawn.run, server, server.create(drawn.doubling_map()))
        assert each(input={"items": [1, 2]})["output"]["doubled"] == [2, 4]
        ratio, detail = _growth(*(partial(each, input={"items": [*range(size)]}) for size in (100, 1000)))
        yield Figure("An item in a map of 1,000", ratio, "× one in 100", detail)
