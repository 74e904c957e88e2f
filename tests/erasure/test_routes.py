from urllib.parse import quote

import pytest

from graphwright.storage.database import DATABASE_FILE, sqlite_engine
from tests.support.documents import workflow
from tests.support.erasing import files_with, private, tables_with
from tests.support.people import socket_of
from tests.support.publishing import Published, bearer, greeter
from tests.support.server import eventually

REVIEW = workflow(
    "START -> ask -> review",
    state={"question": "string", "reply": "string", "scan": "file"},
    nodes={
        "ask": {"llm": {"prompt": "{{ question }}", "output": "reply"}, "cache": {"ttl": 600}},
        "review": {"approval": {"message": "Send {{ question }}?", "edit": ["reply"]}, "title": "Check"},
    },
)
NOTE = workflow("START -> note", marks=["note"])


def thread_path(run):
    return f"/api/workflows/{run['workflow']}/threads/{quote(run['thread'], safe='')}"


def test_no_file_of_a_running_server_holds_an_erased_thread(server, model):
    model.script["/hook"] = [{"status": 503, "headers": {"Retry-After": "3600"}}]
    server.ok("PUT", "/api/approval-webhook", {"url": f"{model.url}/hook"})
    word, saved = private("customer"), server.create(REVIEW)
    model.script["model"] = [f"Hello, {word}"]
    input = {"question": f"I am {word}", "scan": server.upload(f"{word}.txt", word.encode())}
    headers = {"Authorization": f"Bearer {server.token}", "Idempotency-Key": word}
    start = ("POST", f"/api/workflows/{saved['id']}/runs?wait=60", {"input": input, "thread": word})
    run = server.call(*start, headers=headers)[1]
    for path in f"/api/runs/{run['id']}", thread_path(run):
        assert server.refusal("DELETE", path) == (409, "not-ended")
    [approval] = run["approvals"]
    assert server.answer(approval, comment=word, values={"reply": word})["status"] == "succeeded"
    assert server.ok("GET", "/api/approval-webhook")["waiting"] == 1
    assert files_with(server.data, word)

    assert server.ok("DELETE", thread_path(run)) == {
        "runs": [run["id"]],
        "later_runs": [],
        "forks": [],
        "cache_hits": [],
        "tests": [],
        "files_removed": 1,
        "files_kept": 0,
        "unfinished": [],
    }
    assert files_with(server.data, word) == []
    engine = sqlite_engine(server.data / DATABASE_FILE)
    assert tables_with(engine, word) == set()
    engine.dispose()
    assert server.ok("GET", "/api/approval-webhook")["waiting"] == 0
    server.ok("DELETE", "/api/approval-webhook")
    for path in f"/api/runs/{run['id']}", f"/api/approvals/{approval['id']}":
        assert server.refusal("GET", path) == (404, "not-found")
    assert server.refusal("DELETE", thread_path(run)) == (404, "not-found")

    [record] = server.ok("GET", f"/api/audit/approvals?run={run['id']}")["items"]
    assert (record["choice"], record["title"], bool(record["erased_at"])) == ("approved", None, True)
    assert [(vote["by"], vote["edited"]) for vote in record["votes"]] == [("owner", ["reply"])]
    [entry] = server.ok("GET", f"/api/audit?workflow={saved['id']}&action=thread")["items"]
    assert (entry["by"], entry["action"], entry["details"]) == (
        "owner",
        "thread.erased",
        {"runs": [run["id"]]},
    )


@pytest.mark.parametrize("name", ["/a//b/", "顾客 ?#%2F\n", "nul\0", ""])
def test_a_thread_may_have_any_name(server, name):
    saved = server.create(NOTE)
    runs, other = [server.run(saved, thread=name) for _ in range(2)], server.run(saved, thread=f"{name}x")
    assert server.ok("DELETE", thread_path(runs[0]))["runs"] == [run["id"] for run in runs]
    assert [run["id"] for run in server.ok("GET", f"/api/runs?workflow={saved['id']}")["items"]] == [
        other["id"]
    ]


def test_a_name_that_two_owners_use_needs_its_owner(server):
    shop = Published(server, greeter())
    key = shop.add("keys", name="Shop")
    ours, theirs = (
        shop.start({"name": "Ana"}, thread="ana", headers=headers) for headers in (None, bearer(key))
    )
    assert server.refusal("DELETE", thread_path(ours)) == (409, "ambiguous-thread")
    assert server.ok("DELETE", f"{thread_path(ours)}?thread_owner=")["runs"] == [ours["id"]]
    assert server.ok("DELETE", thread_path(ours))["runs"] == [theirs["id"]]


def test_a_refused_first_try_is_no_longer_quoted(server):
    shop, word = Published(server, greeter()), private("customer")
    key = shop.add("keys")
    server.refusal("POST", f"{shop.path}/runs", {"input": {word: 1}}, headers=bearer(key))
    assert word in str(server.ok("GET", f"{shop.path}/keys"))
    server.ok("DELETE", f"/api/runs/{shop.start({'name': word}, headers=bearer(key))['id']}")
    assert files_with(server.data, word) == []
    assert server.ok("GET", f"{shop.path}/keys")["items"][0]["last_refusal"]["status"] == 422


def test_the_preview_and_the_answer_name_what_holds_a_copy(server):
    saved = server.create(NOTE)
    first, second, third = (server.run(saved, thread="t") for _ in range(3))
    fork = server.act(second, "fork", before=server.events(second, "node.started")[0]["seq"])
    after_fork = server.run(saved, thread=fork["thread"])
    tests = f"/api/workflows/{saved['id']}/tests"
    for name, run in {"earlier": first, "own": second, "of the fork": fork}.items():
        server.ok("POST", tests, {"run": run["id"], "name": name})

    preview = server.ok("GET", f"/api/runs/{second['id']}/erasure")
    assert (preview["later_runs"], preview["forks"]) == ([third["id"]], [fork["id"], after_fork["id"]])
    assert [test["name"] for test in preview["tests"]] == ["own", "of the fork"]
    assert server.ok("DELETE", f"/api/runs/{second['id']}").items() >= preview.items()

    server.ok("POST", tests, {"run": third["id"], "name": "later"})
    assert [result["passed"] for result in server.ok("POST", f"{tests}/run", {})["items"]] == [True] * 4
    erasure = server.ok("DELETE", f"/api/runs/{third['id']}?whole_thread=true")
    assert erasure["runs"] == [first["id"], third["id"]]
    assert [test["name"] for test in erasure["tests"]] == ["earlier", "own", "of the fork", "later"]


def test_the_runs_of_a_deleted_workflow_can_be_erased_and_a_watcher_is_told(server):
    saved = server.create(NOTE)
    first, second = (server.run(saved, thread=name) for name in "ab")
    server.ok("DELETE", f"/api/workflows/{saved['id']}")
    with socket_of(server, {"Authorization": f"Bearer {server.token}"}) as (client, seen):
        client.call("watch", {"run": first["id"]})
        server.ok("DELETE", f"/api/runs/{first['id']}")
        eventually(lambda: ("erased", {"run": first["id"]}) in seen)
    assert server.ok("DELETE", thread_path(second))["runs"] == [second["id"]]
