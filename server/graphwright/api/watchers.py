"""Sends events to sockets. Each client has a cursor in the log, so it gets each event once."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from sqlmodel import Session, select

from graphwright.accounts import tokens
from graphwright.accounts.person import SIGN_OUTS, Person
from graphwright.api.socket_link import Link, event_packet
from graphwright.approvals import inbox
from graphwright.runs import events, listing
from graphwright.runs.tables import RunRow
from graphwright.storage.changes import EVERYTHING
from graphwright.storage.database import Database
from graphwright.workflows.store import revisions, saves_topic

# An expiring session causes no commit, so we also poll.
_RECHECK_SECONDS = 60

log = logging.getLogger(__name__)


@dataclass
class _Inbox:
    person: Person
    # The state that the client was last told of.
    sent: object = None


class Watchers:
    """One thread sends to everyone, which keeps each watcher's events in order.

    It never waits for a client. A client that is slow to read is passed over, and catches up from the log.
    """

    def __init__(self, database: Database, sign_out: Callable[[Link], None]) -> None:
        self._database, self._sign_out = database, sign_out
        # Each client, and the topics in which it was passed over.
        self._missed: dict[Link, set[str]] = {}
        # Run -> client -> [last seq sent]. A new `watch` replaces the list, so it can't be overwritten.
        self._cursors: dict[str, dict[Link, list[int]]] = {}
        self._inboxes: dict[Link, _Inbox] = {}
        # Client -> the workflow whose saves it follows.
        self._workflows: dict[Link, str] = {}
        self._stale: set[str] = set()
        self._changed = threading.Condition()
        database.listeners.append(self.refresh)
        threading.Thread(target=self._serve, name="watchers", daemon=True).start()

    def refresh(self, topics: set[str]) -> None:
        with self._changed:
            watched = {
                events.APPROVALS,
                SIGN_OUTS,
                *self._cursors,
                *map(saves_topic, self._workflows.values()),
            }
            self._stale |= watched if EVERYTHING in topics else watched & topics
            if self._stale:
                self._changed.notify()

    def join(self, client: Link) -> None:
        with self._changed:
            self._missed[client] = set()
        self.refresh({SIGN_OUTS})  # They may have signed out while they were connecting.

    def leave(self, client: Link) -> None:
        with self._changed:
            self._missed.pop(client, None)
            self._inboxes.pop(client, None)
            self._workflows.pop(client, None)
            self.unwatch(client)

    def watch(self, client: Link, run: str, after: int) -> None:
        with self._changed:
            if client in self._missed:
                self._cursors.setdefault(run, {})[client] = [after]
        self.refresh({run})

    def unwatch(self, client: Link, run: str | None = None) -> None:
        with self._changed:
            for watched in list(self._cursors) if run is None else {run} & self._cursors.keys():
                self._cursors[watched].pop(client, None)
                if not self._cursors[watched]:
                    del self._cursors[watched]

    def watch_inbox(self, client: Link, person: Person) -> None:
        with self._changed:
            if client in self._missed:
                self._inboxes[client] = _Inbox(person)
        self.refresh({events.APPROVALS})

    def watch_workflow(self, client: Link, workflow: str) -> None:
        """A client follows one workflow at a time, as an editor shows one."""
        with self._changed:
            if client in self._missed:
                self._workflows[client] = workflow
        self.refresh({saves_topic(workflow)})

    def unwatch_workflow(self, client: Link, workflow: str) -> None:
        with self._changed:
            if self._workflows.get(client) == workflow:
                del self._workflows[client]

    def catch_up(self, client: Link) -> None:
        with self._changed:
            if (missed := self._missed.get(client)) and not client.is_full:
                self.refresh(missed)
                missed.clear()

    def _has_room(self, client: Link, topic: str) -> bool:
        with self._changed:
            if is_full := client.is_full:
                self._missed.get(client, set()).add(topic)
            return not is_full

    def _serve(self) -> None:
        recheck_at = 0.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stale, _RECHECK_SECONDS)
                if time.monotonic() >= recheck_at:
                    self._stale.add(SIGN_OUTS)
                    recheck_at = time.monotonic() + _RECHECK_SECONDS
                topics, self._stale = self._stale, set()
                runs = {run: dict(self._cursors[run]) for run in topics & self._cursors.keys()}
                saved = {client: id for client, id in self._workflows.items() if saves_topic(id) in topics}
            try:
                if SIGN_OUTS in topics:
                    self._disconnect_signed_out()
                if events.APPROVALS in topics:
                    self._send_counts()
                if runs:
                    self._send_events(runs)
                if saved:
                    self._send_revisions(saved)
            except Exception:
                log.exception("Sending to watchers failed, and will be tried again")
                threading.Timer(1, self.refresh, [topics]).start()

    def _disconnect_signed_out(self) -> None:
        clients = set(self._missed)
        for client in clients - self._database.fetch(_signed_in, clients).keys():
            self._sign_out(client)

    def _send_counts(self) -> None:
        inboxes = dict(self._inboxes)
        with self._database.read() as session:
            clients = _signed_in(
                session, [each for each in inboxes if self._has_room(each, events.APPROVALS)]
            )
            people = {inboxes[client].person for client in clients}
            states = {person: _inbox_state(session, person) for person in people}
        for client in clients:
            if (watched := inboxes[client]).sent != (state := states[watched.person]):
                watched.sent = state
                client.send([event_packet("inbox", state[0])])

    def _send_revisions(self, workflows: dict[Link, str]) -> None:
        with self._database.read() as session:
            people, current = _signed_in(session, workflows), revisions(session, set(workflows.values()))
        for client in people:
            if (id := workflows[client]) in current and self._has_room(client, saves_topic(id)):
                client.send([event_packet("workflow", {"id": id, "revision": current[id]})])

    def _send_events(self, runs: dict[str, dict[Link, list[int]]]) -> None:
        with self._database.read() as session:
            people = _signed_in(session, {client for cursors in runs.values() for client in cursors})
            for run, cursors in runs.items():
                by_cursor: dict[int, list[Link]] = {}
                for client in cursors.keys() & people.keys():
                    if self._has_room(client, run):
                        by_cursor.setdefault(cursors[client][0], []).append(client)
                for after, clients in by_cursor.items():
                    page, has_more = listing.events_to_stream(session, run, after)
                    packets = [event_packet("event", event) for event in page]
                    for client in clients if page else ():
                        client.send(packets)
                        cursors[client][0] = page[-1].seq
                    if has_more:
                        self.refresh({run})
                    elif not page and not session.exec(select(RunRow.id).filter_by(id=run)).first():
                        for client in clients:
                            client.send([event_packet("erased", {"run": run})])
                            self.unwatch(client, run)


def _signed_in(session: Session, clients: Iterable[Link]) -> dict[Link, Person]:
    """Call it in the session that reads the events, so that none is sent after a sign-out."""
    people = {client: client.person for client in clients if client.person}
    roles = {client: client.roles | {person} for client, person in people.items()}
    signed_out = tokens.signed_out_among(session, chain(*roles.values()))
    return {client: person for client, person in people.items() if not roles[client] & signed_out}


def _inbox_state(session: Session, person: Person) -> tuple[dict[str, object], object]:
    """The message, and a value that changes whenever it must be sent again."""
    counts = inbox.answerable_by_workspace(session, person)
    message = {"pending": counts.pop(person.workspace, 0), **({"elsewhere": counts} if counts else {})}
    # Only builders are told of every change. To others, a message would reveal approvals that aren't theirs.
    return message, object() if person.builds else inbox.pending_fingerprint(session, person)
