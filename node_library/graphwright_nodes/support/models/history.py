"""The part of a conversation that a model is sent."""

import re
from collections.abc import Sequence
from itertools import accumulate, takewhile

from graphwright_nodes.core.files import File, files_in
from graphwright_nodes.core.values import Json, as_text

FILE_TOKENS = 1500  # About what an image, or a page, takes.


def attached(message: Json) -> list[File]:
    return list(files_in(message.get("attachments")))


def history_start(messages: Sequence[Json], count: int | None, tokens: int | None) -> int:
    """Where the newest messages within the limits begin. They open with a user's message, if there is one."""
    places = [place for place, message in enumerate(messages) if message["role"] != "system"]
    count = count or len(places)
    if tokens:
        totals = accumulate(estimate_tokens(messages[place]) for place in reversed(places))
        count = min(count, max(1, len(list(takewhile(lambda total: total <= tokens, totals)))))
    # An untrimmed history may open with a greeting, but services refuse one that opens with a call.
    if not places or (count >= len(places) and not messages[places[0]].get("tool_calls")):
        return 0
    starts = [place for place in places if messages[place]["role"] == "user"]
    starts = starts or [place for place in places if messages[place]["role"] != "tool"] or places
    return next((place for place in starts if place >= places[-count:][0]), starts[-1])


def system_message(system: str | None, history: Sequence[Json], rule: str | None) -> list[Json]:
    """At most one message, since some models take only one."""
    parts = [system, *(message["content"] for message in history if message["role"] == "system"), rule]
    text = "\n\n".join(filter(None, map(_content_text, parts)))
    files = [file for message in history if message["role"] == "system" for file in attached(message)]
    return [{"role": "system", "content": text, **({"attachments": files} if files else {})}] * bool(
        text or files
    )


def _content_text(content: Json) -> str:
    if isinstance(content, list):
        return "".join(as_text(part.get("text") if isinstance(part, dict) else part) for part in content)
    return as_text(content)


def conversation(
    system: str | None = None,
    history: Sequence[Json] | None = None,
    prompt: str | None = None,
    rule: str | None = None,
    count: int | None = None,
    tokens: int | None = None,
) -> list[Json]:
    """The messages to send. `rule` follows the instructions; `count` and `tokens` limit the history."""
    history = history or []
    asked = [] if prompt is None else [{"role": "user", "content": prompt}]
    recent = paired(history[history_start(history, count, tokens) :])
    return [*system_message(system, history, rule), *recent, *asked]


def estimate_tokens(message: Json) -> int:
    # Each service has its own tokenizer. Four bytes a token is near for English, and for Chinese too.
    text, files = f"{message['content']}{message.get('tool_calls') or ''}", len(attached(message))
    if isinstance(message["content"], list):  # A part may hold a whole image.
        text, inline = re.subn(r"[A-Za-z0-9+/]{1000,}", "", text)
        files += inline
    return 3 + len(text.encode()) // 4 + files * FILE_TOKENS


def paired(messages: Sequence[Json]) -> list[Json]:
    """Without system messages. Services refuse a call with no result, and a result with no call."""
    kept = []
    for index, message in enumerate(messages):
        if message["role"] in ("tool", "system"):
            continue
        if not isinstance(calls := message.get("tool_calls"), list):
            kept.append(message)
            continue
        following = takewhile(lambda later: later["role"] == "tool", messages[index + 1 :])
        results = {str(result["tool_call_id"]): result for result in following if "tool_call_id" in result}
        answered = [call for call in calls if isinstance(call, dict) and str(call.get("id")) in results]
        if answered or message["content"] or attached(message):
            kept += [{**message, "tool_calls": answered}, *(results[str(call["id"])] for call in answered)]
    return kept
