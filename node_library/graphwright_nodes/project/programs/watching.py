"""Tells the server what a running program does: its tokens, its inner steps, and what its models cost."""

import json
import sys
import time
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage

from graphwright_nodes.core.marks import unmarked
from graphwright_nodes.project.link import Link
from graphwright_nodes.project.programs.marking import NotData, marked

_MAX_SHOWN = 20_000


class UsageWatcher(BaseCallbackHandler):
    raise_error = True

    def __init__(self, link: Link) -> None:
        self._link = link

    def on_chat_model_start(self, *args: Any, **more: Any) -> None:
        self._link.ask("budget", None)

    def on_llm_end(self, response: Any, **more: Any) -> None:
        for choices in response.generations:
            message: Any = getattr(choices[0], "message", None) if choices else None
            if usage := getattr(message, "usage_metadata", None):
                model = message.response_metadata.get("model_name") or message.response_metadata.get("model")
                self._link.tell("usage", {**usage, "model": model})


def keep_scripted_tool_calls() -> None:
    """Watching tokens makes models stream. LangChain's stand-in for a model then drops its tool calls."""
    if stand_ins := sys.modules.get("langchain_core.language_models.fake_chat_models"):
        stand_ins.GenericFakeChatModel._should_stream = lambda *args, **more: False


class Watcher:
    """With `is_drawn`, the graph's own step is on the timeline already."""

    def __init__(self, link: Link, *, is_drawn: bool) -> None:
        self._link, self._is_drawn = link, is_drawn
        self._began: dict[str, float] = {}
        self._message: str | None = None
        # Of the graph itself, not of its subgraphs.
        self.values: Any = {}
        self.interrupts: list[Any] = []
        self.has_stopped = False
        self.last_node: str | None = None

    def see(self, namespace: tuple[str, ...], mode: str, data: Any) -> None:
        if mode == "messages":
            self._see_message(data[0])
        elif mode == "custom":
            self._link.tell("custom", _shown(data))
        elif mode == "tasks":
            self._see_task(namespace, data)
        elif mode == "values" and not namespace:
            self.values = self.values if "__interrupt__" in data else data
        elif not namespace and "__interrupt__" in data:
            self.has_stopped = True
            self.interrupts += data["__interrupt__"]

    def _see_message(self, message: Any) -> None:
        if isinstance(message, AIMessage) and (text := str(message.text)):
            self._link.tell("token", {"text": text, "first": message.id != self._message})
            self._message = message.id

    def _see_task(self, namespace: tuple[str, ...], task: Any) -> None:
        if "result" not in task and not namespace:
            self.last_node = task["name"]
        if self._is_drawn and not namespace:
            return
        outer = [part.partition(":") for part in namespace if not part.isdigit()]
        path = [*(name for name, _, _ in outer), task["name"]]
        place = {"id": task["id"], "path": path[1:] if self._is_drawn else path}
        if "result" not in task:
            self._began[task["id"]] = time.perf_counter()
            self._link.tell("step started", {**place, "parent": outer[-1][2] if outer else None})
        else:
            seconds = time.perf_counter() - self._began.pop(task["id"], time.perf_counter())
            step = {
                **place,
                "status": "failed" if task["error"] else "waiting" if task["interrupts"] else "finished",
                "writes": {key: _shown(value) for key, value in (task["result"] or {}).items()},
                "duration_ms": round(seconds * 1000, 2),
            }
            self._link.tell("step", step)


def _shown(value: Any) -> Any:
    try:
        plain = unmarked(marked(value))
    except NotData as error:
        return f"({error})"
    text = json.dumps(plain, ensure_ascii=False)
    return plain if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"
