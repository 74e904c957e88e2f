import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml

from graphwright.errors import Conflict
from graphwright.syncing.pulling import pull_page
from graphwright.syncing.pushing import push_files
from graphwright.syncing.shapes import Push, PushedFile
from tests.support.documents import workflow
from tests.support.git import command, edit, greeter, snapshot
from tests.support.parts import open_parts


def write(path, document):
    path.write_text(
        json.dumps(document) if path.suffix == ".json" else yaml.safe_dump(document, sort_keys=False)
    )
    return path


def drafts(space):
    return [(saved["revision"], saved["document"]) for saved in space.workflows()]


def calling(child):
    inner = {"edges": ["START -> call"], "nodes": {"call": {"subgraph": {"workflow": child}}}}
    nodes = {"outer": {"subgraph": {"graph": inner}}}
    return workflow(
        "START -> outer", name="Parent", state={"text": "string"}, nodes=nodes, input=[], output=["text"]
    )


def test_a_file_that_was_never_pulled_needs_no_state(space, tmp_path):
    file = write(tmp_path / "a.json", greeter())
    assert space.push(file) == f"created   {file}\n"
    assert space.push(write(tmp_path / "b.yaml", greeter())).startswith("unchanged")
    assert drafts(space) == [(1, greeter())]
    space.push(write(file, greeter("Hi")))
    assert "goes back" in space.push(write(file, greeter()))
    assert drafts(space) == [(3, greeter())]
    assert set(snapshot(tmp_path)) == {"a.json", "b.yaml"}

    # A rename in the editor is an edit, and no reason for a second workflow.
    space.save(space.workflows()[0], greeter(name="Renamed"))
    assert "-name: Renamed\n+name: Greet" in space.push(file, exits=3)
    assert "overwritten" in space.push(file, "--force")
    assert drafts(space) == [(5, greeter())]


def test_fresh_checkouts_deploy_until_someone_edits(space, other_space, tmp_path):
    saved, repository = space.create(greeter()), tmp_path / "repository"
    space.pull(repository)

    def deploy(old, new, exits=0):
        edit(repository / "greet.yaml", old, new)
        checkout = shutil.copytree(repository, tmp_path / new)
        other_space.push(checkout)
        return space.push(checkout, exits=exits)

    deploy("Hello", "Hi")
    deploy("name: Greet", "name: Wave")
    assert drafts(space) == [(3, greeter("Hi", "Wave"))]
    assert drafts(other_space) == [(2, greeter("Hi", "Wave"))]

    space.save(saved, greeter("Theirs", "Wave"))
    assert "edited on the server" in deploy("Hi", "Ours", exits=3)
    space.pull(repository, "--force")
    deploy("Theirs", "Both")
    assert drafts(space) == [(5, greeter("Both", "Wave"))]


def test_a_push_from_another_folder_or_person_is_a_newer_edit(space, tmp_path):
    space.create(greeter())
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    for folder in (ours, theirs):
        space.pull(folder)
        edit(folder / "greet.yaml", "Hello", folder.name)
    space.push(ours)
    assert "pushed by someone else" in space.push(theirs, exits=3)
    edit(ours / "greet.yaml", "ours", "again")
    colleague = space.hire("builder").token_headers()["Authorization"].split()[1]
    space.push(ours, token=colleague, exits=3)

    # What was pushed is no local change once somebody has built on it, but stays one if it was overwritten.
    space.push(ours)
    space.push(theirs, "--force")
    space.pull(ours, exits=3)
    space.pull(ours, "--force")
    edit(ours / "greet.yaml", "theirs", "both")
    space.push(ours)
    space.pull(theirs)
    assert "both" in (theirs / "greet.yaml").read_text()

    log = space.server.ok("GET", f"/api/audit?workspace={space.id}")["items"]
    pushes = [(each["by"], each["details"]["forced"]) for each in log if each["action"] == "workflow.pushed"]
    assert pushes == [("owner", False), ("owner", True), ("owner", False), ("owner", False)]


def test_a_file_that_left_its_folder_is_behind_that_folders_push(space, tmp_path):
    space.create(greeter())
    space.pull(pulled := tmp_path / "pulled")
    stray = shutil.copy(pulled / "greet.yaml", tmp_path)
    edit(pulled / "greet.yaml", "name: Greet", "name: Wave")
    assert "“Greet” is renamed to “Wave”" in space.push(pulled)
    space.push(stray, exits=3)


def test_an_edit_that_undoes_a_push_is_a_newer_edit(space, tmp_path):
    saved, file = space.create(greeter()), tmp_path / "greet.yaml"
    space.pull(tmp_path)
    edit(file, "Hello", "Bad")
    space.push(tmp_path)
    space.save(saved, greeter())
    assert "edited on the server" in space.push(tmp_path, exits=3)
    edit(file, "Bad", "Worse")
    space.pull(tmp_path, exits=3)
    space.pull(tmp_path, "--force")
    edit(file, "Hello", "Good")
    assert space.pull(tmp_path).startswith("kept")
    space.push(tmp_path)


def git(folder, *arguments):
    person = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *person, *arguments], cwd=folder, check=True, capture_output=True)


def test_git_tells_a_later_checkout_from_a_stale_one_with_the_same_token(space, tmp_path):
    space.create(greeter())
    ana, bo = tmp_path / "ana", tmp_path / "bo"
    space.pull(ana / "flows")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add"], ["clone", ".", bo]):
        git(ana, *arguments)
    file = ana / "flows/greet.yaml"
    for old, new in [("Hello", "One"), ("One", "Two")]:
        edit(file, old, new)
        space.push(ana)
    space.push(bo, exits=3)
    edit(bo / "flows/greet.yaml", "Hello", "Stale")
    space.pull(bo / "flows", exits=3)
    space.push(bo, exits=3)

    # Going back to what was pulled is a local change too.
    git(ana, "commit", "-am", "Change")
    git(ana, "revert", "--no-edit", "HEAD")
    git(ana, "clone", ".", ci := tmp_path / "ci")
    assert space.pull(ana / "flows").startswith("kept")
    assert "goes back" in space.push(ci)

    git(ana, "checkout", ".")
    edit(file, "Hello", "Three")
    git(ana, "commit", "-am", "Change")
    git(ana, "clone", "--depth=1", ana.as_uri(), shallow := tmp_path / "shallow")
    space.push(shallow)
    space.push(ci, exits=3)
    assert drafts(space) == [(5, greeter("Three"))]


def test_without_the_lock_only_a_first_revision_is_known(space, tmp_path):
    space.create(greeter())
    space.save(space.create(greeter(name="Wave")), greeter("Newer", "Wave"))
    space.pull(tmp_path)
    (tmp_path / ".graphwright.lock").unlink()
    edit(tmp_path / "greet.yaml", "name: Greet", "name: Copy")
    space.push(tmp_path / "greet.yaml", exits=3)
    edit(tmp_path / "greet.yaml", "name: Copy", "name: Greet")
    edit(tmp_path / "greet.yaml", "Hello", "Hi")
    space.push(tmp_path / "greet.yaml")
    edit(tmp_path / "wave.yaml", "Newer", "Hi")
    assert "already on the server" in space.push(tmp_path, exits=3)


def test_links_hold_on_another_server_and_offline(space, other_space, tmp_path):
    child = space.create(greeter())
    space.create(calling(child["id"]))
    space.pull(pulled := tmp_path / "pulled")
    (bare := tmp_path / "bare").mkdir()
    for file in pulled.glob("*.yaml"):
        shutil.copy(file, bare)
    assert command("check", bare / "parent.yaml").output == "No problems found.\n"

    assert "bad-config" in other_space.push(bare / "parent.yaml", exits=1)
    other_space.push(bare)
    there, parent = other_space.workflows()
    assert parent["document"] == calling(there["id"]) != calling(child["id"])
    assert other_space.push(pulled).count("unchanged") == 2
    other_space.pull(again := tmp_path / "again")
    assert (again / "parent.yaml").read_text() == (pulled / "parent.yaml").read_text()

    other_space.ok("DELETE", f"/api/workflows/{there['id']}")
    other_space.push(pulled)
    there, parent = other_space.workflows()
    assert parent["document"] == calling(there["id"])


def test_an_export_goes_back_to_its_workflow_with_its_link(space, tmp_path):
    parent = space.create(calling(space.create(greeter())["id"]))
    (file := tmp_path / "parent.yaml").write_text(
        space.ok("GET", f"/api/workflows/{parent['id']}/export?as=yaml")
    )
    assert space.push(file).startswith("unchanged")


def test_publishing_makes_a_version_only_of_a_change(space, tmp_path):
    inner = {key: value for key, value in greeter().items() if key != "input"}
    child = write(tmp_path / "child.yaml", inner)
    assert "`input`" in space.push(tmp_path, "--publish", exits=1)
    child.write_text("# graphwright-id: child\n" + child.read_text())
    write(tmp_path / "parent.json", calling("child"))
    space.push(tmp_path, "--publish", "--dry-run")
    assert space.workflows() == []

    def live_after(*flags):
        space.push(tmp_path, "--publish", *flags)
        return [saved["live"] for saved in space.workflows()]

    assert live_after() == live_after() == [None, 1]
    edit(child, "Hello", "Hi")
    assert live_after("--dry-run") == [None, 1]
    assert live_after() == [None, 2]
    space.ok("PUT", f"/api/workflows/{space.workflows()[1]['id']}/live", {"version": 1})
    assert live_after() == [None, 1]
    assert live_after("--force") == [None, 3]


def test_a_dry_run_shows_the_line(space, tmp_path):
    space.create(greeter())
    space.pull(tmp_path)
    edit(tmp_path / "greet.yaml", "Hello", "Hi")
    changed = [
        line for line in space.push(tmp_path, "--dry-run").split("\n") if line.startswith(("- ", "+ "))
    ]
    assert [line.split()[0::3] for line in changed] == [["-", "'Hello'}"], ["+", "'Hi'}"]]
    assert drafts(space) == [(1, greeter())]


def test_one_bad_file_stops_all(space, tmp_path):
    write(tmp_path / "a.yaml", greeter())
    (tmp_path / "chart.yaml").write_text("kind: {{ .Values.kind }}\n---\nref: !Ref other\n")
    (bad := tmp_path / "b.yaml").write_text("format: 1\nname: {{ x }}\n")
    assert f"{bad}: This YAML can't be used" in space.push(tmp_path, exits=1)
    write(bad, greeter("Twin"))
    assert "same workflow as" in space.push(tmp_path, exits=1)
    write(bad, workflow("START -> ghost", name="Broken"))
    assert "unknown-node" in space.push(tmp_path, exits=1)
    assert space.workflows() == []
    space.push(tmp_path, "--allow-errors")
    assert space.push(tmp_path).count("unchanged") == 2


def test_a_file_never_replaces_a_workflow_by_mistake(space, tmp_path):
    space.create(greeter("One"))
    file = write(tmp_path / "new.json", greeter())
    space.push(file, exits=3)
    space.create(greeter("Two"))
    assert "2 workflows are called" in space.push(file, "--force", exits=1)
    space.pull(pulled := tmp_path / "pulled")
    copy = shutil.copy(pulled / "greet.yaml", pulled / "copy.yaml")
    assert "same id" in space.push(copy, exits=1)


def test_the_token_is_not_printed_or_sent_on(team, tmp_path):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", f"/elsewhere/{self.headers['Authorization']}")
            self.end_headers()

    def refusal(url, token):
        done = command("pull", tmp_path, "--url", url, "--token", token)
        assert "s3cret" not in done.output
        return done.exit_code

    with HTTPServer(("127.0.0.1", 0), Redirecting) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        code = refusal(f"http://127.0.0.1:{proxy.server_port}", "s3cret")
        proxy.shutdown()
    assert (code, len(asked)) == (4, 1)
    assert refusal(team.url, "s3cret") == 4
    assert refusal(team.url, "s3cret\nmore") == 2
    assert refusal(team.url.replace("//", "//me:s3cret@"), "other") == 2
    assert snapshot(tmp_path) == {}


def test_two_first_pushes_at_once_make_one_workflow(database_url, tmp_path):
    database = open_parts(tmp_path, url=database_url, dispatch=False).database
    push = Push(files=[PushedFile(file="a.yaml", document=greeter(name="A\0"))])

    def change(_):
        with suppress(Conflict):
            return push_files(database, "default", push, "owner")[0].change

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(change, range(4))).count("created") == 1
    [pulled], _ = database.fetch(pull_page, "default", "", "owner")
    assert pulled.document == push.files[0].document
