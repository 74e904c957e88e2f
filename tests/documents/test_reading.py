import asyncio
import io
import zipfile
from functools import cache

import psutil
import pytest

from graphwright.documents import TextPart
from graphwright.documents.child import ChildReader, split_in_child
from graphwright.documents.splitting import CHUNK_BYTES
from graphwright_nodes.kit import NodeError, ReadOptions
from graphwright_nodes.support.documents.results import Unreadable
from tests.support.knowledge import docx, pdf, picture
from tests.support.reading import passages, reading
from tests.support.server import eventually

TEXT = "Café prices\n\nIt’s €5 for a crème brûlée at the counter."
ROWS = "item: Helmet\nprice: 1,5\n\nitem: Lock; long\nprice: 20"


def texts(name, content):
    data = content.encode() if isinstance(content, str) else content
    return [piece.text for piece in passages(name, data).pieces]


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@cache
def bomb():
    return zipped("word/document.xml", bytes(201 * 1024**2))


def understated(archive):
    return archive.replace((201 * 1024**2).to_bytes(4, "little"), (100).to_bytes(4, "little"))


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", " \r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        (TEXT.replace("é", "e\u0301").replace(" at", "\xa0a\u200bt") + "\n\n\x1a").encode(),
    ],
)
def test_text_reads_the_same_however_it_was_saved(data):
    assert passages("a.txt", data) == ([TextPart(TEXT)], None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(TEXT, "cp1252"), ("BMW;München", "cp1252"), ("Količina;Kovačić", "cp1250"), ("備註", "cp950")],
)
def test_a_doubtful_encoding_is_named_not_guessed(text, encoding):
    with pytest.raises(Unreadable, match="isn't UTF-8"):
        passages("a.txt", text.encode(encoding))
    assert passages("a.txt", text.encode(encoding), encoding) == ([TextPart(text)], None)


def test_a_named_encoding_never_garbles_unicode():
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le"):
        assert passages("a.txt", TEXT.encode(encoding), "windows-1252").pieces == [TextPart(TEXT)]
    # The detector takes this for a BMP picture.
    assert passages("a.txt", "BMI;Größe".encode(), "windows-1252").pieces == [TextPart("BMI;Größe")]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.html", "<meta charset=koi8-r>"),
        ("a.eml", "Subject: a\nContent-Type: text/plain; charset=koi8-r\n\n"),
    ],
)
def test_a_named_encoding_never_garbles_a_file_that_declares_its_own(name, start):
    assert reading(name, f"{start}Спасибо".encode("koi8-r"), encoding="cp1252")["text"].endswith("Спасибо")


def test_a_stray_nul_does_not_make_a_text_utf_16():
    data = "Die Größe der Tür: 2 m.\0\nDanke.".encode()
    with pytest.raises(Unreadable, match="which encoding"):
        passages("a.txt", data)


def test_html_keeps_its_prose_and_its_declared_encoding():
    page = """<html><head><meta charset="gbk"><style>p {}</style></head><body><nav>Home</nav>
        <h1>退款</h1><script>steal()</script><p>Re<b>funds</b> &amp; <a href="/x">returns_2</a>
        <ul><li>a<li>b"""
    assert passages("a.html", page.encode("gbk")) == (
        [TextPart("# 退款\n\nRefunds & returns_2\n\n- a\n- b")],
        None,
    )


def test_docx_keeps_headings_and_tables():
    [text] = texts(
        "A.DOCX", docx("Policy", "Refunds are quick.", [("Item", "Days"), ("Bike", "30")], scan=True)
    )
    assert text == "# Policy\n\nRefunds are quick.\n\n| Item | Days |\n| --- | --- |\n| Bike | 30 |"


def test_a_pdf_keeps_its_pages_and_names_those_that_are_scans():
    pieces, warning = split_in_child("a.pdf", pdf("First line\nsecond line", None, "", "退款政策"))
    assert pieces == [TextPart("First line\nsecond line", 1), TextPart("退款政策", 4)]
    assert warning.endswith("no text to read: page 2.")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('item,price\nHelmet,"1,5"\nLock; long,20', ROWS),
        ('item;price\r\nHelmet;1,5\r\n;\r\n"Lock; long";20\r\n', ROWS),
        ("item\tprice\t\nHelmet\t1,5\t\nitem\tprice\t\nLock; long\t20\t\n", ROWS),
        ('sep=;\n item ; price\nHelmet; 1,5\n"Lock; long";20', ROWS),
        ('Prices, 2026;\n\nitem;price\nHelmet;1,5\n"Lock; long";20', f"Prices, 2026\n\n{ROWS}"),
        ('q,a\nWhy?,"One\nand ""two""",extra', 'q: Why?\na: One\nand "two"\nextra'),
        ("```csv\nq,a\nWhy?,\x1b[32mSo\x1b[0m\n```\n", "q: Why?\na: So"),
        ("Exported,today,\na,b,c\n1,2,3", "Exported today\n\na: 1\nb: 2\nc: 3"),
        (",a,b\n0,1,2\n1,3,4,5,6,7,8", "0\na: 1\nb: 2\n\n1\na: 3\nb: 4\n5\n6\n7\n8"),
        ("tip\nOil the chain\nPump the tyres", "tip: Oil the chain\n\ntip: Pump the tyres"),
    ],
)
def test_a_csv_row_is_labelled_by_its_header(table, expected):
    assert texts("a.csv", table) == [expected]


@pytest.mark.parametrize("sentence", ["Sentence number {} is here. ", "这是第{}个句子，里面有退款政策。"])
def test_splitting_loses_no_sentence_and_leaves_no_heading_alone(sentence):
    sentences = [sentence.format(number) for number in range(1500)]
    chunks = texts("a.md", f"# Title\n\n## Part\n\n{''.join(sentences)}")
    assert chunks[0].startswith(f"# Title\n\n## Part\n\n{sentences[0]}")
    assert all(any(part.strip() in chunk for chunk in chunks) for part in sentences)
    assert CHUNK_BYTES / 2 < max(len(chunk.encode()) for chunk in chunks) < CHUNK_BYTES * 1.25


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(None, None), "scanned"),
        ("a.pdf", lambda: pdf("Secret", password="word"), "encrypted"),
        ("a.pdf", lambda: pdf("Whole")[:300], "damaged"),
        ("a.docx", lambda: docx(scan=True), "only pictures"),
        ("a.docx", lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500), "password"),
        ("a.docx", bomb, "unpacks to over 200 MB"),
        ("a.txt", lambda: picture().read(), "a picture"),
        ("a.jpg", bytes, "a picture"),
        ("a.txt", lambda: bytes(range(256)), "binary"),
        ("a.pdf", bytes, "empty"),
        ("a.pdf", lambda: docx("Title"), "but DOCX. Name it .docx"),
        ("a.pptx", lambda: docx("Title"), "but DOCX"),
        ("a.docx", lambda: docx("Title")[:9000], "cut short"),
        ("a.pptx", lambda: understated(bomb()), "unpacks to over 200 MB"),
        ("a.txt", lambda: pdf("Misnamed"), "but PDF"),
        ("a.html", lambda: "<p>" * 1_000_001, "over 1,000,000 tags"),
        ("a.html", lambda: "<script>show()</script>", "added by scripts"),
        ("a.md", lambda: " \n\n", "no text"),
        ("a.csv", lambda: 'a,b\n1,2\n3,"4\n5,6\n', "line 3 is never closed"),
        ("a.ods", bytes, "Save it as XLSX"),
        ("README", bytes, "no extension"),
    ],
)
def test_an_unreadable_file_is_told_why(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        texts(name, make())


def test_a_parser_that_fails_or_takes_too_long_ends_alone(monkeypatch):
    with pytest.raises(Unreadable, match="damaged, or isn't really DOCX"):
        split_in_child("a.docx", b"plain words")
    monkeypatch.setattr("graphwright.documents.child.MAX_SECONDS", 0.001)
    with pytest.raises(Unreadable, match="took over"):
        split_in_child("a.txt", b"words")


@pytest.mark.parametrize(
    ("data", "media_type", "kind", "advice"),
    [
        (pdf(None), "application/pdf", "Scanned", "`attachments`"),
        (b"any", "image/png", "Scanned", "`attachments`"),
        ("Nom;Taille\nHélène;1,80".encode("cp1252"), "text/plain", "UnknownEncoding", "`encoding`"),
    ],
    ids=["scan", "photo", "encoding"],
)
def test_a_step_is_told_which_setting_helps(tmp_path, data, media_type, kind, advice):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(NodeError, match=advice) as raised:
        asyncio.run(ChildReader().read(path, "download", ReadOptions(), media_type))
    assert (raised.value.code, raised.value.type) == ("unreadable", kind)


def test_a_cancelled_read_kills_its_child(tmp_path):
    (path := tmp_path / "long").write_text("<p>It takes a minute to read all of these." * 900_000)

    async def cancel():
        before = set(psutil.Process().children())
        task = asyncio.create_task(ChildReader().read(path, "a.html", ReadOptions()))
        while not (started := set(psutil.Process().children()) - before):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        task.cancel()
        return started.pop()

    child = asyncio.run(cancel())
    eventually(lambda: not child.is_running(), 10)
