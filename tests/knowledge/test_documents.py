import sqlite3
import threading
from contextlib import closing

from graphwright.storage.database import DATABASE_FILE
from tests.support.knowledge import Base, connect_embeddings, pdf
from tests.support.server import eventually


def long_text(paragraphs, word):
    """Each paragraph makes one chunk."""
    return "\n\n".join(f"{word} part{number}. " + "Filler goes here. " * 40 for number in range(paragraphs))


def test_chunks_are_listed_in_order_a_page_at_a_time(server):
    base = Base(server, "产品 docs.v2")
    document = base.add("C:\\files\\长.txt", long_text(230, "Chain"))
    assert (document["name"], document["status"], document["chunks"]) == ("长.txt", "ready", 230)
    first = server.ok("GET", f"{base.at(document)}/chunks?limit=200")
    rest = server.ok("GET", f"{base.at(document)}/chunks?cursor={first['next']}")
    assert [chunk["text"].split()[1] for chunk in first["items"] + rest["items"]] == [
        f"part{number}." for number in range(230)
    ]
    assert rest["next"] is None
    assert base.search("part229")[0]["text"] == rest["items"][-1]["text"]
    assert server.ok("GET", base.path) == {
        "name": base.name,
        "embeddings": None,
        "documents": 1,
        "chunks": 230,
    }


def test_refusals(server):
    base = Base(server)
    base.add("a.txt", "Kept")
    assert server.refusal(*base.upload("a.txt", "Another")) == (409, "name-taken")
    assert server.refusal(*base.upload("a.exe", "MZ")) == (422, "unsupported-file")
    assert server.refusal(*base.upload("b.txt", "")) == (422, "bad-input")
    assert server.refusal(*base.upload("b.txt", b"a" * (10 * 1024**2 + 1))) == (413, "too-large")
    assert server.refusal(*base.upload("b.txt", "b", replacing={"id": "none"})) == (404, "not-found")
    assert server.refusal("POST", "/api/knowledge", {"name": base.name}) == (409, "name-taken")
    assert server.refusal("POST", "/api/knowledge", {"name": "../up"}) == (422, "bad-input")
    assert server.refusal("POST", "/api/knowledge/none/search", {"query": "a"}) == (404, "not-found")
    assert base.sources("kept another") == ["a.txt"]


def test_a_replacement_that_fails_leaves_the_old_document(server):
    base = Base(server)
    old = base.add("policy.txt", "Refunds take a week.")
    failed = base.add("scan.pdf", pdf(None), replacing=old)
    assert (failed["id"], failed["status"], failed["chunks"]) == (old["id"], "failed", 1)
    assert "scanned" in failed["error"]
    assert base.sources("week") == ["policy.txt"]
    server.ok("DELETE", f"{base.at(old)}?pending=true")
    assert base.look(old) == old


def test_a_replacement_goes_on_after_a_crash_and_deleting_leaves_nothing(fresh_server, service):
    server, gate = fresh_server, threading.Event()
    base = Base(server, embeddings=connect_embeddings(server, service))
    old = base.add("old.txt", "Refunds take a week.")

    def hold_the_second_round(request):
        if any(f"part{number}." in "".join(request["json"]["input"]) for number in range(40, 50)):
            gate.wait(120)
        return service.embeddings(request)

    service.script["embeddings"] = [hold_the_second_round]
    base.add("new.txt", long_text(50, "Refunds"), replacing=old, wait=0)
    eventually(lambda: [base.look(old)[key] for key in ("status", "progress")] == ["embedding", 0.8])
    assert base.sources("refunds") == ["old.txt"]
    unread = base.add("late.txt", "Parcels ship daily.", wait=0)

    server.kill()
    gate.set()
    server.start()
    assert base.look(old, wait=60)["chunks"] == 50
    assert base.look(unread, wait=60)["status"] == "ready"
    assert set(base.sources("refunds week", limit=50)) == {"new.txt"}
    assert sum(b"part0." in request["body"] for request in service.requests["embeddings"]) == 1

    server.ok("DELETE", base.at(old))
    assert base.sources("refunds") == ["late.txt"]
    server.ok("DELETE", base.path)
    with closing(sqlite3.connect(server.data / DATABASE_FILE)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type='table' AND name LIKE 'know%'")
        counts = " + ".join(f"(SELECT count(*) FROM {name})" for [name] in tables)
        eventually(lambda: database.execute(f"SELECT {counts}").fetchall() == [(0,)])
    assert "Traceback" not in server.log


def test_adding_embeddings_indexes_again_and_a_failure_can_be_retried(server, service):
    base = Base(server)
    document = base.add("refunds.txt", "Refunds take a week.")
    embeddings = connect_embeddings(server, service)
    busy = {"status": 429, "headers": {"Retry-After": "0"}}
    service.script["embeddings"] = [service.embeddings, busy, {"status": 401}, service.embeddings]
    server.ok("PUT", base.path, {"embeddings": embeddings})
    assert "`embedder` was refused" in base.look(document, wait=60)["error"]
    assert (base.sources("week"), base.sources("money")) == (["refunds.txt"], [])
    assert server.ok("POST", f"{base.at(document)}/retry?wait=60")["status"] == "ready"
    assert base.sources("money") == ["refunds.txt"]


def test_a_file_that_is_not_unicode_waits_for_its_encoding(server):
    base, data = Base(server), "Only ASCII\r\nDie Größe der Tür".encode("cp1252")
    document = base.add("a.txt", data)
    assert (document["status"], document["needs_encoding"], base.search("ASCII")) == ("failed", True, [])

    preview, retry = f"{base.at(document)}/preview?encoding=", f"{base.at(document)}/retry?wait=60&encoding="
    assert server.ok("GET", f"{preview}windows-1252") == {"lines": ["Die Größe der Tür"], "fits": True}
    assert not server.ok("GET", f"{preview}utf-8")["fits"]
    for name in ("klingon", "zlib", "punycode", "a%00"):
        assert (
            server.refusal("GET", preview + name)[1] == server.refusal("POST", retry + name)[1] == "bad-input"
        )

    assert server.ok("POST", f"{retry}utf-8")["needs_encoding"]
    assert server.ok("POST", f"{retry}windows-1252")["status"] == "ready"
    again = server.ok("POST", f"{base.at(document)}/retry?wait=60")
    assert (again["status"], again["encoding"], again["needs_encoding"]) == ("ready", "windows-1252", False)
    assert base.sources("Größe") == ["a.txt"]
    assert server.ok("POST", f"{base.path}/documents?name=b.txt&encoding=cp1252&wait=60", data)["chunks"] == 1
