import json

import yaml

from tests.support.git import command, edit, greeter, snapshot


def save_test(space, saved, name):
    path = f"/api/workflows/{saved['id']}"
    run = space.ok("POST", f"{path}/runs?wait=60", {})
    space.ok("POST", f"{path}/tests", {"run": run["id"], "name": name})


def names_of_tests(space, saved):
    return sorted(test["name"] for test in space.ok("GET", f"/api/workflows/{saved['id']}/tests")["items"])


def test_any_name_gets_a_file_and_pulling_again_changes_no_byte(space, other_space, tmp_path):
    names = [
        "Greet",
        "greet",
        "Greet",
        "../../up",
        "CON",
        "???",
        "发票 审批",
        "हिन्दी",
        "😀" * 9,
        "x" * 300,
        "notes",
    ]
    saved = [space.create(greeter(str(index), name)) for index, name in enumerate(names)]
    (tmp_path / "Notes.yaml").write_text("mine: !too\n")
    space.pull(tmp_path)
    stems = [
        "greet",
        "greet-2",
        "greet-3",
        "up",
        "con-workflow",
        "workflow",
        "发票-审批",
        "हिन्दी",
        "workflow-2",
    ]
    for stem, each in zip([*stems, "x" * 50, "notes-2"], saved, strict=True):
        assert yaml.safe_load((tmp_path / f"{stem}.yaml").read_bytes()) == each["document"]
    before = snapshot(tmp_path)
    assert space.pull(tmp_path).count("unchanged") == len(names)
    assert (snapshot(tmp_path), before["Notes.yaml"]) == (before, b"mine: !too\n")
    assert other_space.push(tmp_path).count("created") == other_space.push(tmp_path).count("unchanged") == 11


def test_a_local_change_is_never_overwritten_in_silence(space, tmp_path):
    saved, file = space.create(greeter()), tmp_path / "greet.yaml"
    space.pull(tmp_path)
    edit(file, "Hello", "Mine")
    before = snapshot(tmp_path)
    assert space.pull(tmp_path).startswith("kept")
    space.save(saved, greeter("Theirs"))
    space.create(greeter(name="New"))
    assert space.pull(tmp_path, exits=3).startswith("conflict")
    space.pull(tmp_path, "--force", "--dry-run")
    assert snapshot(tmp_path) == before
    space.pull(tmp_path, "--force")
    assert "Theirs" in file.read_text()

    edit(file, "nodes:", "nodes:  # Ask Ana first")
    space.pull(tmp_path)
    space.save(saved, greeter("Later"))
    assert "comments" in space.pull(tmp_path, exits=3)
    space.ok("DELETE", f"/api/workflows/{saved['id']}")
    assert "comments" in space.pull(tmp_path, "--prune", exits=3)


def test_renames_on_either_side_and_deletion(space, tmp_path):
    saved = space.create(greeter())
    space.pull(tmp_path)
    (tmp_path / "sales").mkdir()
    file = (tmp_path / "greet.yaml").rename(tmp_path / "sales/hello.yaml")
    space.save(saved, greeter(name="Wave"))
    assert space.pull(tmp_path) == f"updated   {file}\n"

    # A tool has rewritten it without its comment.
    file.write_text(yaml.safe_dump(greeter("Hi", "Nod")))
    space.push(file)
    assert [each["document"] for each in space.workflows()] == [greeter("Hi", "Nod")]

    space.ok("DELETE", f"/api/workflows/{saved['id']}")
    assert space.pull(tmp_path).startswith("gone")
    space.pull(tmp_path, "--prune", exits=3)
    space.pull(tmp_path, "--prune", "--force")
    assert set(snapshot(tmp_path)) == {".graphwright.lock"}


def test_another_workspace_replaces_and_prunes_only_what_it_had(space, other_space, tmp_path):
    saved = space.create(greeter())
    space.pull(tmp_path)
    other_space.push(tmp_path)
    space.save(saved, greeter("Not deployed"))
    space.create(greeter(name="New"))
    space.pull(tmp_path)
    assert other_space.pull(tmp_path, "--prune", "--dry-run").count("kept") == 2
    other_space.save(other_space.workflows()[0], greeter("Hotfix"))
    other_space.pull(tmp_path, exits=3)
    other_space.pull(tmp_path, "--prune", "--force")
    assert set(snapshot(tmp_path)) == {".graphwright.lock", "greet.yaml", "new.yaml"}


def test_a_pull_finds_the_file_that_was_pushed(space, tmp_path):
    (file := tmp_path / "mine.json").write_text(json.dumps(greeter()))
    space.push(file)
    space.save(space.workflows()[0], greeter("Hi", "Wave"))
    assert space.pull(tmp_path) == f"updated   {file}\n"
    assert json.loads(file.read_text()) == greeter("Hi", "Wave")


def test_tests_lie_beside_the_file_and_travel_with_it(space, other_space, tmp_path):
    saved, beside = space.create(greeter()), tmp_path / "greet.tests"
    for name in ("Plain", "Plain", "Odd / one"):
        save_test(space, saved, name)
    space.pull(tmp_path)
    assert set(snapshot(beside)) == {"plain.yaml", "plain-2.yaml", "odd-one.yaml"}
    assert "tests" not in yaml.safe_load((tmp_path / "greet.yaml").read_text())
    assert "3 passed" in command("test", tmp_path).output
    assert space.push(tmp_path).startswith("unchanged")
    other_space.push(tmp_path)
    [there] = other_space.workflows()

    (beside / "plain-2.yaml").unlink()
    edit(beside / "odd-one.yaml", "text: Hello", "text: Hi")
    save_test(space, saved, "Newer")
    assert space.pull(tmp_path).count("kept") == 2
    assert set(snapshot(beside)) == {"plain.yaml", "newer.yaml", "odd-one.yaml"}
    save_test(other_space, there, "Only there")
    for each in (space, other_space):
        assert "“Odd / one” is changed" in each.push(tmp_path)
    assert names_of_tests(space, saved) == ["Newer", "Odd / one", "Plain"]
    assert names_of_tests(other_space, there) == ["Newer", "Odd / one", "Only there", "Plain"]
    assert [each["revision"] for each in space.workflows()] == [1]

    (tmp_path / "greet.yaml").rename(tmp_path / "moved.yaml")
    assert "without its tests" in space.push(tmp_path, exits=1)
    beside.rename(tmp_path / "moved.tests")
    edit(tmp_path / "moved.tests/plain.yaml", "status: succeeded", "status: fine")
    assert "plain.yaml: status: " in space.push(tmp_path, exits=1)
