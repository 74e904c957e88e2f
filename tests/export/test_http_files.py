"""The server and an export send files, and download them, in the same way."""

import gzip
import io
import json
from pathlib import Path

import httpx2
import pytest
from werkzeug.formparser import parse_form_data

from graphwright_nodes.support.http.downloads import download_name
from tests.support.documents import workflow
from tests.support.exports import load
from tests.support.saved_tests import Saved

PDF = b"%PDF-1.4\n\x00\xff binary"
NAME = "Счёт's №1; 请求.pdf"
STATE = {"doc": "file", "none": "file", "got": "file", "all": {"type": "files", "reducer": "add"}}
KEY = "sk-0123456789"


def calling(service, retry=None, **config):
    http = {"method": "POST", "url": f"{service.url}/to", **config}
    return workflow("START -> call", state=STATE, nodes={"call": {"http": http, **(retry or {})}})


@pytest.fixture(params=["server", "export"])
def run(request, server, service, tmp_path, monkeypatch):
    """Gives the downloads as (name, bytes), or the error as text. The connection `shop` has a secret."""
    shop = {"base_url": service.url, "headers": {"X-Key": KEY, "Content-Type": "application/json"}}

    def on_server(document):
        server.ok("PUT", "/api/connections/shop", {"kind": "http", **shop})
        ended = server.run(document, {"doc": server.upload(NAME, PDF)})
        if error := ended["error"]:
            return f"{error['code']}: {error['message']}"
        files = [ended["output"]["got"], *ended["output"]["all"]]
        return [(file["name"], server.download(file)) for file in files if file]

    def exported(document):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("SHOP_BASE_URL", service.url)
        monkeypatch.setenv("SHOP_HEADERS", json.dumps(shop["headers"]))
        Path(NAME).write_bytes(PDF)
        module = load(document)
        try:
            output = module.run({"doc": NAME})
        except module.NodeError as error:
            return f"{error.code}: {error}"
        return [(Path(p).name, Path(p).read_bytes()) for p in [output["got"], *output["all"]] if p]

    service.script["/to"] = [{"json": 1}]
    return on_server if request.param == "server" else exported


def form_of(sent):
    headers = sent["headers"]
    _, texts, files = parse_form_data(
        {
            "REQUEST_METHOD": "POST",
            "CONTENT_TYPE": headers["Content-Type"],
            "CONTENT_LENGTH": headers["Content-Length"],
            "wsgi.input": io.BytesIO(sent["body"]),
        }
    )
    found = []
    for name, file in files.items(multi=True):
        found.append((name, file.filename, file.mimetype, file.read()))
        file.close()
    return [*texts.items(multi=True), *found]


def test_multipart_is_the_same_through_a_retry_and_a_redirect(run, service):
    service.script["/to"] = [{"status": 503}, {"status": 307, "headers": {"Location": "/to"}}, {"json": 1}]
    form = """{'a"b': 'é\\n', 'n': [1, True], 'meta': [{'x': 1}], 'no': none, 'f': [doc, doc]}"""
    retry = {"retry": {"max_attempts": 2, "initial_interval": 0.01}}
    assert run(calling(service, retry, multipart=form, connection="shop", url="to")) == []
    first, *others = service.requests["/to"]
    file = ("f", NAME, "application/pdf", PDF)
    assert form_of(first) == [('a"b', "é\n"), ("n", "1"), ("n", "true"), ("meta", '[{"x": 1}]'), file, file]
    assert [(sent["body"], sent["key"]) for sent in others] == [(first["body"], first["key"])] * 2
    assert "Transfer-Encoding" not in first["headers"]


def test_a_raw_body_is_text_or_a_file(run, service):
    service.script["/to"] = [{"status": 308, "headers": {"Location": "/to"}}, {"json": 1}]
    run(calling(service, method="PUT", body="doc"))
    run(calling(service, body="'é'"))
    run(calling(service, body="doc", headers={"Content-Type": "x/own"}))
    assert [(sent["headers"]["Content-Type"], sent["body"]) for sent in service.requests["/to"][1:]] == [
        ("application/pdf", PDF),
        ("text/plain; charset=utf-8", "é".encode()),
        ("x/own", PDF),
    ]


def test_a_body_that_would_lose_its_file_is_refused(run, service):
    for config, cause in [
        ({"body": "none"}, "text or one file"),
        ({"multipart": "doc"}, "an object of texts and files"),
        ({"multipart": "{'a': {'b': doc}}"}, "a part of its own"),
        ({"multipart": '{"a": "{{ doc }}"}'}, "no quotes"),
        ({"form": "{'a': doc}"}, "use `multipart`"),
        ({"body": "{**doc, 'id': '0' * 64}"}, "no-file"),
    ]:
        assert cause in run(calling(service, **config))
    assert service.requests["/to"] == []


def test_a_file_field_takes_the_answer(run, service):
    def answered(output="got", url="to/a%20b.pdf", **reply):
        service.script["/to"] = [reply]
        return run(calling(service, method="GET", connection="shop", url=url, output=output))

    assert answered("all", body=PDF) == [("a b.pdf", PDF)]
    packed = {"Content-Encoding": "gzip"}
    assert answered(url="to/a.tgz", body=gzip.compress(PDF), headers=packed) == [("a.tar", PDF)]
    assert answered(body=gzip.compress(PDF)[:-9], headers=packed).startswith("http-error")
    assert answered(status=204, body=b"") == []
    assert answered(status=404).startswith("http-error: 127.0.0.1 answered with status 404")
    # In Windows-1252, with the secret across two pieces.
    start = b"\xfc" * (1024**2 - 5)
    echo = {"Content-Type": "text/csv", "Content-Disposition": f"attachment; filename={KEY}.csv"}
    assert answered(body=start + KEY.encode(), headers=echo) == [("[secret].csv", start + b"[secret]")]


def test_the_limit_counts_the_unpacked_bytes(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAX_FILE_MB", "1")
    module, zeros = load(calling(service, output="got")), bytes(2 * 1024**2)
    for reply in ({"body": zeros}, {"body": gzip.compress(zeros), "headers": {"Content-Encoding": "gzip"}}):
        service.script["/to"] = [reply]
        with pytest.raises(module.NodeError, match="`to` is over 1 MB"):
            module.run({})
    assert list(Path("workflow_files").iterdir()) == []


@pytest.mark.parametrize(
    ("disposition", "last", "name"),
    [
        ("attachment; filename*=UTF-8''%E2%82%AC.pdf; filename=\"EUR.pdf\"", "x", "€.pdf"),
        ("attachment; FILENAME=EUR.pdf; filename*=iso-8859-1'de'%FC.pdf", "x", "ü.pdf"),
        ('inline; filename="a; \\"b\\".pdf"', "x", 'a; "b".pdf'),
        ('attachment; filename="../..\\\\up/报告.pdf"', "x", "报告.pdf"),
        ('attachment; filename="a%20b 100%.pdf"', "x", "a b 100%.pdf"),
        ("attachment", "last.csv?sig=1", "last.csv"),
        ("", "blobs/9f2c", "asked.csv"),
    ],
)
def test_a_downloads_name(disposition, last, name):
    request = httpx2.Request("GET", f"http://example.com/{last}")
    response = httpx2.Response(200, headers={"Content-Disposition": disposition.encode()}, request=request)
    assert download_name(response, httpx2.URL("http://example.com/asked.csv")) == name


def test_a_saved_test_holds_objects_and_notices_another_file(server, service):
    service.script["/to"] = [{"body": b"\x00made", "headers": {"Content-Type": "image/png"}}]
    document = calling(service, multipart="{'f': doc}", output="got")
    ran = server.run(document, {"doc": (doc := server.upload(NAME, PDF))})
    assert server.events(ran, "node.detail")[0]["data"]["body"] == {"f": doc}
    saved = Saved(server, ran)
    assert "binary" not in json.dumps(saved.file()["tests"]).replace("is_binary", "")
    saved.assert_passes()
    renamed = calling(service, multipart="{'f': {**doc, 'name': 'b.pdf'}}", output="got")
    assert saved.replay(renamed)["passed"] is False
    assert len(service.requests["/to"]) == 1
