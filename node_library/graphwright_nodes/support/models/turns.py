"""One turn of an agent: what the model is sent, so that long work still ends with an answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.support.models.history import FILE_TOKENS, attached
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.shapes import BadReply, correction, read_object

_LAST_TURN = (
    "You can call no more tools. Answer now from what you have, and say what you couldn't finish or find out."
)
_KEPT_OF_RESULT = 1000  # Characters.


def as_last_turn(request: ModelRequest) -> ModelRequest:
    messages = [*request.messages, {"role": "user", "content": _LAST_TURN}]
    return replace(request, messages=messages, may_call=False, marks=[*request.marks, "last-turn"])


def with_short_results(request: ModelRequest, tokens: int, *, newest_too: bool = False) -> ModelRequest:
    """Newer results stay whole, up to `tokens`. Of each older one, only the start is sent."""
    messages, room, is_newest = list(request.messages), tokens * 4, not newest_too
    for place, message in reversed(list(enumerate(messages))):
        is_newest = is_newest and message["role"] != "assistant"
        if message["role"] != "tool" or not isinstance(text := message["content"], str):
            continue
        room -= len(text.encode()) + len(attached(message)) * FILE_TOKENS * 4
        if room < 0 and not is_newest and attached(message):
            messages[place] = message = {**message, "shows_files": False}
        if room < 0 and not is_newest and (more := len(text) - _KEPT_OF_RESULT) > 100:
            start = f"{text[:_KEPT_OF_RESULT]}\n[{more:,} more characters were left out to save room]"
            messages[place] = {**message, "content": start}
    is_short = messages != list(request.messages)
    return replace(request, messages=messages, marks=[*request.marks, *["shortened"] * is_short])


@dataclass(frozen=True)
class Turns:
    """An agent's limits, and the schema that its answer must fit."""

    max_turns: int
    result_tokens: int
    schema: Json = None

    async def take(
        self, ask: Callable[[ModelRequest], Awaitable[Json]], request: ModelRequest, number: int
    ) -> Json:
        request = with_short_results(request, self.result_tokens)
        if number >= self.max_turns > 1 and request.tools:
            request = as_last_turn(request)
        # On many services, a model that is held to a schema can't call tools.
        turn = await ask(request if request.offered else replace(request, schema=self.schema))
        if turn["calls"] and (number >= self.max_turns or "last-turn" in turn.get("marks", ())):
            message = f"The agent still wanted tools on turn {number}, its last."
            raise NodeError("turn-limit", f"{message} Give it more turns, or tell it when to stop.")
        if turn["calls"] or not self.schema:
            return turn
        try:
            read_object(turn, self.schema)
        except BadReply as error:
            if not request.offered:
                raise
            messages, marks = [*request.messages, *correction(error)], set(turn.get("marks", ())) - {"cut"}
            again = replace(
                request, messages=messages, may_call=False, schema=self.schema, marks=sorted(marks)
            )
            turn = {**await ask(again), "calls": []}
            read_object(turn, self.schema)
        return turn
