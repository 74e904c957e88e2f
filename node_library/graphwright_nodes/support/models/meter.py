"""Holds a model's requests to the run's budget, and counts what they cost."""

import json
from dataclasses import dataclass
from typing import Any

from graphwright_nodes.kit import Connection, NodeError
from graphwright_nodes.support.models.history import estimate_tokens
from graphwright_nodes.support.models.prices import cost_of
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.turns import as_last_turn, with_short_results


def request_tokens(request: ModelRequest) -> int:
    tools = len(json.dumps(request.offered)) // 4
    return sum(map(estimate_tokens, request.messages)) + tools + request.file_tokens


@dataclass(frozen=True)
class Meter:
    budget: Any  # It has the `check_budget` and `count_tokens` of `Context`.

    def fit(self, connection: Connection, request: ModelRequest) -> ModelRequest:
        """The request to send. If an agent can't pay for two more turns, this is its last."""
        last = request.messages[-1] if request.tools else {}
        is_mid_work = last.get("role") == "tool" or last.get("follows_results")
        if is_mid_work and not self._has_room(connection, 2 * request_tokens(request)):
            request = as_last_turn(request)
        if "last-turn" in request.marks:
            whole = request
            for share in (2, 4, 8, 16):
                if not self._has_room(connection, request_tokens(request)):
                    request = with_short_results(whole, request_tokens(whole) // share, newest_too=True)
        self.require(connection, request_tokens(request))
        return request

    def count(self, connection: Connection, request: ModelRequest, reply: Any) -> None:
        """A reply that failed midway counts too."""
        if usage := reply.usage:
            sent, got, cached = (
                usage["input_tokens"],
                usage["output_tokens"],
                usage.get("input_token_details"),
            )
        elif reply.size:
            said = {"content": reply.reasoning + reply.text, "tool_calls": reply.calls}
            sent, got, cached = request_tokens(request), estimate_tokens(said), None
        else:
            return
        self.budget.count_tokens(sent, got, cost=cost_of(connection, sent, got, cached), estimated=not usage)

    def require(self, connection: Connection, tokens: int) -> None:
        cost = cost_of(connection, tokens, 0)
        self.budget.check_budget(priced=cost is not None, tokens=tokens, cost=cost or 0)

    def _has_room(self, connection: Connection, tokens: int) -> bool:
        try:
            self.require(connection, tokens)
        except NodeError:
            return False
        return True
