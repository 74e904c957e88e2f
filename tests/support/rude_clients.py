"""Clients that stop half-way, on plain sockets."""

import json
import select
import socket
from contextlib import suppress

import websocket

from tests.support.documents import workflow


def connect(server, sent=b""):
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
    link.settimeout(60)
    link.connect(("127.0.0.1", server.port))
    link.sendall(sent)
    return link


def request(server, method, path, body=None, token=None):
    """Sends a request, and reads nothing."""
    content = b"" if body is None else json.dumps(body).encode()
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token or server.token}\r\n"
    head += "Content-Type: application/json\r\nAccept: */*\r\n"
    return connect(server, f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)


def open_socket(server, token=None):
    """A WebSocket that speaks Socket.IO by hand. Without a token, it doesn't try to sign in."""
    url = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
    link = websocket.create_connection(url, socket=connect(server), timeout=60, skip_utf8_validation=True)
    assert link.recv().startswith("0")
    if token:
        link.send("40" + json.dumps({"token": token}))
    return link


def watch(server, run):
    link = open_socket(server, server.token)
    assert link.recv().startswith("40")
    link.send("42" + json.dumps(["watch", {"run": run["id"]}]))
    return link


def read_until_closed(link):
    received = bytearray()
    with suppress(ConnectionResetError), link:
        while chunk := link.recv(2**20):
            received += chunk
    return received


def peek(link):
    """The start of what has arrived."""
    return link.recv(100, socket.MSG_PEEK) if select.select([link], [], [], 0)[0] else b""


def is_closed(link):
    """Whether the server has closed this connection. It reads nothing, so a stream stays stalled."""
    poller = select.poll()
    poller.register(link, getattr(select, "POLLRDHUP", select.POLLHUP))
    return bool(poller.poll(0))


def long_log(megabytes):
    """A workflow whose log holds so many megabytes, in events of 200 KB."""
    nodes = {
        "say": {"set": {"values": {"text": "str(n % 10) * 200_000", "n": "n + 1"}}},
        "more": {"router": {"cases": [{"port": "again", "when": f"n < {megabytes * 5}"}]}},
    }
    state = {"text": "string", "n": {"type": "integer", "default": 0}}
    chains = ["START -> say -> more.again -> say", "more.else -> END"]
    return workflow(*chains, state=state, nodes=nodes, input=[], output=["n"], max_steps=1000)


def long_reply(megabytes):
    """A chat workflow that writes a reply of so many megabytes."""
    reply = f"[{{'role': 'assistant', 'content': 'x' * {megabytes * 10**6}}}]"
    nodes = {"say": {"set": {"values": {"chat": reply}}}}
    fields = {"state": {"chat": "messages"}, "input": ["chat"], "output": ["chat"]}
    return workflow("START -> say -> END", nodes=nodes, **fields)
