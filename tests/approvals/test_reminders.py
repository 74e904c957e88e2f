"""Reminders, with the clock given by the test."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from graphwright.approvals.reminders import send_due
from graphwright.approvals.voting import answer_at_terminal
from graphwright.runs.starting import Origin, RunRequest
from graphwright.storage.columns import now
from tests.support.parts import open_parts
from tests.support.people import payment


def test_each_reminder_is_sent_once_until_the_answer_or_the_limit(tmp_path):
    parts, sent = open_parts(tmp_path), []
    parts.database.hooks.approval_needs_people.add(
        lambda _, why, approval: sent.append((why, approval["id"]))
    )
    workflow = parts.workflows.create("default", payment(remind_every=3600))
    runs = [parts.starter.start(RunRequest(workflow.id, {}), Origin())[0] for _ in range(2)]
    answered, waiting = (parts.runs.get(run, 60).approvals[0].id for run in runs)

    def reminded_after(hours):
        sent.clear()
        with ThreadPoolExecutor() as workers:
            list(workers.map(send_due, [parts.database] * 3, [now() + timedelta(hours=hours)] * 3))
        return sorted(id for why, id in sent if why == "reminder")

    assert reminded_after(0.9) == []
    assert reminded_after(5) == sorted([answered, waiting])
    assert reminded_after(5.9) == []
    answer_at_terminal(parts.database, answered, "approved", {}, "")
    assert [reminded_after(24 * day) for day in range(1, 12)] == [[waiting]] * 9 + [[]] * 2
