"""What each release stored must open whole in every later one. The zip files here are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.server import Server


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def test_a_releases_data_opens_and_its_runs_finish(tmp_path, service, archive):
    shutil.unpack_archive(archive, tmp_path)
    with Server(tmp_path) as server:
        runs = {
            name: server.settled({"id": id})
            for name, id in json.loads((tmp_path / "runs.json").read_text()).items()
        }
        assert {name: run["status"] for name, run in runs.items()} == {
            "map": "waiting",
            "event": "waiting",
            "expense": "waiting",
            "thread": "paused",
            "call": "failed",  # It was in mid-call, went on by itself, and found no service.
        }
        assert server.answer(*runs["map"]["approvals"])["output"] == {
            "names": ["edited", "b"],
            "log": ["early", "last"],
        }
        records = server.ok("GET", "/api/audit/approvals")["items"]
        assert len(records) == len(server.ok("GET", "/api/approvals")["items"])
        assert [(r["choice"], len(r["votes"])) for r in records if r["ended_at"]] == [("approved", 1)] * 2
        assert server.act(runs["event"], "events", name="paid", data=1)["output"] == {"data": 1}
        assert server.answer(*runs["expense"]["approvals"])["output"]["total"] == 636.5
        thread = server.act(runs["thread"], "resume")["output"]
        assert ([message["content"] for message in thread["messages"]], thread["log"]) == (
            ["第一", "第二"],
            [*"abab"],
        )

        [shop] = server.ok("GET", "/api/connections")["items"]
        assert shop["header_names"] == ["X-Key"]  # Which only the frozen key can tell.
        service.script["/ship"] = [{"json": "shipped"}]
        server.ok("PUT", "/api/connections/shop", {"kind": "http", "base_url": service.url, "headers": {}})
        assert server.act(runs["call"], "resume")["output"] == {"reply": "shipped", "log": ["a"]}

        expense = f"/api/workflows/{runs['expense']['workflow']}"
        assert [version["number"] for version in server.ok("GET", f"{expense}/versions")["items"]] == [1]
        assert [result["passed"] for result in server.ok("POST", f"{expense}/tests/run", {})["items"]] == [
            True
        ]
        [base] = server.ok("GET", "/api/knowledge")["items"]
        assert server.ok("POST", f"/api/knowledge/{base['name']}/search", {"query": "refund"})["items"]

        for file in json.loads((tmp_path / "files.json").read_text()).values():
            imported = server.ok("POST", "/api/workflows/import", file)
            assert server.ok("POST", "/api/check", {"document": imported["document"]})["diagnostics"] == []
            assert server.ok("GET", f"/api/workflows/{imported['id']}/export?as=json&tests=true") == file
