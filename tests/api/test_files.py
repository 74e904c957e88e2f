import hashlib
import json
import secrets

import pytest

from tests.support.documents import workflow
from tests.support.publishing import Published
from tests.support.server import Server

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)
ECHO = workflow("START -> note", state={"one": "file", "many": "files"}, marks=["note"])


def get(server, file, query="", **headers):
    sent = {"Authorization": f"Bearer {server.token}", **headers}
    return server.request("GET", f"/api/files/{file['id']}{query}", headers=sent)


@pytest.mark.parametrize("size", [0, 1, 3_000_001])
def test_an_upload_comes_back_byte_for_byte(server, size):
    data = secrets.token_bytes(size)
    file = server.upload("data.txt", data)
    assert file == {
        "id": hashlib.sha256(data).hexdigest(),
        "name": "data.txt",
        "type": "text/plain",
        "size": size,
    }
    assert server.download(file) == data


@pytest.mark.parametrize(
    ("name", "data", "declared", "type"),
    [
        ("photo.jpg", PNG, "image/jpeg", "image/png"),
        ("scan", b"%PDF-1.7\n", None, "application/pdf"),
        ("cars.CSV", b"BMW,Audi\n", "application/vnd.ms-excel", "text/csv"),
        ("export", b"BMW,Audi\n", "text/csv; charset=utf-8", "text/csv"),
        ("model.stl", b"solid", "model/stl", "model/stl"),
        ("blob", b"\x01\x02", "application/x-www-form-urlencoded", "application/octet-stream"),
        ("blob", b"\x01\x03", "no type at all", "application/octet-stream"),
    ],
)
def test_the_type_comes_from_the_name_the_bytes_and_then_the_sender(server, name, data, declared, type):
    headers = {"Authorization": f"Bearer {server.token}", **({"Content-Type": declared} if declared else {})}
    assert server.upload(name, data, headers=headers)["type"] == type


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../notes.txt", "notes.txt"),
        ("C:\\Users\\me\\notes.txt", "notes.txt"),
        ("..", "file"),
        ('a"b\r\nSet-Cookie: x.txt', "a_b__Set-Cookie_ x.txt"),
        ("invoice\u202efdp.exe", "invoice_fdp.exe"),
        ("請求書 ä.pdf", "請求書 ä.pdf"),
        ("長" * 300 + ".pdf", "長" * 65 + ".pdf"),
    ],
)
def test_a_name_is_never_a_path_or_a_header(server, given, kept):
    file = server.upload(given, secrets.token_bytes(8))
    assert file["name"] == kept
    headers = get(server, file).headers
    assert headers["Content-Disposition"].startswith("attachment; ")
    assert "Set-Cookie" not in headers


@pytest.mark.parametrize(
    ("name", "declared"), [("a.html", "text/html"), ("a.svg", "image/svg+xml"), ("a.js", "text/javascript")]
)
def test_no_browser_runs_a_download(server, name, declared):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": declared}
    sent = get(server, server.upload(name, f"<script>{name}</script>".encode(), headers=headers)).headers
    assert sent["Content-Type"] == "application/octet-stream"
    assert (sent["X-Content-Type-Options"], sent["Content-Security-Policy"][:7]) == ("nosniff", "sandbox")


def test_a_download_takes_a_name_a_range_and_an_etag(server):
    file = server.upload("digits.txt", b"0123456789")
    assert "filename*=UTF-8''%C3%A4.txt" in get(server, file, "?name=ä.txt").headers["Content-Disposition"]
    part = get(server, file, Range="bytes=2-4")
    assert (part.status_code, part.content, part.headers["Content-Range"]) == (206, b"234", "bytes 2-4/10")
    assert get(server, file, Range="bytes=10-").status_code == 416
    assert get(server, file, **{"If-None-Match": part.headers["ETag"]}).status_code == 304


def test_an_upload_that_would_be_stored_wrongly_is_refused(server):
    token = {"Authorization": f"Bearer {server.token}"}
    for header in {"Content-Type": "multipart/form-data; boundary=x"}, {"Content-Encoding": "gzip"}:
        assert server.refusal("POST", "/api/files?name=a", b"x", headers=token | header) == (422, "bad-input")
    assert server.refusal("POST", "/api/files", b"x") == (422, "bad-input")
    assert server.refusal("GET", "/api/files/a%00b") == (404, "not-found")


@pytest.mark.parametrize("value", ["invoice.pdf", {"id": "x"}, [1], 5])
def test_a_file_field_takes_only_files(server, value):
    path = f"/api/workflows/{server.create(ECHO)['id']}/runs"
    for field in "one", "many":
        status, answer = server.call("POST", path, {"input": {field: value}})
        assert (status, answer["error"]["field"]) == (422, field)


def test_empty_fields_and_one_file_for_a_list(server):
    file = server.upload("a.png", PNG)
    assert server.run(ECHO)["output"] == {"one": None, "many": [], "log": ["note"]}
    assert server.run(ECHO, {"one": None, "many": file})["output"]["many"] == [file]


def test_a_file_past_the_limit_is_refused_and_leaves_nothing(tmp_path):
    with Server(tmp_path, environment={"GRAPHWRIGHT_MAX_FILE_MB": "1"}) as server:
        assert server.ok("GET", "/api/session")["max_file_bytes"] == 1024**2
        kept = server.upload("full.bin", bytes(1024**2))
        token = {"Authorization": f"Bearer {server.token}"}
        for body in bytes(1024**2 + 1), iter([bytes(1024**2), b"x"]):
            answer = server.client.post(f"{server.url}/api/files?name=big.bin", content=body, headers=token)
            assert answer.status_code == 413
            assert answer.json()["error"]["message"] == "`big.bin` is over 1 MB, the limit for a file."
        assert post_form(webhook(server, ECHO), files={"one": ("big.bin", bytes(1024**2 + 1))})[0] == 413
        assert server.stored_ids() == [kept["id"]]
        assert list((server.data / "scratch").iterdir()) == []


def webhook(server, document, **settings):
    hook = Published(server, document).add("webhooks", **settings)
    return (
        server,
        f"{server.url}/api/hooks/{hook['id']}?wait=60",
        {"Authorization": f"Bearer {hook['secret']}"},
    )


def post_form(hook, headers=(), **body):
    server, url, secret = hook
    answer = server.client.post(url, headers={**secret, **dict(headers)}, **body)
    return answer.status_code, answer.json().get("output") or answer.json()["error"]


def test_the_parts_of_a_form_are_a_webhooks_inputs(server):
    state = {"one": "file", "many": "files", "note": "string", "count": "integer", "tags": "list"}
    hook = webhook(server, workflow("START -> idle", state=state, empty=["idle"]))
    files = [("one", ("Größe.png", PNG)), ("many", ("a.txt", b"a")), ("many", ("b.txt", b"b"))]
    status, output = post_form(hook, data={"note": "007 ü", "count": "7", "tags": ["x", "y"]}, files=files)
    assert (status, output["note"], output["count"], output["tags"]) == (201, "007 ü", 7, ["x", "y"])
    assert (output["one"]["name"], output["one"]["type"]) == ("Größe.png", "image/png")
    assert [server.download(file, headers=hook[2]) for file in output["many"]] == [b"a", b"b"]

    for one, tags in ("1", ["1"]), ("[1]", [1]):
        assert post_form(hook, data={"tags": one}, files=files)[1]["tags"] == tags
    old = "Größe".encode("cp1252")
    assert post_form(hook, files={"note": (None, old, "text/plain; charset=latin1")})[1]["note"] == "Größe"
    assert "`note` isn't UTF-8" in post_form(hook, files={"note": (None, old)})[1]["message"]
    assert post_form(hook, files=[("tags", (None, bytes(6 * 1024**2)))] * 2)[0] == 413

    for wrong in {"count": "seven"}, {"unknown": "1"}, {"one": "a.png"}:
        status, error = post_form(hook, data=wrong, files={"many": ("a.txt", b"a")})
        assert (status, error["field"]) == (422, *wrong)
    assert post_form(hook, files=[("one", ("a", b"a")), ("one", ("b", b"b"))])[0] == 422


def test_a_form_with_no_file_picked_and_one_that_is_cut_off(server):
    hook, form = webhook(server, ECHO), {"Content-Type": "multipart/form-data; boundary=b"}
    part = b'--b\r\nContent-Disposition: form-data; name="one"; filename="%s"\r\n\r\n'
    assert post_form(hook, form, content=part % b"" + b"\r\n--b--\r\n")[1]["one"] is None
    assert post_form(hook, form, content=part % b"a.txt" + b"half")[1]["code"] == "bad-form"


def test_a_webhooks_field_takes_a_whole_form_or_a_bare_file(server):
    document = workflow("START -> idle", state={"body": "object", "scan": "file"}, empty=["idle"])
    output = post_form(
        webhook(server, document, field="body"), data={"to": "a"}, files={"f": ("a.png", PNG)}
    )[1]
    assert (output["body"]["to"], output["body"]["f"]["size"]) == ("a", len(PNG))

    hook = webhook(server, document, field="scan")
    assert post_form(hook, {"Content-Type": "text/csv"}, content=b"a,b")[1]["scan"]["name"] == "body.csv"
    assert post_form(hook, files={"any": ("a.png", PNG)})[1]["scan"]["name"] == "a.png"
    earlier = server.upload("a.png", PNG, headers=hook[2])
    assert post_form(hook, json=earlier)[1]["scan"] == earlier
    assert server.download(post_form(hook, json=[1])[1]["scan"]) == b"[1]"
    assert post_form(hook, content=b"")[0] == 422
    assert "`to` is text" in json.dumps(post_form(hook, data={"to": "a"}, files={"any": ("a.png", PNG)}))


def test_a_repeated_form_gets_its_run_after_the_workflow_went_offline(server):
    published = Published(server, ECHO)
    made = published.add("webhooks")
    hook = (
        server,
        f"{server.url}/api/hooks/{made['id']}?wait=60",
        {"Authorization": f"Bearer {made['secret']}"},
    )
    form = {"files": {"one": ("a.png", PNG)}}
    first = post_form(hook, {"Idempotency-Key": "1"}, **form)[1]
    server.ok("PUT", f"{published.path}/live", {"version": None})
    assert post_form(hook, {"Idempotency-Key": "1"}, **form) == (200, first)
    assert post_form(hook, **form)[1]["code"] == "not-published"
