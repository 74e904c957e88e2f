from tests.support.cluster import Cluster
from tests.support.people import Colleague, payment, socket_of
from tests.support.server import eventually


def test_two_web_processes_on_postgresql_share_accounts_votes_and_announcements(
    tmp_path, database_url, service
):
    service.script["/hook"] = [{"json": {}}]
    with Cluster(tmp_path, database_url) as cluster:
        one, other = cluster.server(works=True), cluster.server()
        ann = Colleague(one, "approver", "ann")
        # As behind a proxy, which passes the same Host to both.
        as_ann = {**ann.headers, "Host": f"127.0.0.1:{one.port}"}
        other.ok("PUT", "/api/approval-webhook", {"url": f"{service.url}/hook"})
        with socket_of(other, ann.token_headers()) as (client, seen):
            client.call("watch_inbox")
            one.run(payment())
            other.ok("POST", "/api/groups", {"name": "pay_roll", "members": ["ann"]})
            [approval] = one.run(payment(assignees=["@pay_roll", "owner"], required=2))["approvals"]
            eventually(lambda: ("inbox", {"pending": 1}) in seen)
            assert other.call("GET", "/api/approvals", headers=as_ann)[1]["total"] == 1
            ann.answer(approval)
            assert other.answer(approval)["status"] == "succeeded"

            one.ok("DELETE", "/api/people/ann")
            assert other.call("GET", "/api/approvals", headers=as_ann)[0] == 401
            eventually(lambda: not client.connected)
        eventually(lambda: one.ok("GET", "/api/approval-webhook")["waiting"] == 0)
        assert len(service.requests["/hook"]) == 2

        id = one.create(payment())["id"]
        with socket_of(other, {"Authorization": f"Bearer {other.token}"}) as (client, seen):
            client.call("watch_workflow", {"workflow": id})
            eventually(lambda: seen)
            one.ok("PUT", f"/api/workflows/{id}", {"document": payment(), "revision": 1})
            eventually(lambda: ("workflow", {"id": id, "revision": 2}) in seen)
