import csv
import io
import json
from datetime import timedelta

from graphwright.audit import reading
from graphwright.audit.log import audit
from graphwright.runs import pauses
from graphwright.storage.columns import now
from graphwright.worker.retention import prune_runs
from tests.support.erasing import private
from tests.support.parts import open_parts, run_saved
from tests.support.people import PASSWORD, payment
from tests.support.publishing import greeter


def actions(server, query):
    return [entry["action"] for entry in reversed(server.ok("GET", f"/api/audit?{query}")["items"])]


def test_each_change_is_logged_without_its_secret_and_outlives_its_workflow_and_account(team, hire):
    ana, key = hire("admin"), private("key")
    path = f"/api/workflows/{ana.ok('POST', '/api/workflows', {'document': greeter()})['id']}"
    ana.ok("POST", f"{path}/versions", {})
    for _ in range(2):
        ana.ok("PUT", f"{path}/live", {"version": None})
    assert ana.refusal("PUT", f"{path}/live", {"version": 7})[0] == 404
    made = [ana.ok("POST", f"{path}/{kind}", {"name": "Shop"}) for kind in ("keys", "webhooks")]
    made.append(ana.ok("POST", f"{path}/keys/{made[0]['id']}/rotate"))
    ana.ok("DELETE", f"{path}/webhooks/{made[1]['id']}")
    made.append(token := ana.ok("POST", "/api/account/tokens", {"name": "script"}))
    ana.ok("DELETE", f"/api/account/tokens/{token['id']}")
    url = f"http://127.0.0.1:9/{key}"
    for value in key, key, f"{key}2":
        ana.ok("PUT", "/api/connections/shop", {"kind": "http", "base_url": url, "headers": {"X-Key": value}})
    ana.ok("DELETE", "/api/connections/shop")
    made.append(ana.ok("PUT", "/api/approval-webhook", {"url": url}))
    ana.ok("DELETE", "/api/approval-webhook")
    link = ana.ok("POST", "/api/people", {"name": (name := private("bo")), "role": "builder"})["link"]
    ana.ok("PUT", f"/api/people/{name}", {"role": "approver"})
    ana.ok("DELETE", f"/api/people/{name}")
    ana.ok("DELETE", path)
    team.ok("DELETE", f"/api/people/{ana.name}")

    assert actions(team, f"person={ana.name.upper()}") == [
        *("person.invitation_accepted", "version.published", "version.live_changed", "version.live_changed"),
        *(
            "key.created",
            "webhook.created",
            "key.rotated",
            "webhook.revoked",
            "token.created",
            "token.revoked",
        ),
        *("connection.created", "connection.changed", "connection.deleted"),
        *("approval_webhook.set", "approval_webhook.removed"),
        *("person.invited", "person.role_changed", "person.removed", "workflow.deleted"),
    ]
    [changed] = team.ok("GET", f"/api/audit?person={ana.name}&action=connection.changed")["items"]
    assert changed["details"]["changed"] == ["headers"]
    assert actions(team, f"person={ana.name}&action=key") == ["key.created", "key.rotated"]
    assert actions(team, f"person={ana.name}&until=2020-01-01T00:00:00Z") == []
    exported = team.request("GET", "/api/audit/export?format=jsonl").text
    secrets = [key, PASSWORD, link.partition("gwi_")[2][:20], *(each["secret"] for each in made)]
    assert [secret for secret in secrets if secret in exported] == []
    for method in "POST", "PUT", "DELETE":
        assert team.call(method, "/api/audit")[0] == 405


def test_a_record_has_each_vote_and_a_name_stays_text_in_a_spreadsheet(team, hire):
    ana, bo, name = hire("approver"), hire("approver"), '=HYPERLINK("x"),\n付款'
    run = team.run({**payment(assignees=[ana.name, bo.name], required=2), "name": name})
    ana.answer(*run["approvals"], values={"amount": 120}, comment="private words")
    bo.answer(*run["approvals"], "rejected", revision=1)
    team.ok("DELETE", f"/api/people/{ana.name}")
    team.ok("DELETE", f"/api/workflows/{run['workflow']}")

    assert actions(team, f"workflow={run['workflow']}&action=approval") == [
        "approval.voted",
        "approval.decided",
    ]
    [line] = team.request(
        "GET", f"/api/audit/approvals/export?person={ana.name}&format=jsonl"
    ).text.splitlines()
    record = json.loads(line)
    assert (record["workflow_name"], record["asked"], record["choice"]) == (
        name,
        [ana.name, bo.name],
        "rejected",
    )
    assert [(vote["by"], vote["choice"], vote["edited"]) for vote in record["votes"]] == [
        (ana.name, "approved", ["amount"]),
        (bo.name, "rejected", []),
    ]
    assert (record["workspace"], "private words" in line) == ("default", False)
    assert team.ok("GET", f"/api/audit/approvals?run={run['id']}&workspace=other")["items"] == []
    for path, column in ("audit", "subject"), ("audit/approvals", "workflow_name"):
        text = team.request("GET", f"/api/{path}/export?workflow={run['workflow']}").content.decode(
            "utf-8-sig"
        )
        assert {row[column] for row in csv.DictReader(io.StringIO(text))} == {f"'{name}"}


def test_a_record_says_how_an_unanswered_approval_ended_and_outlives_retention(tmp_path, monkeypatch):
    parts = open_parts(tmp_path)
    late, cancelled = (
        run_saved(parts, parts.workflows.create("default", payment(deadline=600))) for _ in range(2)
    )
    monkeypatch.setattr(pauses, "now", lambda: now() + timedelta(hours=1))
    pauses.expire(parts.database, late.approvals[0].id)
    parts.runs.cancel(cancelled.id)
    parts.runs.get(late.id, 60)
    assert prune_runs(parts.database, now()) == 2
    records, _ = parts.database.fetch(reading.approval_records, reading.ApprovalFilter(), None, 10)
    assert [(r.run, r.status) for r in records if r.ended_at] == [
        (cancelled.id, "closed"),
        (late.id, "expired"),
    ]


def test_an_export_reads_every_page(parts):
    with parts.database.write() as transaction:
        for number in range(1001):
            audit(transaction, "test.paged", str(number))
    pages = list(reading.all_pages(parts.database, reading.entries, reading.EntryFilter(action="test.paged")))
    assert [int(entry.subject) for page in pages for entry in page] == list(reversed(range(1001)))
