import pytest

from tests.benchmarks import drawn

pytestmark = pytest.mark.stress

RUNS = 5000


def test_memory_levels_off_over_many_runs(stress):
    saved = stress.server.create(drawn.chain(2))
    drawn.run_many(stress.server, saved, RUNS, 4)  # Fills SQLite's page caches.
    stress.begin()
    drawn.run_many(stress.server, saved, RUNS, 4)
    growth = (stress.memory - stress.memory_before) / RUNS
    stress.note("growth", f"{growth:.0f} bytes a run")
    assert growth < 1000
