"""Stopping the work on a run that has lost its lease, in whichever process has it."""

import asyncio
from functools import partial

from sqlmodel import col, select

from graphwright.runs.engine import Engine
from graphwright.storage.tables import ACTIVE, RunRow

# A worker that is frozen never answers. It can store nothing more, all the same.
_ANSWER_SECONDS = 5


def stop_work(engine: Engine, run: str, turn: int, lease: str | None) -> None:
    """Returns once the work on this turn, and on earlier ones, has stopped."""
    engine.call(_stop_here(engine, run, turn))
    worker = lease and lease.partition(":")[0]
    if worker and worker != engine.worker and worker in engine.workers():
        order = f"{worker}:{run}:{turn}"
        with engine.changes.listen(f"stopped:{order}") as stopped:
            engine.database.announce(f"stop:{order}")
            stopped.wait(_ANSWER_SECONDS)


def obey_other_processes(engine: Engine) -> None:
    engine.database.listeners.append(partial(_hear, engine))


def _hear(engine: Engine, topics: set[str]) -> None:
    for topic in topics:
        if topic.startswith(f"stop:{engine.worker}:"):
            asyncio.run_coroutine_threadsafe(_obey(engine, topic.removeprefix("stop:")), engine.loop)


async def _obey(engine: Engine, order: str) -> None:
    _, run, turn = order.split(":")
    await _stop_here(engine, run, int(turn))
    await asyncio.to_thread(engine.database.announce, f"stopped:{order}")


def stop_outdated_work(engine: Engine) -> None:
    """For what was cancelled or moved while this process couldn't hear."""
    if not (working := list(engine.working)):
        return
    with engine.database.read() as session:
        runs = session.exec(select(RunRow.id, RunRow.turn, RunRow.status).where(col(RunRow.id).in_(working)))
        for run, turn, status in runs:
            asyncio.run_coroutine_threadsafe(
                _stop_here(engine, run, turn - 1 if status in ACTIVE else turn), engine.loop
            )


async def _stop_here(engine: Engine, run: str, last_turn: int) -> None:
    if tasks := [task for task, turn in engine.working.get(run, {}).items() if turn <= last_turn]:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
