"""The part of a process that runs workflows, from its start to its drain."""

import logging
import time

from graphwright.runs import status
from graphwright.runs.dispatch import DurableDispatcher
from graphwright.runs.engine import Engine
from graphwright.runs.knowledge.ingestion import Ingestion
from graphwright.runs.stopping import obey_other_processes
from graphwright.runs.upkeep import Upkeep
from graphwright.runs.views import require_run
from graphwright.storage.tables import ACTIVE

log = logging.getLogger(__name__)


def start_working(engine: Engine) -> DurableDispatcher:
    obey_other_processes(engine)
    engine.enlist()
    dispatcher = DurableDispatcher(engine)
    Upkeep(engine, dispatcher).start()
    Ingestion(engine).start()
    return dispatcher


def drain(engine: Engine, dispatcher: DurableDispatcher, seconds: float) -> None:
    """Each run is queued again once its step has ended, or as it is after `seconds`."""
    dispatcher.stop_taking_jobs()
    engine.draining = True
    if engine.working:
        log.warning("Draining: waiting up to %g s for the steps of %d runs", seconds, len(engine.working))
    deadline = time.monotonic() + seconds
    while engine.working and time.monotonic() < deadline:
        time.sleep(0.05)
    with engine.database.write() as transaction:
        for run_id, tasks in list(engine.working.items()):
            run = require_run(transaction, run_id)
            if run.status in ACTIVE and run.turn in list(tasks.values()):
                status.enqueue(engine, transaction, run, "run.resumed", recovered=True)
