"""Servers and workers on one PostgreSQL database, each with a data folder of its own."""

import base64
import os
import signal
import subprocess
from contextlib import ExitStack

from tests.support.server import COMMAND, Server, clean_environment, eventually


class Worker:
    def __init__(self, folder, environment):
        self.folder, self.environment = folder, clean_environment(**environment)
        folder.mkdir(parents=True)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def launch(self):
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                [COMMAND, "worker", "--data-dir", self.folder / "data"],
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self):
        def is_running():
            assert self.process.poll() is None, self.log
            return "is running" in self.log

        self.launch()
        eventually(is_running, 120)

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Cluster(ExitStack):
    def __init__(self, folder, url):
        super().__init__()
        self.folder, self.members, self.token = folder, [], os.urandom(16).hex()
        self.environment = {
            "GRAPHWRIGHT_DATABASE_URL": url,
            "GRAPHWRIGHT_SECRET_KEY": base64.b64encode(os.urandom(32)).decode(),
        }

    def server(self, *, works=False, **environment):
        settings = {**self.environment, "GRAPHWRIGHT_NO_WORKER": str(not works), **environment}
        server = Server(self.folder / f"server-{len(self.members)}", environment=settings)
        server.token = server.environment["GRAPHWRIGHT_TOKEN"] = self.token
        self.members.append(server)
        return self.enter_context(server)

    def worker(self, **environment):
        worker = Worker(self.folder / f"worker-{len(self.members)}", {**self.environment, **environment})
        self.members.append(worker)
        self.callback(worker.kill)
        worker.start()
        return worker
