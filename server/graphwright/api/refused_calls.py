"""Notes each call of a key or a webhook that started no run, so that its owner can see that."""

import logging
import threading

from flask import Response, request

from graphwright.api.permissions import caller
from graphwright.storage.database import Database
from graphwright.triggers import credentials
from graphwright.triggers.credentials import Caller
from graphwright.triggers.rate_limits import Buckets

_STARTING_ROUTES = ("runs.start_run", "triggers.call_webhook", "chat.complete_chat")
_WRITES_A_MINUTE = 60

log = logging.getLogger(__name__)


class RefusedCalls:
    """A flood of refused calls must not become a flood of commits, so its calls are stored in batches."""

    def __init__(self, database: Database) -> None:
        self._database, self._writes, self._lock = database, Buckets(), threading.Lock()
        # By caller: how many refusals aren't stored yet, and the last one's status and message.
        self._unstored: dict[Caller, tuple[int, int, str]] = {}

    def note(self, response: Response) -> Response:
        if 400 <= response.status_code < 500 and request.endpoint in _STARTING_ROUTES and (key := caller()):
            error = response.get_json()["error"]
            if error["code"] != "cancelled":  # That chat request did start its run.
                self.add(key, response.status_code, error["message"])
        return response

    def add(self, key: Caller, status: int, message: str) -> None:
        with self._lock:
            earlier = self._unstored[key][0] if key in self._unstored else 0
            self._unstored[key] = earlier + 1, status, message
        if earlier:
            return
        if self._writes.take(key.id, _WRITES_A_MINUTE):
            threading.Timer(1, self._store, [key]).start()
        else:
            self._store(key)

    def _store(self, key: Caller) -> None:
        with self._lock:
            unstored = self._unstored.pop(key)
        try:
            credentials.note_refusals(self._database, key, *unstored)
        except Exception:
            log.exception("Noting a refused call failed")
