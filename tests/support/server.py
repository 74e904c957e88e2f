"""A real `graphwright serve` in a scratch folder, and a client for it."""

import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import httpx2

COMMAND = Path(sys.executable).with_name("graphwright")


def clean_environment(**extra):
    """This process's environment without the developer's own keys and settings."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AWS_", "OPENAI_", "GRAPHWRIGHT_")) or name == "GRAPHWRIGHT_EDITOR_DIR"
    }
    return {**kept, **extra}


def eventually(look, seconds=60):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Server:
    def __init__(self, folder, *, command=COMMAND, environment=None):
        self.folder, self.command = Path(folder), command
        self.data = self.folder / "data"
        self.token = secrets.token_hex(16)
        self.environment = clean_environment(GRAPHWRIGHT_TOKEN=self.token, **(environment or {}))
        self.port = 0
        self.client = httpx2.Client(timeout=1000, trust_env=False)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.client.close()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def stored_ids(self):
        """The files in its data folder."""
        return sorted(path.name for path in (self.data / "files").rglob("*") if path.is_file())

    def start(self):
        """Starts on a free port, and after a kill on the same one again."""
        flags = ["--port", str(self.port), "--data-dir", self.data, "--no-browser"]
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                [self.command, "serve", *flags],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

        def printed_link():
            assert self.process.poll() is None, self.log
            return re.search(r"(http://\S+:(\d+))/#signin=\S+(?=\n)", self.log)

        found = eventually(printed_link, 120)
        self.link, self.url, self.port = found[0], found[1], int(found[2])

    def command_line(self, *arguments):
        """Runs another `graphwright` command on this server's data."""
        command = [self.command, *arguments, "--data-dir", self.data]
        return subprocess.run(command, capture_output=True, text=True, env=self.environment, timeout=120)

    def refusal_to_start(self):
        done = self.command_line("serve", "--port=0", "--no-browser")
        assert done.returncode != 0
        assert "Traceback" not in done.stderr
        return done.stderr

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def request(self, method, path, body=None, *, headers=None):
        """`body` is sent as JSON unless it is bytes. `headers` take the place of the token."""
        sent = {"Authorization": f"Bearer {self.token}"} if headers is None else headers
        content = {"content": body} if isinstance(body, bytes) else {"json": body}
        self.client.cookies.clear()
        return self.client.request(method, self.url + path, headers=sent, **content)

    def call(self, method, path, body=None, *, headers=None):
        response = self.request(method, path, body, headers=headers)
        is_json = "json" in response.headers.get("Content-Type", "")
        return response.status_code, response.json() if is_json else response.text

    def ok(self, method, path, body=None):
        status, answer = self.call(method, path, body)
        assert status < 300, f"{method} {path}: {status} {answer}"
        return answer

    def refusal(self, method, path, body=None, *, headers=None):
        status, answer = self.call(method, path, body, headers=headers)
        assert status >= 400, f"{method} {path} was accepted: {answer}"
        assert answer["error"]["message"]
        return status, answer["error"]["code"]

    def upload(self, name, data, *, headers=None):
        status, file = self.call("POST", f"/api/files?name={quote(name)}", data, headers=headers)
        assert status == 201, file
        return file

    def download(self, file, *, headers=None):
        response = self.request("GET", f"/api/files/{file['id']}", headers=headers)
        assert response.status_code == 200, response.text
        return response.content

    def create(self, document):
        """The saved workflow: {id, revision, document}."""
        return self.ok("POST", "/api/workflows", {"document": document})

    def run(self, workflow, input=None, *, wait=60, **options):
        """Runs a saved workflow, or a document, until it stops working."""
        saved = workflow if "revision" in workflow else self.create(workflow)
        return self.ok(
            "POST", f"/api/workflows/{saved['id']}/runs?wait={wait}", {"input": input or {}, **options}
        )

    def act(self, run, action, **body):
        return self.ok("POST", f"/api/runs/{run['id']}/{action}?wait=60", body)

    def settled(self, run):
        return self.ok("GET", f"/api/runs/{run['id']}?wait=60")

    def ended(self, run):
        return eventually(lambda: (now := self.settled(run))["finished_at"] and now)

    def answer(self, approval, choice="approved", **body):
        return self.ok("POST", f"/api/approvals/{approval['id']}?wait=60", {"choice": choice, **body})

    def events(self, run, type=None, node=None):
        found, after = [], 0
        while after is not None:
            page = self.ok("GET", f"/api/runs/{run['id']}/events?after={after}")
            found, after = found + page["items"], page["next"]
        return [e for e in found if type in (None, e["type"]) and node in (None, e.get("node"))]
