"""The thread that recovers runs, fires deadlines, reminders and schedules, and prunes, every five seconds."""

import logging
import threading
import time
from dataclasses import dataclass
from itertools import count

from graphwright.approvals import reminders
from graphwright.runs.executor import Executor
from graphwright.storage.database import Database
from graphwright.triggers.schedules import Schedules
from graphwright.worker.cancelling import Canceller
from graphwright.worker.dispatch import Dispatcher
from graphwright.worker.recovery import Recovery
from graphwright.worker.retention import prune_tokens_and_cache
from graphwright.worker.workers import Workers

_INTERVAL_SECONDS = 5
_TICKS_PER_PRUNE = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upkeep:
    database: Database
    workers: Workers
    executor: Executor
    dispatcher: Dispatcher
    recovery: Recovery
    canceller: Canceller
    schedules: Schedules

    def start(self) -> None:
        # With no other worker, the two checks for lost work need no time between them.
        if self.workers.alive() == [self.workers.id]:
            self.recovery.check()
        self._tick()
        threading.Thread(target=self._repeat, name="upkeep", daemon=True).start()

    def _repeat(self) -> None:
        for number in count(1):
            time.sleep(_INTERVAL_SECONDS)
            if self.executor.is_draining:
                return
            try:
                self._tick()
                if number % _TICKS_PER_PRUNE == 0 and self.workers.is_leader():
                    prune_tokens_and_cache(self.database)
                    self.dispatcher.prune()
            except Exception:
                self.recovery.reset_checks()  # After an outage, the other workers need time to reconnect.
                log.exception("Upkeep failed, and will try again")

    def _tick(self) -> None:
        self.canceller.stop_outdated_work()
        self.recovery.check()
        self.recovery.expire_overdue_pauses()
        self.schedules.start_due(at := self.database.clock())
        reminders.send_due(self.database, at)
