from datetime import datetime, timedelta

import pytest

from graphwright.publishing.versions import Seen
from graphwright.runs import listing
from graphwright.storage.columns import now
from graphwright.triggers.cron import Cron
from tests.support.documents import workflow
from tests.support.publishing import Published, greeter


# Berlin's clocks skip 02:00 to 03:00 on 28 March 2027, and repeat it on 31 October.
@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("0 9 * * *", "03-27 00:00", ["03-27 08:00", "03-28 07:00"]),
        ("30 2 * * *", "03-27 12:00", ["03-28 01:00", "03-29 00:30"]),
        ("0,30 2,3 * * *", "03-27 12:00", ["03-28 01:00", "03-28 01:30"]),
        ("30 2 * * *", "10-30 12:00", ["10-31 00:30", "11-01 01:30"]),
        ("30 2 * * *", "10-31 00:30", ["11-01 01:30"]),
        ("30 2 * * *", "10-31 01:15", ["11-01 01:30"]),
        ("30 * * * *", "10-31 00:00", ["10-31 00:30", "10-31 01:30", "10-31 02:30"]),
        (" @Daily", "10-30 12:00", ["10-30 22:00", "10-31 23:00"]),
    ],
)
def test_a_time_of_day_comes_once_when_the_clocks_change(cron, after, expected):
    after, *expected = (datetime.fromisoformat(f"2027-{time}Z") for time in (after, *expected))
    assert Cron.parse(cron, "europe/berlin", after).upcoming(after, len(expected)) == expected


def test_a_due_time_starts_one_run_and_none_while_the_last_is_unfinished(parts):
    nodes = {"hold": {"wait": {"event": "go"}}}
    id = parts.workflows.create(
        "default", workflow("START -> hold -> END", nodes=nodes, input=[], output=[])
    ).id
    parts.versions.publish(id, "", "owner", live=True, seen=Seen())
    made = parts.schedules.save(id, None, Cron("* * * * *", "UTC"), {}, enabled=True)
    start = now()

    def at(hours):
        parts.schedules.start_due(start + timedelta(hours=hours))
        among = listing.of_workspace("default")
        runs, _ = listing.runs(
            parts.database, parts.documents, among, listing.RunFilter(workflow=id), None, 50
        )
        return [parts.runs.get(run.id, 60) for run in runs], parts.schedules.of_workflow(id)[0]

    assert at(-1)[0] == []
    (first,), _ = at(1)
    parts.runs.cancel(first.id)
    assert len(at(1)[0]) == 1
    (second, _), schedule = at(2)
    assert (schedule.last_run, schedule.skipped) == (second.id, None)
    assert (schedule.health.runs, schedule.health.last_run.id) == (2, second.id)
    runs, schedule = at(3)
    assert (len(runs), schedule.skipped) == (2, "The run before it was still waiting.")

    parts.runs.cancel(second.id)
    parts.versions.set_live(id, None, Seen())
    assert "no live version" in at(4)[1].skipped
    parts.schedules.save(id, made.id, Cron("* * * * *", "UTC"), {}, enabled=False)
    parts.versions.set_live(id, 1, Seen())
    runs, schedule = at(5)
    assert (len(runs), schedule.next_times) == (2, [])


def test_a_schedule_tells_its_next_times_and_names_what_is_wrong(server):
    path = f"{Published(server, greeter()).path}/schedules"
    good = {"cron": "0  9 29 feb *", "timezone": "Asia/Kolkata", "input": {"name": "Ann"}}
    made = server.ok("POST", path, good)
    assert made["description"] == "At 09:00 on February 29"
    assert [time[4:] for time in made["next_times"]] == ["-02-29T03:30:00Z"] * 5
    for field, values in {
        "cron": ["", "* * * * * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *", "@reboot", "٣ * * * *"],
        "timezone": ["Mars/Olympus", "../UTC", ""],
    }.items():
        for value in values:
            status, answer = server.call("PUT", f"{path}/{made['id']}", {**good, field: value})
            assert (status, answer["error"]["field"]) == (422, field), value
    assert server.refusal("POST", path, {**good, "input": {}}) == (422, "bad-input")
    server.ok("DELETE", f"{path}/{made['id']}")
    assert server.ok("GET", path)["items"] == []


def test_a_schedule_goes_on_after_the_clock_was_a_day_ahead(parts):
    id = parts.workflows.create("default", greeter()).id
    parts.versions.publish(id, "", "owner", live=True, seen=Seen())
    parts.schedules.save(id, None, Cron("0 * * * *", "UTC"), {"name": "Ann"}, enabled=True)
    hour = now().replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)

    def runs_at(**later):
        parts.schedules.start_due(hour + timedelta(**later))
        [schedule] = parts.schedules.of_workflow(id)
        parts.runs.get(schedule.last_run, 60)
        return schedule.health.runs

    assert [runs_at(days=1), runs_at(minutes=30), runs_at(minutes=60)] == [1, 1, 2]
    # A small step back repeats no time.
    assert [runs_at(minutes=59), runs_at(minutes=60), runs_at(minutes=120)] == [2, 2, 3]
