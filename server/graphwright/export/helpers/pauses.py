"""Approvals, events and timers, as a node sees them."""

import datetime
import time
from typing import Any

from langgraph.checkpoint.base.id import UUID as CheckpointId
from langgraph.runtime import get_runtime
from langgraph.types import interrupt

from graphwright_nodes.core.approvals import ask_until_valid
from graphwright_nodes.core.steps import expiry_error
from graphwright_nodes.core.visit import VISIT


def ask_person(question: Any, ask: Any = interrupt) -> Any:
    fields = VISIT.get().fields.values()
    editable = {f.name: f for f in fields if f.name in question.get("edit", ())}
    return ask_until_valid(ask, question, editable)


def interrupt_until_deadline(question: Any) -> Any:
    """An answer that comes after the question's deadline counts as `expired`."""
    answer = interrupt(question)
    # A checkpoint's id holds its time, in units of 100 ns since 1582.
    info: Any = get_runtime().execution_info
    asked = CheckpointId(info.checkpoint_id).time / 1e7 - 12_219_292_800
    return {"choice": "expired"} if time.time() - asked > question["deadline"] else answer


def ask_person_in_time(question: Any, ask: Any = interrupt_until_deadline) -> Any:
    def offer(asked: Any) -> Any:
        return ask({**asked, "choices": question["choices"]})

    return ask_person({**question, "choices": [*question["choices"], "expired"]}, offer)


def wait_for_event(question: Any) -> Any:
    ask = interrupt_until_deadline if "deadline" in question else interrupt
    while not isinstance(answer := ask({"node": VISIT.get().path, **question}), dict):
        question = {**question, "refused": "bad-input: Answer with {data}."}
    VISIT.get().note_pause()
    return {"choice": "out", "data": None, **answer}


def pause_for(seconds: float) -> None:
    VISIT.get().note_pause()
    time.sleep(seconds)


def unexpired(chosen: Any) -> Any:
    """The port or ports that a node chose, where `expired` has no edge."""
    if "expired" in ([chosen] if isinstance(chosen, str) else chosen):
        raise expiry_error(VISIT.get().path)
    return chosen


def signed(answer: Any) -> dict[str, Any]:
    now = datetime.datetime.now(datetime.UTC).isoformat()
    return {"choice": answer["choice"], "by": answer.get("by", "terminal"), "at": now}
