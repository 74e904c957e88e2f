"""Colleagues on a server: invited, signed in, and calling it as themselves."""

import secrets
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import socketio

from tests.support.documents import workflow

PASSWORD = "correct horse battery"


def invitation_code(link):
    return parse_qs(urlsplit(link).fragment)["invitation"][0]


def sign_in(server, **proof):
    """The headers of the new session."""
    response = server.request("POST", "/api/session", proof, headers={})
    assert response.status_code == 200, response.text
    return {"Cookie": response.headers["Set-Cookie"].partition(";")[0]}


class Colleague:
    def __init__(self, server, role, name=None, **place):
        self.server, self.name = server, name or f"{role}-{secrets.token_hex(3)}"
        link = server.ok("POST", "/api/people", {"name": self.name, "role": role, **place})["link"]
        self.headers = sign_in(server, invitation=invitation_code(link), password=PASSWORD)

    def call(self, method, path, body=None):
        return self.server.call(method, path, body, headers=self.headers)

    def ok(self, method, path, body=None):
        status, answer = self.call(method, path, body)
        assert status < 300, f"{method} {path}: {status} {answer}"
        return answer

    def refusal(self, method, path, body=None):
        return self.server.refusal(method, path, body, headers=self.headers)

    def token_headers(self):
        token = self.ok("POST", "/api/account/tokens", {"name": "script"})
        return {"Authorization": f"Bearer {token['secret']}"}

    def answer(self, approval, choice="approved", **body):
        return self.ok("POST", f"/api/approvals/{approval['id']}?wait=60", {"choice": choice, **body})

    def refused_answer(self, approval, choice="approved", **body):
        return self.refusal("POST", f"/api/approvals/{approval['id']}", {"choice": choice, **body})


@contextmanager
def socket_of(server, headers):
    """A connected client, and the list of the (event, message) pairs that it gets."""
    client, seen = socketio.Client(reconnection=False), []
    client.on("*", lambda event, message: seen.append((event, message)))
    client.connect(server.url, headers=headers, transports=["websocket"], wait_timeout=30)
    link = client.eio.ws
    try:
        yield client, seen
    finally:
        with suppress(OSError):
            link.abort()  # An orderly close takes this client three seconds.
        client.disconnect()


def payment(**approval):
    """A workflow whose approval shows `payee`, lets `amount` be edited, and hides the rest."""
    state = {
        "payee": {"type": "string", "default": "Acme"},
        "amount": {"type": "integer", "default": 100, "reducer": "max"},
        "margin": {"type": "string", "default": "hidden-margin"},
        "verdict": "object",
    }
    config = {"message": "Pay this?", "show": ["payee"], "edit": ["amount"], "answer_to": "verdict"}
    return workflow(
        "START -> hidden_step -> review.approved -> END",
        "review.rejected -> END",
        name="Payment",
        state=state,
        input=[],
        marks=["hidden_step"],
        nodes={"review": {"approval": {**config, **approval}}},
    )
