"""Finds what a call leaves behind, which the next call in this process would inherit.

Only a new process undoes it safely. A cancelled task may have been the one that a kept client needs, and a
thread can't be stopped at all.
"""

import asyncio
import os
import sys
import threading
import time
import traceback
from concurrent.futures.thread import _threads_queues
from contextlib import suppress
from types import FrameType
from typing import Any
from weakref import WeakSet

from graphwright_nodes.project.callables import definition_place
from graphwright_nodes.project.loading import is_importing
from graphwright_nodes.project.loop import shared_loop
from graphwright_nodes.project.names import is_in_project

# For work that is about to end, such as the closing of a stream.
_GRACE_SECONDS = 0.2
# For the `finally` blocks of cancelled tasks.
_CLEAN_UP_SECONDS = 1
_LOOK_SECONDS = 0.002


class Leftovers:
    """There is one for the process, since its hooks stay."""

    def __init__(self) -> None:
        self._threads_of_modules: WeakSet[threading.Thread] = WeakSet()
        self._threads_of_calls: WeakSet[threading.Thread] = WeakSet()
        self._variables_before: dict[str, str | None] = {}
        sys.addaudithook(self._note_variable)
        usual_start = threading.Thread.start

        def start(thread: threading.Thread) -> None:
            """Not every Python has an audit event for this."""
            if is_importing(caller := sys._getframe(1)):
                self._threads_of_modules.add(thread)
            elif _is_asked_by_project(caller):
                self._threads_of_calls.add(thread)
            usual_start(thread)

        threading.Thread.start = start  # type: ignore[method-assign, assignment]

    def _note_variable(self, event: str, details: tuple[Any, ...]) -> None:
        if event not in ("os.putenv", "os.unsetenv"):
            return
        if not is_importing(caller := sys._getframe(1)) and _is_asked_by_project(caller):
            name = os.fsdecode(details[0])
            self._variables_before.setdefault(name, os.environ.get(name))

    def settle(self, *, has_failed: bool) -> bool:
        """Ends a call, and says whether the process is fit for another."""
        loop = shared_loop()
        if loop.is_closed():
            return False
        deadline = time.monotonic() + _GRACE_SECONDS
        while (threads := self._busy_threads()) or _waiting_on(loop):
            if time.monotonic() > deadline or (has_failed and _waiting_on(loop)):
                _stop([*_waiting_on(loop), *threads], loop)
                return False
            _run_briefly(loop, asyncio.sleep(_LOOK_SECONDS))
        return all(os.environ.get(name) == value for name, value in self._variables_before.items())

    def _busy_threads(self) -> list[str]:
        """A library's own threads, such as one that sends traces, and a module's, belong to no call."""
        frames = sys._current_frames()

        def is_busy(thread: threading.Thread) -> bool:
            stack = [each.f_code for each, _ in traceback.walk_stack(frames[thread.ident or 0])]
            runs_project = any(is_in_project(code.co_filename) for code in stack)
            if (queue := _threads_queues.get(thread)) is None:
                is_ours = runs_project or thread in self._threads_of_calls
                return is_ours and thread not in self._threads_of_modules
            # A pool's worker stays when its work is done.
            is_idle = stack[0].co_name == "_worker"
            return runs_project or (not queue.empty() if is_idle else thread in self._threads_of_calls)

        others = (
            t for t in threading.enumerate() if t.ident in frames and t is not threading.current_thread()
        )
        return [f"the thread {thread.name}" for thread in others if is_busy(thread)]


def _is_asked_by_project(frame: FrameType) -> bool:
    """Whether the nearest caller outside the standard library is the project's code."""
    for each, _ in traceback.walk_stack(frame):
        if is_in_project(each.f_code.co_filename):
            return True
        if str(each.f_globals.get("__name__")).partition(".")[0] not in sys.stdlib_module_names:
            break
    return False


def _waiting_on(loop: Any) -> list[str]:
    """Each task, and each of the project's callbacks. A library's timer only looks after its connections."""
    tasks = [getattr(task.get_coro(), "__qualname__", task.get_name()) for task in asyncio.all_tasks(loop)]
    handles = [*getattr(loop, "_ready", ()), *getattr(loop, "_scheduled", ())]
    places = [definition_place(handle._callback) for handle in handles if not handle.cancelled()]
    own = [place for place in places if place and is_in_project(place[0])]
    return [f"the task {name}" for name in tasks] + ["a callback"] * len(own)


def _stop(work: list[str], loop: asyncio.AbstractEventLoop) -> None:
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        _run_briefly(loop, asyncio.wait(tasks, timeout=_CLEAN_UP_SECONDS))
    with suppress(Exception):  # The project may have closed or replaced it.
        print(f"[Stopped, since the call has ended: {', '.join(sorted(set(work))):.500}]", file=sys.stderr)


def _run_briefly(loop: asyncio.AbstractEventLoop, waiting: Any) -> None:
    with suppress(BaseException):  # What is left over can't change the call's outcome.
        loop.run_until_complete(waiting)
