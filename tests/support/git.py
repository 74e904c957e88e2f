"""`graphwright push` and `pull`, called in the test's process against a workspace of their own."""

import secrets

from click.testing import CliRunner

from graphwright.cli import main
from tests.support.documents import workflow


def command(name, *arguments, **environment):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(main.commands[name], arguments, env=environment, catch_exceptions=False)


def greeter(word="Hello", name="Greet"):
    nodes = {"say": {"code": {"code": f"def run(state):\n    return {{'text': '{word}'}}\n"}}}
    return workflow("START -> say", name=name, state={"text": "string"}, nodes=nodes, input=[], output=["text"])


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Space:
    """To a folder, another workspace is as good as another server: it has none of the ids."""

    def __init__(self, server):
        self.server, self.name = server, f"Équipe {secrets.token_hex(4)}"
        self.id = server.ok("POST", "/api/workspaces", {"name": self.name})["id"]
        self.headers = {"Authorization": f"Bearer {server.token}", "X-Graphwright-Workspace": self.id}

    def remove(self):
        for saved in self.workflows():
            self.server.ok("DELETE", f"/api/workflows/{saved['id']}")
        self.server.call("DELETE", f"/api/workspaces/{self.id}")

    def ok(self, method, path, body=None):
        status, answer = self.server.call(method, path, body, headers=self.headers)
        assert status < 300, answer
        return answer

    def create(self, document):
        return self.ok("POST", "/api/workflows", {"document": document})

    def save(self, saved, document):
        path = f"/api/workflows/{saved['id']}"
        return self.ok("PUT", path, {"document": document, "revision": self.ok("GET", path)["revision"]})

    def workflows(self):
        return sorted(self.ok("GET", "/api/workflows")["items"], key=lambda saved: saved["document"]["name"])

    def push(self, *arguments, **options):
        return self._command("push", *arguments, **options)

    def pull(self, *arguments, **options):
        return self._command("pull", *arguments, **options)

    def _command(self, name, *arguments, exits=0, token=None):
        where = ["--url", self.server.url, "--workspace", self.name]
        done = command(name, *arguments, *where, GRAPHWRIGHT_TOKEN=token or self.server.token)
        assert done.exit_code == exits, done.output
        return done.output
