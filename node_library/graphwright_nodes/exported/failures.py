"""Failures, retries and timeouts."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import wraps
from threading import Thread
from typing import Any

from langgraph.errors import GraphBubbleUp, GraphRecursionError
from langgraph.types import Command, Overwrite

NodeFunction = Callable[[Any], Any]

NODE_PATH = ContextVar("NODE_PATH", default="")


class Failure(Exception):
    """A node's failure, with a code and perhaps an HTTP status."""

    # Filled in where the failure is handled.
    node: str | None = None
    state: Any = None

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.code, self.status = code, status


def is_transient(error: Exception) -> bool:
    """Whether trying again may help."""
    if not isinstance(error, Failure):
        return False
    if error.status:
        return error.status in (408, 429) or error.status >= 500
    return error.code in ("model-error", "http-error", "bad-output", "timeout")


def error_value(failure: Any) -> dict[str, Any]:
    """A failure as the workflow sees it."""
    usual = {"stopped": "Stopped", "timeout": "TimeoutError"}.get(failure.code, "ValueError")
    return {
        "code": failure.code,
        "type": type(failure.__cause__).__name__ if failure.__cause__ else usual,
        "message": str(failure),
        "node": failure.node,
        "status": failure.status,
    }


def writes_of(result: Any) -> list[tuple[str, Any]]:
    update = (result.update if isinstance(result, Command) else result) or {}
    return list(update.items() if isinstance(update, dict) else update)


def well_typed(result: Any, types: dict[str, Any]) -> Any:
    """A node's result, once its writes are known to be JSON of their fields' types."""
    for field, write in writes_of(result):
        value = write.value if isinstance(write, Overwrite) else write
        kinds = types.get(field)
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise Failure("bad-write", f"`{field}` can't take this value: {error}") from error
        if kinds and type(value) not in getattr(kinds, "__args__", [kinds]):
            raise Failure("bad-write", f"`{field}` can't take {value!r:.80}.")
    return result


@contextmanager
def located(part: str) -> Iterator[None]:
    """Add to the path that failures in here are known by."""
    token = NODE_PATH.set(NODE_PATH.get() + part)
    try:
        yield
    finally:
        NODE_PATH.reset(token)


def as_failure(error: Exception, code: str = "expression-error") -> Failure:
    if isinstance(error, Failure):
        return error
    code = "step-limit" if isinstance(error, GraphRecursionError) else code
    failure = Failure(code, f"{type(error).__name__}: {error}")
    failure.__cause__ = error
    return failure


def guarded(name: str, types: dict[str, Any], code: str = "expression-error") -> Callable[..., Any]:
    """For a node whose failure is handled: check its writes, and raise only Failure."""

    def decorate(node: NodeFunction) -> NodeFunction:
        @wraps(node)
        def attempt(state: Any) -> Any:
            with located(f"/{name}"):
                try:
                    return well_typed(node(state), types)
                except GraphBubbleUp:  # An interrupt is no failure.
                    raise
                except Exception as error:  # noqa: BLE001
                    failure = as_failure(error, code)
                failure.node = failure.node or NODE_PATH.get().lstrip("/")
            failure.state = state
            raise failure

        return attempt

    return decorate


def time_limit(seconds: float) -> Callable[..., Any]:
    """Give up on an attempt that takes too long. LangGraph's own needs async nodes."""

    def decorate(node: NodeFunction) -> NodeFunction:
        @wraps(node)
        def attempt(state: Any) -> Any:
            outcome: Future[Any] = Future()

            def work() -> None:
                try:
                    outcome.set_result(node(state))
                except Exception as error:  # noqa: BLE001
                    outcome.set_exception(error)

            Thread(target=copy_context().run, args=[work], daemon=True).start()
            if not wait([outcome], seconds).done:
                raise Failure("timeout", f"It took longer than its timeout of {seconds:g} s.")
            return outcome.result()

        return attempt

    return decorate
