"""`graphwright push` and `pull`, called in the test's process against a workspace of their own."""

from click.testing import CliRunner

from graphwright.cli import main
from tests.support.documents import workflow
from tests.support.workspaces import Workspace


def command(name, *arguments, **environment):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(main.commands[name], arguments, env=environment, catch_exceptions=False)


def greeter(word="Hello", name="Greet"):
    nodes = {
        "say": {"code": {"source": f"def run(state):\n    return {{'text': '{word}'}}\n", "writes": ["text"]}}
    }
    return workflow(
        "START -> say", name=name, state={"text": "string"}, nodes=nodes, input=[], output=["text"]
    )


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Space(Workspace):
    """To a folder, another workspace is as good as another server: it has none of the ids."""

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
