"""A Socket.IO client that watches runs."""

from collections import defaultdict

import socketio

from tests.support.server import eventually


class Watcher:
    def __init__(self, server, **options):
        self.server, self.options, self.events = server, options, defaultdict(list)
        self.client = None

    def __enter__(self):
        self.connect()
        return self

    def __exit__(self, *_):
        self.client.disconnect()

    def connect(self):
        """Also after the server has been restarted, to go on from the last event of each run."""
        if self.client:
            self.client.eio.disconnect(abort=True)
        client = self.client = socketio.Client(reconnection=False, request_timeout=60, **self.options)
        # The client would hand each message to a thread of its own, and so lose their order.
        trigger = client.eio._trigger_event
        client.eio._trigger_event = lambda *args, **_: trigger(*args, run_async=False)
        client.on("event", lambda event: client is self.client and self.events[event["run"]].append(event))
        client.connect(
            self.server.url, transports=["websocket"], wait_timeout=20, auth={"token": self.server.token}
        )
        self._asked = set()
        return all(self.watch(run) for run in list(self.events) if not self.saw(run, "run.succeeded"))

    def watch(self, run):
        """Whether the server took it on."""
        if run in self._asked:  # Asking twice would rightly bring again the events that are on their way.
            return self.client.connected
        self._asked.add(run)
        seen = self.events[run]
        answers = []
        self.client.emit(
            "watch", {"run": run, "after": seen[-1]["seq"] if seen else 0}, callback=answers.append
        )
        eventually(lambda: answers or not self.client.connected)
        return answers == [{}]

    def saw(self, run, type):
        return any(event["type"] == type for event in self.events[run])
