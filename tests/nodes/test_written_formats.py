"""Each written file is opened with another library than the one that made it, where there is one."""

import csv
import io
import json
import random
import zipfile

import docx
import openpyxl
import pytest
from bs4 import BeautifulSoup

from graphwright_nodes.support.writing.csv_file import csv_bytes
from graphwright_nodes.support.writing.docx_file import docx_bytes
from graphwright_nodes.support.writing.formats import Unwritable, written_name
from graphwright_nodes.support.writing.html_file import html_bytes
from graphwright_nodes.support.writing.text_file import markdown_bytes, text_bytes
from graphwright_nodes.support.writing.xlsx_file import xlsx_bytes
from tests.support.reading import reading

FORMULAS = ["=1+1", "+49 30 1", "-2+3", "@SUM(A1)", "\tx", "{=A1}", "'=1", "http://a.b", "<r>x</r>", '="7"']
MARKDOWN = """# Report

Dear **Ann**,
see [this](https://example.com/a) <script>alert(1)</script>

[Note]: urgent

1. One
   - Inner
2. Two

Again:

1. First

| a | b |
|---|--:|
| x<br>y | 1 |
"""


def csv_cells(content):
    data = csv_bytes(content)
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def page_of(content):
    return BeautifulSoup(html_bytes(content), "lxml")


def test_rows_are_objects_with_any_keys_or_lists():
    assert csv_cells([{"a": "é"}, {"b": [1], "a": None}]) == [["a", "b"], ["é", ""], ["", "[1]"]]
    assert csv_cells([["a", "b"], [True]]) == [["a", "b"], ["true", ""]]
    assert csv_cells("```csv\na;b\n=1;2\n```") == [["a", "b"], ["'=1", "2"]]
    for name, write in (("a.csv", csv_bytes), ("a.xlsx", xlsx_bytes)):
        assert reading(name, write([]), rows=True)["rows"] == []


def test_text_is_no_formula_and_negative_numbers_stay_numbers():
    rows = [{"=key": text, "n": -1.5} for text in FORMULAS]
    assert not any(row[0].startswith(tuple("=+-@\t")) for row in csv_cells(rows))
    assert csv_cells([["n", "m"], [-1.5, "-7"]])[1] == ["-1.5", "-7"]
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(rows))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(t, "s") for t in ["=key", *FORMULAS]]
    assert sheet["B2"].value == -1.5


def test_text_is_no_formula_where_excel_splits_at_semicolons():
    texts = ["a;=1+1", "a\n=1", 'a;"=1', "a; -SUM(1;2)", "a;+cmd|x", "a;'=1", "\n=1"]
    data = csv_bytes(rows := [{"n": "1", "text": text} for text in texts])
    cells = [cell for row in csv.reader(data.decode().splitlines(), delimiter=";") for cell in row]
    assert not any(cell.lstrip('" ').startswith(tuple("=+-@")) for cell in cells)
    assert reading("a.csv", data, rows=True)["rows"] == rows
    harmless = "To do:\n- call (soon); +49 30 1"
    assert csv_cells([[harmless]]) == [[harmless]]


def test_reading_gives_the_written_rows_back():
    chance = random.Random(19)
    words = [
        *FORMULAS,
        "007",
        "a,b",
        "a;b",
        "a|b",
        'say "x"',
        "two\nlines",
        "Ärger 😀",
        "_x0041_",
        "-5",
        "x",
    ]
    for _ in range(40):
        keys = chance.sample(["name", "a;b", "c, d", "=e", "größe"], chance.randint(1, 4))
        texts = [{key: chance.choice(words) for key in keys} for _ in range(chance.randint(1, 6))]
        assert reading("a.csv", csv_bytes(texts), rows=True)["rows"] == texts
        values = [0.1 + 0.2, -7, 10**15 - 1, 1e-20, True, None]
        typed = [{**row, "value": chance.choice(values)} for row in texts]
        assert json.dumps(reading("a.xlsx", xlsx_bytes(typed), rows=True)["rows"]) == json.dumps(typed)


def test_a_workbook_keeps_control_characters():
    rows = [{"text": "a\x01\x1bb"}]
    assert reading("a.xlsx", xlsx_bytes(rows), rows=True)["rows"] == rows


@pytest.mark.parametrize(
    ("write", "content", "cause"),
    [
        (xlsx_bytes, [{"id": 10**15}], "A2, under `id`.*15 digits"),
        (xlsx_bytes, [{"text": "😀" * 16_384}], "32,767 characters"),
        (xlsx_bytes, [[0] * 16_385], "16,384 columns"),
        (xlsx_bytes, "a,b", "a list of rows"),
        (csv_bytes, [{str(key): 1} for key in range(1500)], "2,000,000 cells"),
        (csv_bytes, [{"a": 1}, [2]], "row 2 differs"),
        (csv_bytes, ["a"], "row 1 is 'a'"),
        (csv_bytes, 'a,b\n"1,2', "never closed"),
        (text_bytes, None, "gave null"),
        (docx_bytes, "a\nb\x00", "Line 2 .* U.0000"),
        (docx_bytes, "[a](b) " * 2001, "2,000 links"),
        (docx_bytes, [[0] * 64], "63 columns"),
        (html_bytes, "| a |\n|---|\n| 1 | 2 |", "line 3 has more cells"),
        (html_bytes, "> " * 120 + "deep", "nested too deeply"),
        (html_bytes, "<p>Hi</p><SCRIPT>1</script>", "`verbatim`"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_a_format_cannot_hold_is_refused(write, content, cause):
    with pytest.raises(Unwritable, match=cause):
        write(content)


def test_markdown_becomes_a_word_document():
    document = docx.Document(io.BytesIO(docx_bytes(MARKDOWN)))
    assert [(p.style.name, p.text) for p in document.paragraphs][:5] == [
        ("Heading 1", "Report"),
        ("Normal", "Dear Ann,\nsee this <script>alert(1)</script>"),
        ("Normal", "[Note]: urgent"),
        ("List Number", "One"),
        ("List Bullet", "Inner"),
    ]
    letter = document.paragraphs[1]
    assert ([run.text for run in letter.runs if run.bold], letter.hyperlinks[0].url) == (
        ["Ann"],
        "https://example.com/a",
    )
    one, two, first = (p._p.pPr.numPr.numId.val for p in document.paragraphs if p.style.name == "List Number")
    assert one == two != first
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["a", "b"],
        ["x\ny", "1"],
    ]


def test_markdown_becomes_a_page_in_which_html_stays_text():
    page = page_of(MARKDOWN)
    assert (page.title.text, page.select_one("ol ul li").text, page.script) == ("Report", "Inner", None)
    assert "<script>alert(1)</script>" in page.p.text


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Hé</h1>",
        "<!DOCTYPE html><html><body><h1>Hé</h1></body></html>",
        "```html\n<html><h1>Hé</h1>\n```",
    ],
)
def test_ready_made_html_stays_html_and_runs_nothing(markup):
    page = page_of(markup)
    assert page.h1.text == "Hé"
    assert "script-src 'none'" in page.head.select_one("meta[http-equiv]")["content"]


def test_rows_become_a_table_of_plain_text():
    texts = ["*a* | [b](c) <i> `d` &amp; _e_ \\", "<br>", "snake_case"]
    rows = [{"text": text} for text in texts]
    assert [cell.text for cell in page_of(rows).select("td")] == texts
    assert markdown_bytes(rows[2:]) == b"| text |\n| --- |\n| snake_case |\n"


@pytest.mark.parametrize("write", [xlsx_bytes, docx_bytes])
def test_no_clock_enters_a_file(write):
    archive = zipfile.ZipFile(io.BytesIO(data := write([{"a": 1}])))
    assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    assert b">202" not in archive.read("docProps/core.xml")
    assert write([{"a": 1}]) == data


def test_a_name_is_no_path_and_keeps_its_ending():
    assert [*map(written_name, ["../a/b.csv", ".csv", "x" * 300 + ".csv"])] == [
        ".._a_b.csv",
        "file.csv",
        "x" * 196 + ".csv",
    ]
