"""Tables as people save them give the rows of a clean one, or a message that names the cause."""

import datetime
import io
import json
import random

import openpyxl
import pytest
import xlwt

from graphwright_nodes.support.documents.results import TooMuchContent, Unreadable
from graphwright_nodes.support.writing.csv_file import csv_bytes
from tests.support.reading import passages, reading

ROWS = [
    {"item": "Helmet", "size": "M", "price": "1,5"},
    {"item": "Lock; long", "size": "", "price": "20"},
    {"item": "Bell", "size": "S", "price": "-3"},
]
HEADER, BODY = "item;size;price\n", 'Helmet;M;1,5\n"Lock; long";;20\nBell;S;-3\n'


def rows_and_warnings(name, content, **options):
    result = reading(name, content, rows=True, **options)
    return result["rows"], " ".join(result["warnings"])


def workbook(rows, change=None, **more_sheets):
    book = openpyxl.Workbook()
    for sheet, cells in [(book.active, rows), *((book.create_sheet(n), c) for n, c in more_sheets.items())]:
        for row in cells:
            sheet.append(row)
    if change:
        change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        'item,size,price\r\nHelmet,M,"1,5"\r\nLock; long,,20\r\n\r\nBell,S,-3\r\n,,\r\n',
        "\ufeff\titem\tsize\tprice\t\r\tHelmet\tM\t1,5\t\r\tLock; long\t\t20\t\r\tBell\tS\t-3\t",
        f"sep=;\n{HEADER}{BODY}",
        f"```csv\n\n{HEADER}{BODY}```\n",
        'item ; size ; price\n"Helmet" ; M ; 1,5\n"Lock; long" ; ; ="20"\nBell\xa0; S ; -3\n\x1a',
        (HEADER + BODY).encode("utf-16"),
    ],
)
def test_the_way_a_csv_file_is_saved_makes_no_difference(text):
    assert rows_and_warnings("a.csv", text) == (ROWS, "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"Prices, 2026\n{HEADER}{BODY}", "Row 1 (`Prices, 2026`) was left out as a title"),
        (f"Shop, Berlin\nPrices, net\n\n{HEADER}{BODY}", "So was row 2."),
        (f"Account;12\nFrom;2026-01-01\nTo;2026-02-01\nOwner;Ann\n\n{HEADER}{BODY}", "So were rows 2, 3, 4."),
        (f"{HEADER};;EUR\n{BODY}", "Row 2 (`EUR`) was left out as the units"),
        (f"{HEADER}---;---;---\n{BODY}", "the units"),
        (f"Report;;2026-01-01\n\n{HEADER}{BODY}", "a title"),
        (f"# Made: today; by me; at home\n{HEADER}{BODY}", "a title"),
        (f"{HEADER}{BODY};;18,5\n", "the totals"),
        (f"{HEADER}[text];[-];[EUR]\n{BODY}", "the units"),
        (f"[text];[-];[EUR]\n{HEADER}{BODY}", "Row 1"),
        (f"Article;;Money\n{HEADER}{BODY}", "groups of columns"),
        (f"Article;Article;Money\n{HEADER}{BODY}", "groups of columns"),
        (HEADER + BODY.replace("Bell", f"{HEADER}Bell"), "the header again"),
        (f"{HEADER}{BODY}Summe;;18,5\n", "Row 5 (`Summe 18,5`) was left out as the totals"),
        (f"{HEADER}{BODY}Total;;18,5\nAll prices are net\n", "a note below"),
        (f"{HEADER}{BODY};;\nSource: us;;\n", "a note below"),
        (f"{HEADER}{BODY}(3 rows)\n", "a note below"),
    ],
)
def test_what_stands_around_a_table_is_left_out_and_named(text, said):
    rows, warnings = rows_and_warnings("a.csv", text)
    assert rows == ROWS
    assert said in warnings


@pytest.mark.parametrize(
    ("text", "rows", "said"),
    [
        ("name\nSmith, Ann\nDoe, Jo\n", [{"name": "Smith, Ann"}, {"name": "Doe, Jo"}], ""),
        ("price\n1,5\n2,25\n", [{"price": "1,5"}, {"price": "2,25"}], ""),
        ("tip\na;b\nc\nd\n", [{"tip": "a;b"}, {"tip": "c"}, {"tip": "d"}], ""),
        ("Our list\n\nemail\na@b.c\n", [{"email": "a@b.c"}], "a title"),
        ("id,tags\n007,a;b\n1.234,c;d\n", [{"id": "007", "tags": "a;b"}, {"id": "1.234", "tags": "c;d"}], ""),
        ('Our list\n""\nemail\na@b.c\n', [{"email": "a@b.c"}], "a title"),
        ('email\n""\na@b.c\nd@e.f\n', [{"email": "a@b.c"}, {"email": "d@e.f"}], ""),
        ("first name\n\nAnn\nBo\n", [{"first name": "Ann"}, {"first name": "Bo"}], ""),
        ("Our list\nemail\na@b.c\n", [{"Our list": "email"}, {"Our list": "a@b.c"}], "`header_row` to 2"),
        ("# Made: today\n# By: me\nemail\na@b.c\n", [{"email": "a@b.c"}], "a title"),
        ("tags\nred;blue\nblue;tan\nx;y\n", [{"tags": tags} for tags in ("red;blue", "blue;tan", "x;y")], ""),
        ("a,n\nx,1\n\nz,\n", [{"a": "x", "n": "1"}, {"a": "z", "n": ""}], "may be a note"),
        (
            "a,b,n\nx,y,1\nTotal,,7\n",
            [{"a": "x", "b": "y", "n": "1"}, {"a": "Total", "b": "", "n": "7"}],
            "kept",
        ),
        (",n\nx,open\ny,1\n", [{"A": "x", "n": "open"}, {"A": "y", "n": "1"}], "`A`"),
        ("Account,12\nOwner,Ann\n\nday,n\nMon,1\n", [{"day": "Mon", "n": "1"}], "a title"),
        ("time,heat\ns,degC\n1,2\n", [{"time": "1", "heat": "2"}], "the units"),
        ('"a,b"\n"1,x"\n', [{"a,b": "1,x"}], "read as one column"),
        ("# of items,a\n1,x\n", [{"# of items": "1", "a": "x"}], ""),
        ("a,b\n", [], ""),
        ("Miles\nto;A\nA;0\n", [{"to": "A", "A": "0"}], "a title"),
        ("a,b\n-,-\n1,2\n", [{"a": "-", "b": "-"}, {"a": "1", "b": "2"}], "may stand for units"),
        ("Title\n\na,b\n", [], "a title"),
        ("land,2025,2026\nDE,1,2\n", [{"land": "DE", "2025": "1", "2026": "2"}], ""),
        (",n\nx,1\ny,2\n", [{"A": "x", "n": "1"}, {"A": "y", "n": "2"}], "has its letter as its key: `A`"),
        ("a,a,a 2\n1,2,3\n", [{"a": "1", "a 3": "2", "a 2": "3"}], "`a 3`"),
        ("a,b,c\n1,2\n", [{"a": "1", "b": "2", "c": ""}], "filled up at the end: 2."),
        ("a,b\n1,2,,\n", [{"a": "1", "b": "2"}], ""),
        ("a,b\nx,y\nz,\n", [{"a": "x", "b": "y"}, {"a": "z", "b": ""}], ""),
        (
            "id,Q1,,Q2,\n,in,out,in,out\nx,1,2,3,4\n",
            [{"id": "x", "Q1 in": "1", "Q1 out": "2", "Q2 in": "3", "Q2 out": "4"}],
            "groups",
        ),
        (
            "firm,n\nShell,5\nTotal,7\n",
            [{"firm": "Shell", "n": "5"}, {"firm": "Total", "n": "7"}],
            "was kept",
        ),
        (
            "a,n\nx,open\ny,1\nz,2\n",
            [{"a": "x", "n": "open"}, {"a": "y", "n": "1"}, {"a": "z", "n": "2"}],
            "`open`",
        ),
    ],
)
def test_a_table_of_an_unusual_shape_keeps_all_its_data(text, rows, said):
    found, warnings = rows_and_warnings("a.csv", text)
    assert found == rows
    assert said in warnings if said else not warnings


def test_a_header_and_full_rows_come_back_whole():
    chance = random.Random(19)
    names = ["name", "min", "m", "kg", "Our list", "# of items", "Total", "price (EUR)", "id"]
    numbers, words = (
        ["1", "2", "3", "1,5"],
        ["Total", "open", "-", "n/a", "(none)", "# 3", "Source: us", "a@b.c"],
    )
    for _ in range(1000):
        keys = chance.sample(names, chance.randint(1, 4))
        pools = {key: chance.choice([numbers, words, numbers * 3 + words]) for key in keys}
        rows = [{key: chance.choice(pools[key]) for key in keys} for _ in range(chance.randint(1, 6))]
        assert rows_and_warnings("a.csv", csv_bytes(rows))[0] == rows


def test_a_workbooks_header_may_be_digits_that_are_text():
    assert rows_and_warnings("a.xlsx", workbook([["38", "40"], [1, 2]])) == ([{"38": 1, "40": 2}], "")


def test_json_lines_of_one_line_are_one_row():
    assert rows_and_warnings("a.jsonl", '{"id": 1, "to": [{}]}') == ([{"id": 1, "to": [{}]}], "")


def test_with_a_header_row_nothing_is_guessed():
    text = "Title\na,n\n,kg\nx,1\nTotal,1\n"
    assert [row["n"] for row in rows_and_warnings("a.csv", text, header_row=2)[0]] == ["kg", "1", "1"]
    assert rows_and_warnings("a.csv", "x,1\n", header_row=0) == ([{"A": "x", "B": "1"}], "")
    with pytest.raises(Unreadable, match="Row 9 is empty"):
        reading("a.csv", text, header_row=9)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b\nx,1\nSmith, Ann,2\ny,3\n", r"Row 3 \(`Smith Ann 2`\) has 3 cells"),
        ("a.csv", "Ann,1990\nBob,1985\n", "Row 1 .* looks like data"),
        ("a.csv", "Ann,a@b.c\nBob,d@e.f\n", "Row 1 .* looks like data"),
        ("a.csv", "Our list\n\ncolour\nred\n", "may be a title or the header"),
        ("a.csv", "a,n\n\nx,open\ny,1\nz,2\n", "may be a title or the header"),
        ("a.csv", "Ann,31\nBob,45\n", "Row 1 .* looks like data"),
        ("a.csv", "a,n\nx,1\nw,2\n\nOther\nb,c,m\ny,z,2\n", "second table has its header in row 6"),
        ("a.tsv", 'a\tb\n"5 pipe\t1\n"7 pipe\t2\n', "line 2 is never closed"),
        ("a.xls", "<html><table><tr><td>1", "really HTML"),
        ("a.xlsx", b"", "empty"),
        ("a.xlsx", b"PK\x03\x04broken", "damaged"),
        ("a.xlsx", bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.json", '[{"a": 1},\n]', "line 2.*no comma"),
        ("a.json", "// note\n[]", "no comments"),
        ("a.jsonl", '{"a": 1}\n{"a":', "line 2.*ends too early"),
        ("a.json", '[{"a": NaN}]', "not a finite number"),
        ("a.json", '[{"a": 1, "a": 2}]', "`a` twice"),
        ("a.json", "[1, 2]", "list of objects"),
        ("a.json", '{"a": [{}], "b": [{}]}', "Set `sheet`.*`a`, `b`"),
        ("a.txt", "words", "not rows"),
    ],
)
def test_rows_that_would_be_wrong_are_refused(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        reading(name, content, rows=True)


def test_a_table_past_a_limit_is_refused():
    with pytest.raises(TooMuchContent, match="10 MB"):
        reading("a.csv", f"{'k' * 10_000},b\n" + "x,y\n" * 1100, rows=True)
    with pytest.raises(TooMuchContent, match="cells"):
        reading("a.csv", "," * 2_000_001)


def test_text_keeps_titles_units_totals_and_notes():
    text = f"Prices\n{HEADER};;EUR\n{BODY}Total;;18,5\nAll net"
    lines = reading("a.csv", text)["text"].splitlines()
    assert lines[:3] == ["Prices", "", "| item | size | price (EUR) |"]
    assert lines[-3:] == ["| Total |  | 18,5 |", "", "All net"]
    assert "item: Bell\nsize: S\nprice (EUR): -3" in passages("a.csv", text).pieces[0].text


TYPED = [
    ("day", datetime.date(2026, 2, 1), "dd/mm/yyyy", "2026-02-01"),
    ("moment", datetime.datetime(2026, 2, 1), "yyyy-mm-dd hh:mm", "2026-02-01T00:00:00"),
    ("clock", datetime.time(9, 30), "hh:mm", "09:30:00"),
    ("hours", 1.5, "[h]:mm", "36:00:00"),
    ("share", 0.07, "0%", 0.07),
    ("cost", 12, "#,##0.00 [$€-407]", 12),
    ("zip", 1234, "00000", "01234"),
    ("code", "007", "General", "007"),
    ("paid", False, "General", False),
    ("none", None, "General", None),
]


def typed_xlsx():
    def set_formats(sheet):
        for cell, (_, _, number_format, _) in zip(sheet[2], TYPED, strict=True):
            cell.number_format = number_format

    return workbook([[each[0] for each in TYPED], [each[1] for each in TYPED]], set_formats)


def typed_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Old")
    for column, (name, value, number_format, _) in enumerate(TYPED):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=number_format))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("make", [typed_xlsx, typed_xls])
def test_a_workbooks_cells_keep_their_types_whatever_its_ending(make):
    for name in ("a.xlsx", "a.xls", "a.csv"):
        rows, warnings = rows_and_warnings(name, make())
        assert (json.dumps(rows), warnings) == (json.dumps([{each[0]: each[3] for each in TYPED}]), "")
    assert "| 7% | 12 € | 01234 |" in reading("a.xlsx", make())["text"]


def test_merged_cells_hold_for_each_row_and_make_a_header_of_two_rows():
    cells = [
        ["Sales"],
        ["land", "Q1", None, "Q2"],
        [None, "in", "out", "in", "out"],
        ["DE", 1, 2, 3, 4],
        [None, 5, 6, 7, 8],
    ]
    data = workbook(
        cells, lambda s: [s.merge_cells(area) for area in ("A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5")]
    )
    assert rows_and_warnings("a.xlsx", data)[0][1] == {
        "land": "DE",
        "Q1 in": 5,
        "Q1 out": 6,
        "Q2 in": 7,
        "Q2 out": 8,
    }


def test_what_is_hidden_is_left_out_and_named():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet.parent["Secret"].sheet_state = "veryHidden"

    data = workbook(
        [["a", "pay", "n"], ["x", 9, 1], ["y", 9, 2], ["z", 9, "#DIV/0!"]], hide, Secret=[["k"], ["v"]]
    )
    rows, warnings = rows_and_warnings("a.xlsx", data)
    assert rows == [{"a": "x", "n": 1}, {"a": "z", "n": "#DIV/0!"}]
    for said in (
        "sheets were left out: `Secret`",
        "rows were left out: 3",
        "columns were left out: B",
        "C4 (#DIV/0!)",
    ):
        assert said in warnings
    assert "9" not in reading("a.xlsx", data)["text"]
    assert rows_and_warnings("a.xlsx", data, sheet="secret ") == ([{"k": "v"}], "")


def test_a_formula_with_no_stored_result_is_never_an_empty_cell_in_silence():
    data = workbook([["a", "b"], [1, "=A2*2"]])
    with pytest.raises(Unreadable, match="no stored result: B2"):
        reading("a.xlsx", data, rows=True)
    assert "no stored result: B2" in reading("a.xlsx", data)["warnings"][0]


def test_of_several_sheets_rows_come_from_the_first_table_and_text_from_all():
    data = workbook([["Read me"], ["Be kind"]], May=[["a", "n"], ["x", 1]], June=[["a", "n"], ["y", 2]])
    rows, warnings = rows_and_warnings("a.xlsx", data)
    assert (rows, warnings) == (
        [{"a": "x", "n": 1}],
        "The sheet `May` was read. For another, set `sheet`: `Sheet`, `June`.",
    )
    assert reading("a.xlsx", data)["text"].endswith("## June\n\n| a | n |\n| --- | --- |\n| y | 2 |")
    assert passages("a.xlsx", data).pieces[-1].text == "June\n\na: y\nn: 2"
    with pytest.raises(Unreadable, match=r"no sheet `July`.*`Sheet`, `May`, `June`"):
        reading("a.xlsx", data, sheet="July")


@pytest.mark.parametrize(
    "text",
    [
        '[{"a": "é", "n": 1}]',
        '{"a": "\\u00e9", "n": 1}\r\n\r\n',
        '{"next": null, "items": [{"a": "é", "n": 1}], "errors": []}',
        '```json\n[["a", "n"], ["é", 1]]\n```',
    ],
)
def test_json_gives_its_rows_and_readable_text(text):
    assert rows_and_warnings("a.json", text)[0] == [{"a": "é", "n": 1}]
    assert "é" in reading("a.json", text)["text"]
