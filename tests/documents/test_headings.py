import io

import pytest
from docx import Document

from graphwright.documents.headings import above_chunks
from tests.support.knowledge import MANUAL, typeset
from tests.support.reading import passages

FILLER = "Some words that only fill the page. " * 30


def above(kind, content, words):
    """The headings above each chunk that holds the words."""
    data = content.encode() if isinstance(content, str) else content
    return [list(piece.headings) for piece in passages(kind, data).pieces if words in piece.text]


@pytest.mark.parametrize("kind", ["a.md", "a.txt"])
@pytest.mark.parametrize("data", [MANUAL.encode(), MANUAL.replace("\n", " \r\n").encode("utf-16")])
def test_a_chunk_has_the_headings_above_it(kind, data):
    assert above(kind, data, "two years") == [["Kitchen manual", "Kettle"]]
    assert above(kind, data, "six months") == [["Kitchen manual", "Toaster"]]
    assert above(kind, data, "# Kitchen") == [[]]


def test_short_sections_share_a_chunk_only_under_one_parent():
    text = "# Kettle\n## Care\nWipe.\n## Warranty\nTwo years.\n# Toaster\n## Warranty\nSix months."
    assert [piece.text for piece in passages("a.md", text.encode()).pieces] == [
        "# Kettle\n## Care\nWipe.\n## Warranty\nTwo years.",
        "# Toaster\n## Warranty\nSix months.",
    ]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("Guide\n=====\n\nSetup\n-----", ["Guide", "Setup"]),
        ("# The **big** [guide](http://a) to `x` ##", ["The big guide to x"]),
        ('---\nlayout: page\ntitle: "Guide"\n---\n## Setup', ["Guide", "Setup"]),
        ("---\ntitle: Guide\n---\n# Guide", ["Guide"]),
        ("# Guide\n```sh\n# a comment\n```\n> # quoted\n\n#hashtag\n\nTwo\nlines\n---", ["Guide"]),
        ("# One\n### Deep\n## Two\n#\n## Three", ["Three"]),
    ],
)
def test_what_counts_as_a_heading(opening, expected):
    assert above("a.md", f"{opening}\n\n{FILLER}\n\n{FILLER}End.", "End.") == [expected]


def test_a_title_stands_above_every_heading():
    page = f"<title> Acme\n T2 </title><h1>Care</h1><p>{FILLER}<h1>Warranty</h1><p>{FILLER}<p>{FILLER}End."
    assert above("a.html", page, "End.") == [["Acme T2", "Warranty"]]

    document = Document()
    for product in ("Kettle", "Toaster"):
        document.add_heading(product, 0)
        document.add_heading("Warranty", 1)
        document.add_paragraph(f"{FILLER * 2}End.")
    document.save(file := io.BytesIO())
    assert above("a.docx", file.getvalue(), "End.") == [["Kettle", "Warranty"], ["Toaster", "Warranty"]]


@pytest.mark.parametrize("bookmarks", [False, True])
def test_a_pdfs_headings_reach_across_its_pages(bookmarks):
    body = (11, "This line is set in the ordinary type of the page.")
    data = typeset(
        [(18, "Kettle"), body, (14, "Warranty"), body],
        [(11, "Two years."), (18, "Toaster"), body],
        [(14, "Warranty"), (11, "Six months.")],
        bookmarks=bookmarks,
    )
    assert above("a.pdf", data, "Two years.") == [["Kettle", "Warranty"]]
    assert above("a.pdf", data, "Six months.") == [["Toaster"]]


def test_a_csv_cell_is_no_heading():
    assert above("a.csv", f'a,b\n1,"x\n# 2"\n3,{FILLER}\n4,End.', "End.") == [[]]


def test_stored_chunks_give_their_headings_though_they_share_a_fence():
    chunks = ["# A\n\n## B\n\n```\n# code\n```\nShared words.", "```\nShared words. More.", "## C\n\nx", "y"]
    assert above_chunks(chunks) == [(), ("A", "B"), ("A",), ("A", "C")]
