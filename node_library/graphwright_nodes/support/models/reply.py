"""Collects a model's reply from LangChain's chunks, and tells a finished answer from any other."""

import codecs
import re
from io import StringIO
from typing import Any
from uuid import uuid4

from langchain_core.messages.ai import add_usage as add_chunk_usage

from graphwright_nodes.core.values import MAX_VALUE_BYTES, whole_characters
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.support.models.errors import REFUSAL

# Each service has its own finish reasons.
_FINISHED = re.compile("stop|eos|end_turn|complete$|completed|tool_call|function_call$", re.I)
_CUT = re.compile("length|max_tokens|context_exceeded", re.I)
_REFUSED = re.compile("filter|refusal|safety|sensitive", re.I)


# LangChain keeps about 3 KB for each piece, until the reply ends.
MAX_PIECES = 200_000


def too_long() -> NodeError:
    return NodeError("too-large", "The model's reply is longer than 10 MB.")


def cut_off(reason: str = "") -> NodeError:
    message = f"The model's reply was cut off midway{reason}. Try again."
    return NodeError("model-error", message, type="StreamCutOff", transient=True)


class ThinkTags:
    """Separates the reasoning in a leading `<think>` from the answer, while the text streams."""

    def __init__(self) -> None:
        self.held, self.closing_tag = "", ""
        self.had_tag = self.answering = False

    def split(self, text: str) -> tuple[str, str]:
        """The new answer text and the new reasoning. What may be part of a tag is held back."""
        if self.answering:
            return text, ""
        self.held += text
        if self.closing_tag:
            reasoning, found, rest = self.held.partition(self.closing_tag)
            if not found:
                reasoning, self.held = reasoning[:-12], reasoning[-12:]
                return "", reasoning
            self.held = self.closing_tag = ""
            answer, more = self.split(rest)
            return answer, reasoning + more
        start = self.held.lstrip()
        for tag in ("<think>", "<thinking>", "<thought>"):
            if start.startswith(tag):
                self.held, self.closing_tag, self.had_tag = "", f"</{tag[1:]}", True
                return self.split(start.removeprefix(tag))
            if tag.startswith(start):
                return "", ""
        answer, self.held, self.answering = start if self.had_tag else self.held, "", True
        return answer, ""


def words_in(part: Json) -> str:
    """The text in one of the many shapes of a reasoning block."""
    if isinstance(part, dict):
        part = [part.get(key) for key in ("thinking", "reasoning", "summary", "text")]
    return "".join(map(words_in, part)) if isinstance(part, list) else part if isinstance(part, str) else ""


class StreamedReply:
    """Keeps arguments as text, since LangChain would complete cut-off JSON."""

    def __init__(self, watcher: Any, *, quiet: bool, usage_is_total: bool) -> None:
        self.watcher, self.quiet, self.usage_is_total = watcher, quiet, usage_is_total
        self.chunks: list[Any] = []
        self._calls: list[dict[str, str]] = []
        self.call_keys: list[Json] = []  # What the service added to each call.
        self.usage: Json = None
        self.refusal = self.finish = ""
        self._text, self._reasoning, self._arguments = (
            StringIO(newline=""),
            StringIO(newline=""),
            list[StringIO](),
        )
        self.size, self._tags = 0, ThinkTags()  # In bytes.
        self._by_index: dict[int | None, int] = {}
        # JSON writes an emoji as two UTF-16 units, and a chunk may end between them.
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    @property
    def text(self) -> str:
        return self._text.getvalue()

    @property
    def reasoning(self) -> str:
        return self._reasoning.getvalue()

    @property
    def calls(self) -> list[dict[str, str]]:
        for call, arguments in zip(self._calls, self._arguments, strict=True):
            call["args"] = arguments.getvalue()
        return self._calls

    def add(self, chunk: Any) -> None:
        """Takes one of LangChain's `AIMessageChunk`s."""
        self.chunks.append(chunk)
        if len(self.chunks) > MAX_PIECES:
            raise NodeError("too-large", f"The model's reply has more than {MAX_PIECES:,} pieces.")
        added, facts = chunk.additional_kwargs, chunk.response_metadata
        blocks = [b for b in chunk.content if isinstance(b, dict)] if isinstance(chunk.content, list) else []
        thoughts = [block for block in blocks if block.get("type") in ("thinking", "reasoning")]
        text = self._decoder.decode(chunk.text.encode("utf-16-le", "surrogatepass"))
        answer, reasoning = self._tags.split(text)
        self._show(answer, reasoning + words_in([added.get("reasoning_content") or added, thoughts]))
        self._add_calls(chunk.tool_call_chunks, facts.get("call_keys") or [])
        if usage := chunk.usage_metadata:
            self.usage = usage if self.usage_is_total else add_chunk_usage(self.usage, usage)
        blocked = (facts.get("prompt_feedback") or {}).get("block_reason")
        explained = (facts.get("stop_details") or {}).get("explanation") or facts.get("finish_message")
        refusals = [*(part.get("refusal") for part in (added, *blocks)), explained, blocked]
        self.refusal = (self.refusal + self._counted("".join(filter(None, refusals))))[:1000]
        common = facts.get("normalized_finish_reason")
        own = facts.get("finish_reason") or facts.get("done_reason")
        self.finish = (own if common in (None, "other", "error") else common) or self.finish

    def _counted(self, text: str) -> str:
        self.size += len(text.encode(errors="replace"))
        if self.size > MAX_VALUE_BYTES:
            raise too_long()
        return text

    def _show(self, answer: str, reasoning: str) -> None:
        self._counted(answer + reasoning)
        if self.watcher and reasoning:
            self.watcher.stream_reasoning(whole_characters(reasoning), afresh=not self._reasoning.tell())
        if self.watcher and answer and not self.quiet:
            self.watcher.stream(answer, afresh=not self._text.tell())
        self._text.write(answer)
        self._reasoning.write(reasoning)

    def _add_calls(self, pieces: list[Json], added_keys: list[Json]) -> None:
        for place, piece in enumerate(pieces):
            id, name, args = (self._counted(piece[key] or "") for key in ("id", "name", "args"))
            number = self._by_index.get(piece["index"])
            # Some services give every call the same index, or none.
            if number is None or (name and self._is_another(self._calls[number], id, piece["index"])):
                number = self._by_index[piece["index"]] = len(self._calls)
                self._calls.append({"id": "", "name": "", "args": ""})
                self._arguments.append(StringIO(newline=""))
                self.call_keys.append({})
            call = self._calls[number]
            call["id"], call["name"] = call["id"] or id, call["name"] or name
            self._arguments[number].write(args)
            self.call_keys[number] |= added_keys[place] if place < len(added_keys) else {}

    def _is_another(self, call: Json, id: str, index: int | None) -> bool:
        return bool(call["name"]) and (index is None or id not in ("", call["id"]))

    def result(self) -> Json:
        """The whole reply as {text, calls, marks}. Each call is {id, name, args}."""
        self._end_text()
        if self.refusal or _REFUSED.search(self.finish):
            words = whole_characters(self.refusal)[:500]
            message = f"The model or its service refused to answer ({self.finish or 'refusal'}). {words}"
            raise NodeError("model-error", message.strip(), type=REFUSAL)
        is_cut = bool(_CUT.search(self.finish))
        if not (is_cut or _FINISHED.match(self.finish)):
            raise cut_off(self.finish and f" (the service gave the reason `{self.finish:.80}`)")
        if self._tags.closing_tag or not (self.text.strip() or self.calls):
            problem = "reasoned, but gave no answer" if self.reasoning else "gave an empty reply"
            advice = " It ran out of tokens. Raise Longest reply, or lower Reasoning effort." * is_cut
            raise NodeError("bad-output", f"The model {problem}.{advice}", type="ValueError", transient=True)
        calls = [{**call, "args": whole_characters(call["args"])} for call in self.calls]
        if is_cut and calls and calls[-1]["args"].strip() in ("", "{}"):
            calls[-1]["args"] = "{"  # It was cut before its arguments, and must not run without them.
        if len({call["id"] for call in calls} - {""}) < len(calls):
            for call, streamed in zip(calls, self._calls, strict=True):
                call["id"] = streamed["id"] = f"call_{uuid4().hex[:24]}"
        return {"text": self.text, "calls": calls, "marks": ["cut"] * is_cut}

    def _end_text(self) -> None:
        held = self._tags.held
        self._show(*(("", held) if self._tags.closing_tag else (held, "")))
        # Some chat templates put `<think>` into the prompt, so only its end is in the reply.
        end = re.search(r"(?:^|(?<=[.!?。！？]))</think>\s*", self.text, re.MULTILINE)
        if end and not self.reasoning and "<think>" not in self.text[: end.start()]:
            reasoning, answer = end.string[: end.start()], end.string[end.end() :]
            self._text, self.size = StringIO(newline=""), 0
            self._show(answer, reasoning)
