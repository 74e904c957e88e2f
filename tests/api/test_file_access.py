"""An id is not a permission."""

import json
import secrets

import pytest

from tests.support.documents import workflow
from tests.support.publishing import Published, bearer

STATE = {"doc": "file", "data": "object", "text": "string", "made": "file", "inner": "file"}
READ = {"read": {"file": "doc", "output": "text"}}
READING = workflow("START -> read", state=STATE, nodes={"read": READ})


def upload(server, headers=None):
    return server.upload("secret.txt", secrets.token_hex().encode(), headers=headers)


def can_read(server, headers, file):
    status = server.request("GET", f"/api/files/{file['id']}", headers=headers).status_code
    assert status in (200, 404)
    return status == 200


def write(output):
    return {"write": {"name": f"{output}.txt", "content": f"'{output}' + _run['id']", "output": output}}


def test_an_upload_is_its_senders_until_a_run_holds_it(team, hire):
    builder, approver = hire("builder"), hire("approver")
    file = upload(team, builder.headers)
    assert team.refusal("GET", f"/api/files/{file['id']}", headers={})[0] == 401
    assert [can_read(team, who, file) for who in (builder.headers, None, approver.headers)] == [
        True,
        False,
        False,
    ]
    builder.ok("POST", f"/api/workflows/{team.create(READING)['id']}/runs", {"input": {"doc": file}})
    assert [can_read(team, who, file) for who in (None, approver.headers)] == [True, False]


def test_the_same_bytes_dont_reveal_the_name_that_another_gave_them(team, hire):
    one, other, data = hire("approver"), hire("approver"), secrets.token_bytes(8)
    file = team.upload("layoffs.bin", data, headers=one.headers)
    team.upload("mine.bin", data, headers=other.headers)
    answer = team.request("GET", f"/api/files/{file['id']}", headers=one.headers)
    assert "layoffs.bin" in answer.headers["Content-Disposition"]


def test_no_route_takes_somebody_elses_file_into_a_run(team, hire):
    foreign, own = upload(team, hire("approver").headers), upload(team)
    nodes = {"gate": {"approval": {"message": "?", "edit": ["doc"]}}, "read": READ}
    published = Published(team, workflow("START -> gate.approved -> read", state=STATE, nodes=nodes))
    waiting, failed = published.start({"doc": own}), team.run(READING)
    started = team.events(failed, "node.started")[0]["seq"]
    values = {"values": {"data": {"deep": [foreign]}}}
    for path, body in [
        (f"{published.path}/runs", {"input": {"doc": foreign}}),
        (f"{published.path}/runs", {"input": {"data": {"deep": [foreign]}}}),
        (f"{published.path}/runs", {"input": {"doc": {**own, "size": 1}}}),
        (f"{published.path}/schedules", {"cron": "0 0 1 1 *", "input": {"doc": foreign}}),
        (f"/api/runs/{waiting['id']}/events", {"name": "go", "data": foreign}),
        (
            f"/api/approvals/{waiting['approvals'][0]['id']}",
            {"choice": "approved", "values": {"doc": foreign}},
        ),
        (f"/api/runs/{failed['id']}/resume", values),
        (f"/api/runs/{failed['id']}/resume", {"edits": {"": {"doc": foreign}}}),
        (f"/api/runs/{failed['id']}/fork", {"before": started, **values}),
        (f"/api/runs/{failed['id']}/try", {"before": started, **values}),
    ]:
        status, answer = team.call("POST", path, body)
        assert (status, "Upload it again" in answer["error"]["message"]) == (422, True), path
    assert not can_read(team, None, foreign)


@pytest.mark.parametrize("way", ["parsed", "default"])
def test_a_file_that_a_run_only_names_stays_shut(team, hire, way):
    foreign = upload(team, hire("approver").headers)
    state = {**STATE, "doc": {"type": "file", "default": foreign if way == "default" else None}}
    nodes = {"name": {"set": {"values": {"doc": "doc or json.loads(text)"}}}, "read": READ}
    run = team.run(workflow("START -> name -> read", state=state, nodes=nodes), {"text": json.dumps(foreign)})
    assert run["error"]["code"] == "no-file"
    assert not can_read(team, None, foreign)


def test_a_key_reads_its_uploads_and_its_own_outputs(team):
    nodes = {"first": write("inner"), "second": write("made")}
    document = workflow("START -> first -> second", state=STATE, nodes=nodes, input=["doc"], output=["made"])
    published = Published(team, document)
    key, other = (bearer(published.add("keys")) for _ in range(2))
    file = upload(team, key)
    run = published.start({"doc": file}, headers=key)
    made, inner = run["output"]["made"], team.ok("GET", f"/api/runs/{run['id']}/state")["inner"]
    assert [can_read(team, key, each) for each in (file, made, inner)] == [True, True, False]
    assert [can_read(team, other, each) for each in (file, made, inner)] == [False, False, False]
    assert published.start({"doc": made}, headers=key)["status"] == "succeeded"
    assert team.refusal("POST", f"{published.path}/runs", {"input": {"doc": made}}, headers=other)[0] == 422


def test_an_approver_reads_what_their_approvals_show(team, hire):
    first, second, outsider = hire("approver"), hire("approver"), hire("approver")
    gate = {
        "message": "{{ inner['name'] }}",
        "edit": ["doc"],
        "assignees": [first.name, second.name],
        "required": 2,
    }
    nodes = {"gate": {"approval": gate}, "read": READ}
    shown, hidden, replacement = upload(team), upload(team), upload(team, first.headers)
    run = team.run(
        workflow("START -> gate.approved -> read", state=STATE, nodes=nodes), {"doc": shown, "inner": hidden}
    )
    assert [can_read(team, first.headers, file) for file in (shown, hidden)] == [True, False]
    assert not can_read(team, outsider.headers, shown)
    assert not can_read(team, second.headers, replacement)

    first.answer(run["approvals"][0], values={"doc": replacement})
    text = team.download(replacement, headers=second.headers).decode()
    second.answer(run["approvals"][0], revision=1)
    assert team.ended(run)["output"]["text"].strip() == text


def test_a_cached_reading_is_only_for_runs_that_hold_the_file(team):
    nodes = {
        "name": {"set": {"values": {"doc": "doc or json.loads(text)"}}},
        "read": {**READ, "cache": {"ttl": 600}},
    }
    saved, file = team.create(workflow("START -> name -> read", state=STATE, nodes=nodes)), upload(team)
    team.run(saved, {"doc": file})
    assert team.events(team.run(saved, {"doc": file}), "node.finished", "read")[0]["data"]["cached"]
    assert team.run(saved, {"text": json.dumps(file)})["error"]["code"] == "no-file"
