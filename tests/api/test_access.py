import re

import pytest

from tests.support.server import Server


def test_every_route_but_health_and_signing_in_needs_a_sign_in(server):
    paths = server.ok("GET", "/api/openapi.json")["paths"]
    routes = [(method.upper(), re.sub(r"{\w+}", "1", path)) for path in paths for method in paths[path]]
    assert len(routes) > 30
    signing_in = "session", "invitation", "single-sign-on/start", "single-sign-on/finish"
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer "[:-1]}):
        let_in = {route for route in routes if server.call(*route, headers=headers)[0] != 401}
        assert let_in == {("GET", "/api/health"), *(("POST", f"/api/{path}") for path in signing_in)}
    assert server.refusal("GET", "/api/nothing", headers={}) == (401, "unauthorized")


def test_the_printed_link_gives_a_cookie_that_scripts_cannot_read_and_holds_no_token(server):
    assert server.token not in server.log
    assert server.refusal("POST", "/api/session", {"token": "wrong é"}, headers={}) == (401, "unauthorized")
    response = server.request(
        "POST", "/api/session", {"token": server.link.partition("#signin=")[2]}, headers={}
    )
    cookie, *flags = response.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(flags)
    status, session = server.call("GET", "/api/session", headers={"Cookie": cookie})
    assert (status, session["id"], session["name"]) == (200, "owner", "owner")


@pytest.mark.parametrize("path", ["/api/workflows", "/socket.io/?EIO=4&transport=polling", "/"])
@pytest.mark.parametrize(
    ("header", "code"),
    [
        ({"Origin": "http://other.test"}, "bad-origin"),
        ({"Origin": "http://127.0.0.1:1"}, "bad-origin"),
        ({"Origin": "null"}, "bad-origin"),
        ({"Host": "rebound.test"}, "bad-host"),
    ],
)
def test_another_sites_page_is_refused_even_when_signed_in(server, path, header, code):
    assert server.refusal("GET", path, headers={"Authorization": f"Bearer {server.token}", **header}) == (
        403,
        code,
    )


def test_a_made_token_is_kept_privately_and_a_listed_host_is_answered(tmp_path):
    server = Server(tmp_path, environment={"GRAPHWRIGHT_ALLOWED_HOSTS": "flows.test, other.test"})
    del server.environment["GRAPHWRIGHT_TOKEN"]
    with server:
        headers = {"Authorization": f"Bearer {(server.data / 'token').read_text()}", "Host": "flows.test"}
        assert server.call("GET", "/api/workflows", headers=headers) == (200, {"items": [], "next": None})
    assert {(server.data / name).stat().st_mode & 0o077 for name in ("token", "secret.key", ".")} == {0}
