"""Retry, timeout, cache, `then` and the error port. Each gives a function of an attempt and the state."""

import json
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from copy import deepcopy
from dataclasses import replace
from functools import partial
from threading import Thread
from typing import Any

from langgraph.errors import GraphInterrupt

from graphwright.export.helpers.namespaces import leave_note, take_note
from graphwright.export.helpers.values import as_json, failing_as, run_info
from graphwright.export.helpers.workflow import outcome_of
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import UNSET
from graphwright_nodes.core.messages import without_made_up_ids
from graphwright_nodes.core.retry import Retries
from graphwright_nodes.core.steps import timeout_error
from graphwright_nodes.core.visit import VISIT


def with_retry(when: Any = None, **options: Any) -> Any:
    def policy(attempt: Any, state: Any) -> Any:
        return Retries(when=when and partial(when, state), **options).run(attempt)

    return policy


def with_timeout(seconds: float, left: float | None = None) -> Any:
    """Give up on a slow attempt. Its thread can't be stopped, so it runs on."""

    def policy(attempt: Any, state: Any) -> Any:
        outcome: Future[Any] = Future()
        (visit := VISIT.get()).timeout = seconds

        def work() -> None:
            try:
                outcome.set_result(attempt())
            except Exception as error:  # noqa: BLE001
                outcome.set_exception(error)

        Thread(target=copy_context().run, args=[work], daemon=True).start()
        if wait([outcome], left or seconds).done:
            return outcome.result()
        raise timeout_error(visit.path, seconds)

    return policy


def with_lasting_timeout(seconds: float) -> Any:
    """It lasts through interrupts, and stands still while one waits for a person."""

    def policy(attempt: Any, state: Any) -> Any:
        note = take_note("timeout") or {"left": seconds}
        ends = note.get("ends") or time.time() + note["left"]
        if (left := ends - time.time()) <= 0:
            raise timeout_error(VISIT.get().path, seconds)
        try:
            return with_timeout(seconds, left)(attempt, state)
        except GraphInterrupt as pause:
            is_event = [isinstance(each.value, dict) and "event" in each.value for each in pause.args[0]]
            runs_on = is_event and all(is_event)
            leave_note("timeout", {"ends": ends} if runs_on else {"left": ends - time.time()})
            raise

    return policy


def with_cache(ttl: float, reads: list[str]) -> Any:
    entries: dict[str, tuple[float, Any]] = {}

    def policy(attempt: Any, state: Any) -> Any:
        read, ids = [run_info() if k == "_run" else state.get(k) for k in reads], list[str]()
        key = json.dumps(without_made_up_ids(read, ids))
        if key in entries and entries[key][0] >= time.monotonic():
            return deepcopy(entries[key][1])
        outcome = attempt()
        if not any(map(repr(outcome).__contains__, ids)):
            entries[key] = time.monotonic() + ttl, outcome
        return deepcopy(outcome)

    return policy


def with_then(further: Callable[[Any], Any]) -> Any:
    """Add the writes that `further` makes from the state with the node's own writes."""

    def policy(attempt: Any, state: Any) -> Any:
        (own, goto), fields, after = attempt(), VISIT.get().fields, dict(state)
        # Once accepted, a message keeps its id.
        writes = [(key, fields[key].accept(new, whole=whole), whole) for key, new, whole in own]
        try:
            with failing_as("bad-write"):
                for key, new, whole in writes:
                    after[key] = new if whole else fields[key].write(after.get(key, UNSET), new)
        except NodeError as error:
            raise replace(error, fatal=True) from error
        more = as_json(further(as_json(after)))
        return [*writes, *((key, fields[key].accept(more[key]), False) for key in more)], goto

    return policy


def on_error(handler: Callable[[Any], Any]) -> Any:
    def policy(attempt: Any, state: Any) -> Any:
        try:
            return attempt()
        except NodeError as error:
            if error.fatal:
                raise
            return outcome_of(handler(error.as_value()))

    return policy
