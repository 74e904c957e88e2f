"""A member sees their own runs as a key's caller would, and the approvals that name them."""

import json

from tests.support.documents import workflow
from tests.support.people import PASSWORD, payment, sign_in
from tests.support.publishing import everything_seen
from tests.support.workspaces import Workspace


def write(output):
    return {"write": {"name": f"{output}.txt", "content": f"'{output}' + _run['id']", "output": output}}


MAKING = workflow(
    "START -> hidden_step -> made",
    state={"inner": "file", "made": "file"},
    nodes={"hidden_step": write("inner"), "made": write("made")},
)


def test_a_member_sees_the_status_and_outputs_of_the_runs_that_they_started(company):
    team = Workspace(company)
    ann = team.hire("builder")
    paths = [
        f"/api/workflows/{team.create(each)['id']}/runs?wait=60"
        for each in (MAKING, {**MAKING, "output": ["made"]})
    ]
    without_outputs, own = (ann.ok("POST", path, {}) for path in paths)
    inner = team.ok("GET", f"/api/runs/{own['id']}/state")["inner"]
    forked = team.act(own, "fork", before=team.events(own, "node.started")[0]["seq"])
    resumed = team.run(MAKING, pause_before=["made"])
    ann.ok("POST", f"/api/runs/{resumed['id']}/resume?wait=60", {})
    team.admit(ann, "member")
    ann.headers = sign_in(team, name=ann.name, password=PASSWORD)

    listed = ann.ok("GET", "/api/runs")["items"]
    assert [(run["id"], run["output"]) for run in listed] == [
        (own["id"], own["output"]),
        (without_outputs["id"], {}),
    ]
    seen = everything_seen(team, listed[0], ann.headers)[1] + json.dumps(listed)
    assert "hidden_step" not in seen
    assert inner["id"] not in seen
    assert [ann.call("GET", f"/api/files/{file['id']}")[0] for file in (own["output"]["made"], inner)] == [
        200,
        404,
    ]
    assert [ann.call("GET", f"/api/runs/{run['id']}")[0] for run in (forked, resumed)] == [404, 404]
    for method, end in [("GET", "state"), ("GET", "document"), ("POST", "cancel"), ("POST", "fork")]:
        assert ann.refusal(method, f"/api/runs/{own['id']}/{end}") == (403, "forbidden")


def test_a_member_answers_only_the_approvals_that_name_them(company):
    team = Workspace(company)
    ann = team.hire("member")
    runs = [team.run(payment(assignees=names)) for names in ([], ["@approvers"], [ann.name])]
    for run in runs[:2]:
        assert ann.refused_answer(run["approvals"][0]) == (404, "not-found")
        team.act(run, "cancel")
    [shown] = ann.ok("GET", "/api/approvals")["items"]
    assert (shown["id"], shown["run"], shown["missing"]) == (runs[2]["approvals"][0]["id"], "", 0)
    assert "hidden" not in json.dumps([shown, ann.answer(shown)])
    assert team.ended(runs[2])["status"] == "succeeded"
    assert ann.refusal("GET", f"/api/runs/{runs[2]['id']}")[0] == 404
