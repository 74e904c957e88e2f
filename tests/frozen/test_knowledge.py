"""The knowledge bases of release 0.1.0 get today's terms and headings, on both databases."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from sqlmodel import func, select, update

from graphwright.knowledge import rereading, upgrading, word_index
from graphwright.knowledge.documents import listed
from graphwright.knowledge.search import Search, all_passages
from graphwright.knowledge.tables import BaseName, EditionRow
from graphwright.storage.database import DATABASE_FILE, Database
from tests.support.knowledge import connect_embeddings
from tests.support.released import move_to_postgres
from tests.support.server import Server, eventually


@pytest.fixture(params=["sqlite", "postgres"])
def released(request, tmp_path):
    """Where the data is: a file, or a URL."""
    shutil.unpack_archive(Path(__file__).with_name("knowledge") / "0.1.0.zip", tmp_path)
    file = tmp_path / "data" / DATABASE_FILE
    if request.param == "sqlite":
        return file
    move_to_postgres(file, url := request.getfixturevalue("database_url"))
    return url


def test_the_first_search_has_the_new_index_and_no_chunk_is_embedded_again(released, tmp_path, service):
    environment = {"GRAPHWRIGHT_DATABASE_URL": released} if isinstance(released, str) else {}
    with Server(tmp_path, environment=environment) as server:
        connect_embeddings(server, service)

        def search(base, query):
            return server.ok("POST", f"/api/knowledge/{base}/search", {"query": query})["items"]

        for base in ("free", "paid"):
            best = search(base, "toaster warranty")[0]
            assert ("six months" in best["text"], best["headings"]) == (True, ["Kitchen manual", "Toaster"])
            assert search(base, "คืนเงิน")[0]["source"] == "thai.txt"
        assert "warranty" in search("paid", "broken")[0]["text"].lower()  # Only its vector says so.
        assert eventually(lambda: search("free", "blender"))[0]["headings"] == ["Blender"]
        asked = [request["json"]["input"] for request in service.requests["embeddings"]]
        assert asked == [["toaster warranty"], ["คืนเงิน"], ["broken"]]
        assert "Traceback" not in server.log


def test_an_upgrade_goes_on_after_a_crash_and_several_workers_do_it_once(released, monkeypatch):
    database, done = Database(released), []

    def crash_at_the_second(transaction, base):
        if done:
            raise SystemExit
        done.append(base)
        return word_index.WordIndex(transaction, base)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(upgrading, "WordIndex", crash_at_the_second)
        upgrading.upgrade_index(database)

    monkeypatch.setattr(upgrading, "_working", nullcontext())  # Processes share no lock.
    with ThreadPoolExecutor() as pool:
        list(pool.map(upgrading.upgrade_index, [Database(released) for _ in range(3)]))
        list(pool.map(rereading.read_outdated_again, [Database(released) for _ in range(3)]))
    with database.read() as session:
        stages = session.exec(select(EditionRow.stage, func.count()).group_by(EditionRow.stage)).all()
    assert dict(stages) == {"ready": 6, "queued": 3}
    for base in ("free", "paid"):
        [best] = Search(database, None).rank(BaseName("default", base), "toaster warranty", 1, None, [])
        assert "six months" in best.text


def test_an_export_from_data_that_no_server_has_opened_has_headings(released):
    assert ["Kitchen manual", "Toaster"] in [
        p["headings"] for p in all_passages(Database(released), BaseName("default", "paid"))
    ]


def test_a_document_that_costs_money_to_read_again_says_that_it_may_be_misread(released):
    database = Database(released)
    with database.write() as transaction:
        guessed = "This file isn't UTF-8, and was read as windows-1255."
        transaction.exec(update(EditionRow).filter_by(name="thai.txt").values(warning=guessed))
    rereading.read_outdated_again(database)
    found = {
        document.name.rpartition(".")[2]: document
        for document in listed(database, BaseName("default", "paid"))
    }
    assert (found["txt"].status, found["txt"].needs_encoding, found["txt"].chunks) == ("failed", True, 1)
    assert (found["html"].status, "Index it again" in found["html"].warning) == ("ready", True)
    assert (found["md"].status, found["md"].warning) == ("ready", None)
