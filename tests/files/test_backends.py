import resource
import secrets

import pytest

from graphwright_nodes.core.file_drafts import FileDraft
from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.server import Server, eventually

NODES = {
    "read": {"read": {"file": "doc", "output": "text"}},
    "write": {"write": {"name": "loud.txt", "content": "text.strip().upper()", "output": "made"}},
}
SHOUT = workflow(
    "START -> read -> write", state={"doc": "file", "text": "string", "made": "file"}, nodes=NODES
)


def test_a_server_and_a_worker_share_a_bucket(tmp_path, database_url, s3):
    with Cluster(tmp_path, database_url) as cluster:
        cluster.environment |= s3.environment()
        server, worker = cluster.server(), cluster.worker()
        file = server.upload("word.txt", b"hello")
        made = server.run(SHOUT, {"doc": file})["output"]["made"]
        assert server.download(made).strip() == b"HELLO"

        data = secrets.token_bytes(11 * 1024**2)  # It goes in three parts.
        large, empty = server.upload("large.bin", data), server.upload("empty.bin", b"")
        assert (server.download(large), server.download(empty)) == (data, b"")
        headers = {"Authorization": f"Bearer {server.token}", "Range": "bytes=-5"}
        assert server.request("GET", f"/api/files/{large['id']}", headers=headers).content == data[-5:]
        assert s3.stored_ids(cluster.environment) == sorted(each["id"] for each in (file, made, large, empty))
        assert server.stored_ids() == []
        eventually(lambda: not list(worker.folder.glob("data/scratch/*")))


def test_a_worker_with_a_store_of_its_own_says_so_and_the_run_resumes(tmp_path, database_url):
    with Cluster(tmp_path, database_url) as cluster:
        server, worker = cluster.server(), cluster.worker()
        failed = server.run(SHOUT, {"doc": server.upload("word.txt", b"hello")})
        assert failed["error"]["code"] == "storage"
        assert "GRAPHWRIGHT_FILE_STORE" in failed["error"]["message"]
        worker.kill()
        cluster.worker(GRAPHWRIGHT_FILE_STORE=str(server.data / "files"))
        assert server.download(server.act(failed, "resume")["output"]["made"]).strip() == b"HELLO"


@pytest.mark.parametrize(
    "wrong", [{"AWS_SECRET_ACCESS_KEY": "wrong"}, {"GRAPHWRIGHT_FILE_STORE": "s3://none"}]
)
def test_a_bucket_that_refuses_gives_a_clear_error(tmp_path, s3, wrong):
    with Server(tmp_path, environment=s3.environment() | wrong) as server:
        assert server.refusal("POST", "/api/files?name=a.txt", b"a") == (503, "storage")
        assert "The file store failed" in server.log
        assert s3.secret not in server.log


def test_a_full_disk_leaves_no_draft(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"), FileDraft(tmp_path, "a", 10**9) as draft:
            draft.add([bytes(100)] * 10_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []
