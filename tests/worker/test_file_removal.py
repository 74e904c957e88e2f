import secrets
from datetime import timedelta
from functools import partial

import pytest

from graphwright.files.references import note_in_workflow, note_upload
from graphwright.runs.hold import set_hold
from graphwright.runs.starting import Origin, RunRequest
from graphwright.storage.columns import now
from graphwright.worker.file_removal import remove_unused_files
from graphwright.worker.retention import prune_runs
from tests.support.documents import workflow
from tests.support.parts import open_parts, run_saved
from tests.support.publishing import Published
from tests.support.races import Rivals
from tests.support.server import eventually

PASS = workflow("START -> idle", state={"doc": "file"}, empty=["idle"])
WRITE = {"write": {"name": "a.txt", "content": "'cached'", "output": "doc"}, "cache": {"ttl": 600}}


@pytest.fixture
def own(tmp_path):
    return open_parts(tmp_path)


def upload(parts, data=None):
    with parts.services.files.draft("a.txt") as draft:
        draft.add([data or secrets.token_bytes(8)])
        return parts.services.files.add(draft, None, partial(note_upload, "somebody"))


def remove(parts, wanted_before=None):
    return remove_unused_files(parts.services.files, wanted_before or now())


def bytes_of(parts, file):
    return b"".join(parts.services.files.pieces(file["id"], 0, file["size"]))


def test_a_file_goes_with_the_last_run_that_holds_it(own, tmp_path):
    saved, used, _ = own.workflows.create("default", PASS), upload(own), upload(own)
    run_saved(own, saved, {"doc": used}, thread="t")
    between = now()
    run_saved(own, saved, thread="t")
    assert remove(own, now() - timedelta(hours=1)) == 0
    assert remove(own) == 1
    prune_runs(own.database, between)
    assert remove(own) == 0
    prune_runs(own.database, now())
    assert remove(own) == 1
    assert [path for path in (tmp_path / "files").rglob("*") if path.is_file()] == []


def test_a_thread_lets_go_of_a_file_that_left_its_state(own):
    saved = own.workflows.create("default", PASS)
    run_saved(own, saved, {"doc": upload(own)}, thread="t")
    run_saved(own, saved, {"doc": None}, thread="t")
    between = now()
    run_saved(own, saved, thread="t")
    prune_runs(own.database, between)
    assert remove(own) == 1


def test_a_cached_result_whose_file_is_gone_is_made_again(own):
    saved = own.workflows.create(
        "default", workflow("START -> write", state={"doc": "file"}, nodes={"write": WRITE})
    )
    run_saved(own, saved)
    prune_runs(own.database, now())
    assert remove(own) == 1
    assert bytes_of(own, run_saved(own, saved).output["doc"]).strip() == b"cached"


def test_nothing_is_removed_while_a_restore_is_on_hold(own):
    upload(own)
    with own.database.write() as transaction:
        set_hold(transaction, True)
    assert remove(own) == 0


def test_retention_keeps_the_files_of_drafts_versions_tests_and_schedules(fresh_server):
    server = fresh_server
    in_version, in_draft, in_test, in_schedule, in_run = (
        server.upload("a.txt", secrets.token_bytes(8)) for _ in range(5)
    )

    def with_default(file):
        return {**PASS, "state": {"doc": {"type": "file", "default": file}}}

    def restart_and_keep(*files):
        server.kill()
        server.start()
        eventually(lambda: server.stored_ids() == sorted(file["id"] for file in files))
        assert all(map(server.download, files))

    published = Published(server, with_default(in_version))
    published.edit(with_default(in_draft))
    server.ok(
        "POST", f"{published.path}/tests", {"name": "t", "run": published.start({"doc": in_test})["id"]}
    )
    server.ok("POST", f"{published.path}/schedules", {"cron": "0 0 1 1 *", "input": {"doc": in_schedule}})
    published.start({"doc": in_run})
    server.environment["GRAPHWRIGHT_RETENTION_DAYS"] = "0.00000001"
    restart_and_keep(in_version, in_draft, in_test, in_schedule)
    server.ok("DELETE", published.path)
    restart_and_keep()


def test_a_removal_and_a_new_use_of_the_file_never_both_win(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr("graphwright.storage.postgres.FROZEN_SECONDS", 3600)
    rivals = Rivals(tmp_path, postgres)
    one, two, saved = rivals.one, rivals.two, rivals.one.workflows.create("default", PASS)

    def start(parts, file):
        return parts.starter.start(RunRequest(saved.id, {"doc": file}), Origin())

    def save_in_workflow(file):
        with one.database.write() as transaction:
            note_in_workflow(transaction, "default", [file])

    assert rivals.overlap(partial(start, one, upload(one)), partial(remove, two))[1] == 0
    assert rivals.overlap(partial(remove, one), partial(start, two, upload(one))) == (1, "bad-input")
    upload(one, b"again")
    assert bytes_of(one, rivals.overlap(partial(remove, one), partial(upload, two, b"again"))[1]) == b"again"
    assert (
        rivals.overlap(partial(save_in_workflow, upload(one, b"again")), partial(remove, two, now()))[1] == 0
    )
    rivals.close()
