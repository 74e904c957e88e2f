"""A reply past 10 MB stops while it streams, whichever part of it is long."""

import json

import pytest
from langchain_core.messages import AIMessageChunk

from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.models import reply
from tests.support.agents import agent, asking, shown_text, told
from tests.support.mcp_server import serving
from tests.support.services import call

PIECE = "€" * 100_000  # 300 KB
PARTS = {
    "text": {"content": PIECE},
    "reasoning": {"reasoning_content": PIECE},
    "refusal": {"refusal": PIECE},
    "arguments": {"tool_calls": [{"index": 0, "function": {"arguments": PIECE}}]},
}


@pytest.mark.parametrize("part", PARTS)
def test_a_reply_is_counted_in_bytes(server, model, part):
    chunk = {"id": "reply", "model": "scripted", "choices": [{"index": 0, "delta": PARTS[part]}]}
    # It never finishes, so only a check within the stream can give `too-large`.
    body = f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode() * 40
    model.say({"body": body, "headers": {"Content-Type": "text/event-stream"}})
    run = server.run(asking())
    assert run["error"]["code"] == "too-large"
    assert len(shown_text(server, run).encode()) <= 10 * 2**20


def test_a_reply_in_too_many_pieces_is_refused(monkeypatch):
    monkeypatch.setattr(reply, "MAX_PIECES", 3)
    streamed = reply.StreamedReply(None, quiet=True, usage_is_total=True)
    for _ in range(3):
        streamed.add(AIMessageChunk(""))
    with pytest.raises(NodeError, match="more than 3 pieces"):
        streamed.add(AIMessageChunk(""))


def test_an_mcp_result_past_the_limit_is_refused(server, model):
    with serving(["x" * 11 * 2**20]) as connection:
        server.ok("PUT", "/api/connections/notes", connection)
        model.say({"calls": [call("read", {"number": 1})]}, "Too long.")
        server.run(agent({"kind": "mcp", "connection": "notes"}))
    assert "larger than 10 MB" in str(told(model))
