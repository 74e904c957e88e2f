"""What clients can do to a server. `make stress` runs these."""

import pytest

from tests.support.documents import workflow
from tests.support.stress import MB

pytestmark = [pytest.mark.stress, pytest.mark.timeout(900)]

ECHO = workflow("START -> END", state={"text": "string"})


def test_summaries_of_runs_with_large_values(stress):
    saved = stress.server.create(ECHO)
    for _ in range(50):
        stress.server.run(saved, {"text": "x" * 2 * MB})
    stress.begin()
    with stress.timed("a page"):
        page = stress.server.request("GET", f"/api/runs?workflow={saved['id']}&brief=true")
    stress.note("its size", f"{len(page.content) / 1000:.0f} KB")
    assert len(page.json()["items"]) == 50
