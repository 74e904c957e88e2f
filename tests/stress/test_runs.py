"""What a small workflow can do to a server. `make stress` runs these."""

import json
import statistics
import time
from datetime import datetime

import pytest

from tests.support import costly
from tests.support.agents import asking
from tests.support.costly import ADDS, alone, each, sets
from tests.support.documents import workflow
from tests.support.server import eventually
from tests.support.stress import MB

pytestmark = [pytest.mark.stress, pytest.mark.timeout(900)]


def timed_run(stress, document):
    """The seconds of a run, once its workflow is checked and compiled."""
    saved, seconds = stress.server.create({**document, "output": []}), []
    for _ in range(3):
        began = time.perf_counter()
        assert stress.server.ended(stress.server.run(saved))["status"] == "succeeded"
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def growth(stress, document_of, size):
    small, large = (timed_run(stress, document_of(count)) for count in (size, 10 * size))
    stress.note(f"{size:,} and {10 * size:,}", f"{small:.2f} s and {large:.2f} s, {large / small:.1f} times")
    return large / small


def test_a_recursive_schema(stress):
    value = costly.nested_lists(60, "x")
    saved = stress.server.create(
        alone(sets(x=repr(value)), x={"type": "any", "schema": costly.RECURSIVE_SCHEMA})
    )
    with stress.timed("as input"):
        refusal = stress.server.refusal("POST", f"/api/workflows/{saved['id']}/runs", {"input": {"x": value}})
    with stress.timed("as a write"):
        error = stress.server.run(saved)["error"]
    assert (refusal[1], error["code"]) == ("bad-input", "bad-write")


def test_saved_workflows_that_multiply(stress):
    with stress.timed("the check"):
        checked = stress.server.ok("POST", "/api/check", {"document": costly.multiplying(9, 6)})
    assert {found["code"] for found in checked["diagnostics"]} == {"too-large"}


def test_a_map_that_collects_too_much(stress):
    with stress.timed("the run"):
        run = stress.server.run(alone(each(200, collect={"l": "'x' * 2_000_000"}), l="list"))
    stress.note("disk", f"{stress.disk / MB:.0f} MB")
    assert (run["error"]["code"], stress.disk < 50 * MB) == ("too-large", True)


def test_a_map_with_outputs(stress):
    assert growth(stress, lambda n: alone(each(n, outputs={"l": "[str(v) * 50]"}), l=ADDS), 500) <= 12
    assert stress.worst_latency < 0.2 + stress.usual


@pytest.mark.parametrize(
    ("shape", "size"), [(costly.fan_out, 190), (costly.joins_side_by_side, 95), (costly.joins_in_a_row, 40)]
)
def test_ten_times_the_branches_or_joins(stress, shape, size):
    assert growth(stress, shape, size) <= 12


def test_an_answer_in_a_large_map(stress):
    server, seconds = stress.server, {}
    for count in (200, 2000):
        run = server.run(alone(each(count, {"approval": {"message": "Right?"}})))
        run = eventually(lambda run=run: (now := server.settled(run))["status"] == "waiting" and now)
        for approval in run["approvals"][:9]:
            server.answer(approval)
        times = {kind: server.events(run, kind)[-9:] for kind in ("approval.answered", "run.waiting")}
        began, ended = ([datetime.fromisoformat(e["time"]) for e in found] for found in times.values())
        seconds[count] = statistics.median((b - a).total_seconds() for a, b in zip(began, ended, strict=True))
        stress.note(f"from the answer until {count:,} items wait again", f"{seconds[count] * 1000:.0f} ms")
    assert seconds[2000] < 2 * seconds[200]


def test_a_list_that_grows_in_a_loop(stress):
    before = stress.disk
    assert stress.server.run(workflow(state={"l": "list"}, **costly.growing(600)))["status"] == "succeeded"
    stress.note("disk", f"{(stress.disk - before) / MB:.1f} MB")
    assert stress.disk - before < 10 * MB


@pytest.mark.parametrize("piece", [1000, 1])
def test_a_reply_that_does_not_end(stress, service, piece):
    chunk = {"id": "reply", "model": "scripted", "choices": [{"index": 0, "delta": {"content": "x" * piece}}]}
    body = f"data: {json.dumps(chunk)}\n\n".encode() * min(250_000, 20 * MB // piece)
    service.say({"body": body, "headers": {"Content-Type": "text/event-stream"}})
    stress.server.ok("PUT", "/api/connections/default", service.connection)
    with stress.timed("the run"):
        run = stress.server.run(asking())
        error = eventually(lambda: stress.server.settled(run)["error"], 600)
    assert error["code"] == "too-large"


@pytest.mark.parametrize(
    "value",
    ["'x' * 9_800_000", "list(range(1_350_000))", "[{'id': n, 'name': f'{n:076}'} for n in range(99_000)]"],
)
def test_a_value_just_under_the_limit(stress, value):
    with stress.timed("the run"):
        assert stress.server.run(costly.passing_on(value))["error"] is None


def test_maps_inside_maps(stress):
    with stress.timed("3,600 items"):
        run = stress.server.ended(
            stress.server.run(alone(each(60, each(60, concurrency=100), concurrency=100)))
        )
    assert run["status"] == "succeeded"
    assert stress.peak_memory - stress.memory_before < 100 * MB


def test_a_slow_reducer(stress):
    field = {"type": "integer", "reducer": {"expression": "old + new + 0 * sum(range(200_000))"}}
    assert stress.server.run(alone(each(200, outputs={"n": "1"}), n=field))["output"] == {"n": 200}
    assert stress.worst_latency < 0.2 + stress.usual
