"""A pytest plugin that shortens a run of the suite."""

import gc
from collections import Counter

import pytest

# These take long for their number of tests. Begun late, one would run on alone while the other cores idle.
LONG = (
    "tests/packaging/",
    "tests/api/test_fuzzing.py",
    "tests/worker/",
    "tests/backups/",
)

# The libraries' millions of objects stay to the end, so scanning them for garbage is wasted.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist hands out the files in this order: the long ones, then those with the most tests."""
    if hasattr(config, "workerinput"):
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda item: (not item.nodeid.startswith(LONG), -sizes[item.path], item.path))
