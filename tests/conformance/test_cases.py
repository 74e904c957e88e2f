"""Plays each case in `cases/` against a real server, on SQLite and on PostgreSQL.

Each step does one thing, then checks what it lists.
"""

import time
from collections import Counter

import pytest

from tests.support.cases import (
    CASES,
    INDEPENDENT_CASES,
    check_output,
    check_traffic,
    document_of,
    narrowed,
    script_of,
)
from tests.support.cluster import Cluster
from tests.support.server import eventually


class Play:
    def __init__(self, server, service, case):
        self.server, self.service, self.case = server, service, case
        service.script.update(script_of(case))
        for name, form in case.get("connections", {}).items():
            server.ok("PUT", f"/api/connections/{name}", {"base_url": service.url, **form})
        self.names = {"STUB": service.url}
        for name, short in case.get("saved", {}).items():
            self.names[name] = server.create(self.document(short))["id"]
        self.saved = server.create(self.document(case["workflow"]))
        self.run, self.approvals = {}, {}

    def document(self, short):
        return document_of(short, self.names)

    def prepare(self, step):
        time.sleep(step.get("sleep", 0))
        for name, count in step.get("until_calls", {}).items():
            eventually(lambda name=name, count=count: len(self.service.requests[name]) >= count)
        if "until" in step:
            eventually(
                lambda: self.server.ok("GET", f"/api/runs/{self.run['id']}")["status"] == step["until"]
            )
        if "crash" in step:
            self.server.kill()
            self.server.start()
        if "edit" in step:
            change = {
                "document": self.document(self.case["workflow"] | step["edit"]),
                "revision": self.saved["revision"],
            }
            self.saved = self.server.ok("PUT", f"/api/workflows/{self.saved['id']}", change)
        if "check" in step:
            found = self.server.ok("POST", "/api/check", {"document": self.saved["document"]})["diagnostics"]
            assert {diagnostic["code"] for diagnostic in found} == set(step["check"])

    def request(self, step):
        run = f"/api/runs/{self.run.get('id')}"
        options = {key: step[key] for key in ("thread", "pause_before") if key in step}
        match step:
            case {"run": input} | {"start": input}:
                wait = 60 if "run" in step else 0
                return (
                    "POST",
                    f"/api/workflows/{self.saved['id']}/runs?wait={wait}",
                    {"input": input, **options},
                )
            case {"answer": {"node": node, **answer}}:
                return "POST", f"/api/approvals/{self.approvals[node]}?wait=60", answer
            case {"fork": {"before": node, **changes}}:
                seq = self.server.events(self.run, "node.started", node)[step.get("visit", 1) - 1]["seq"]
                return "POST", f"{run}/fork?wait=60", {"before": seq, **changes}
            case {"resume": body}:
                return "POST", f"{run}/resume?wait=60", body
            case {"cancel": body}:
                return "POST", f"{run}/cancel?wait=60", body
            case {"wait": _}:
                return "GET", f"{run}?wait=60", None

    def check_run(self, step):
        run = self.run
        implied = "failed" if "error" in step else "waiting" if "approvals" in step else "succeeded"
        assert run["status"] == step.get("status", implied), run["error"]
        check_output(run["output"], step)
        seen = {"error": run["error"], "approvals": sorted(run["approvals"], key=lambda a: a["node"])}
        for key in seen.keys() & step.keys():
            assert narrowed(seen[key], step[key]) == step[key]
        events = self.server.events(run)
        assert [event["seq"] for event in events] == sorted({event["seq"] for event in events})
        assert [text for text in step.get("says", []) if text not in str(run["error"])] == []
        assert [text for text in step.get("hides", []) if text in str([run, events])] == []
        visits = Counter(event["node"] for event in events if event["type"] == "node.finished")
        assert {node: visits[node] for node in step.get("finished", {})} == step.get("finished", {})


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def played_on(request, tmp_path_factory):
    if request.param == "sqlite":
        yield request.getfixturevalue("server")
        return
    url = request.getfixturevalue("postgres").database()
    with Cluster(tmp_path_factory.mktemp("cluster"), url) as cluster:
        yield cluster.server(works=True)


@pytest.mark.parametrize("case", [*CASES, *INDEPENDENT_CASES])
def test_case(played_on, service, case):
    server = played_on
    server.ok("PUT", "/api/connections/default", service.connection)
    play = Play(server, service, case)
    for step in case["steps"]:
        play.prepare(step)
        request = play.request(step)
        if "refused" in step:
            assert list(server.refusal(*request)) == step["refused"]
        elif request:
            play.run = server.ok(*request)
            play.approvals |= {approval["node"]: approval["id"] for approval in play.run["approvals"]}
            if "start" not in step:
                play.check_run(step)
        check_traffic(service, step)
