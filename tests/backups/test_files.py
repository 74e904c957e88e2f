import zipfile

from tests.support.documents import workflow
from tests.support.server import Server, eventually

NODES = {"gate": {"approval": {"message": "Go?"}}, "read": {"read": {"file": "doc", "output": "text"}}}
LATER = workflow("START -> gate.approved -> read", state={"doc": "file", "text": "string"}, nodes=NODES)


def test_a_waiting_runs_file_moves_from_a_folder_to_a_bucket_and_back(tmp_path, database_url, s3):
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    with Server(tmp_path / "old") as old:
        file = old.upload("word.txt", b"hello")
        run = old.run(LATER, {"doc": file})
        assert old.command_line("backup", first).returncode == 0

    bucket = s3.environment()
    middle = Server(tmp_path / "middle", environment={"GRAPHWRIGHT_DATABASE_URL": database_url, **bucket})
    assert middle.command_line("restore", first, "--resume").returncode == 0
    assert s3.stored_ids(bucket) == [file["id"]]
    assert middle.command_line("backup", second).returncode == 0

    new = Server(tmp_path / "new")
    assert new.command_line("restore", second, "--resume").returncode == 0
    with new:
        assert new.answer(run["approvals"][0])["output"]["text"].strip() == "hello"


def test_a_restored_copy_in_the_same_store_removes_none_of_the_originals_files(tmp_path):
    archive, store = tmp_path / "backup.zip", {"GRAPHWRIGHT_FILE_STORE": str(tmp_path / "store")}
    with Server(tmp_path / "original", environment=store) as original:
        file = original.upload("word.txt", b"hello")
        assert original.command_line("backup", archive).returncode == 0
        copy = Server(tmp_path / "copy", environment={**store, "GRAPHWRIGHT_RETENTION_DAYS": "0.00000001"})
        assert copy.command_line("restore", archive, "--resume").returncode == 0
        assert len(list(tmp_path.glob(f"store/*/*/{file['id']}"))) == 2
        with copy:
            eventually(lambda: len(list(tmp_path.glob(f"store/*/*/{file['id']}"))) == 1)
        assert original.download(file) == b"hello"


def test_a_missing_or_damaged_file_is_never_passed_over(tmp_path, fresh_server):
    archive, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    fresh_server.upload("word.txt", b"hello")
    assert fresh_server.command_line("backup", archive).returncode == 0
    with zipfile.ZipFile(archive) as good, zipfile.ZipFile(damaged, "w") as bad:
        for name in good.namelist():
            bad.writestr(name, b"other" if name.startswith("files/") else good.read(name))
    refused = Server(tmp_path / "new").command_line("restore", damaged)
    assert (refused.returncode, "is damaged" in refused.stderr) == (1, True)

    whole, rotten = fresh_server.upload("whole.txt", b"whole"), next(fresh_server.data.glob("files/*/2c/*"))
    rotten.write_bytes(b"jello")
    next(fresh_server.data.glob(f"files/*/*/{fresh_server.upload('gone.txt', b'gone')['id']}")).unlink()
    lacking = fresh_server.command_line("backup", archive)
    assert (lacking.returncode, ": 2, such as" in lacking.stderr) == (1, True)
    assert (new := Server(tmp_path / "newer")).command_line("restore", archive).returncode == 0
    assert new.stored_ids() == [whole["id"]]
