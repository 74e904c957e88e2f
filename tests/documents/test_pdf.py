import io

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, Table

from tests.support.knowledge import picture
from tests.support.reading import passages, reading
from tests.support.sample_documents import laid_out

GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
ITEMS = [["Item", "Qty", "Price"], ["Steel bolt", "", "1.50"], ["Nut", "12", "0.20"], ["Washer", "3", ""]]
MARKDOWN = """| Item | Qty | Price |
| --- | --- | --- |
| Steel bolt |  | 1.50 |
| Nut | 12 | 0.20 |
| Washer | 3 |  |"""


def drawn(draw):
    draw(canvas := Canvas(file := io.BytesIO()))
    canvas.save()
    return reading("a.pdf", file.getvalue())


def test_raised_and_lowered_text_stays_distinct():
    file = laid_out("Add 10<super>6</super> cells to H<sub>2</sub>O, <font size=7>and</font> wait.")
    assert reading("a.pdf", file)["text"] == "Add 10⁶ cells to H₂O, and wait."


@pytest.mark.parametrize(
    "style",
    [
        [GRID],
        [],
        [("INNERGRID", *GRID[1:])],
        [("LINEBELOW", *GRID[1:]), ("ALIGN", (1, 0), (-1, -1), "RIGHT")],
        [("BOX", *GRID[1:]), ("LINEAFTER", *GRID[1:]), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
    ],
)
def test_a_table_keeps_its_columns_however_it_is_ruled(style):
    file = laid_out("Before", Table(ITEMS, 90, style=style), "After")
    assert reading("a.pdf", file)["text"] == f"Before\n\n{MARKDOWN}\n\nAfter"


@pytest.mark.parametrize("style", [[GRID], []])
@pytest.mark.parametrize("place", ["TOP", "MIDDLE"])
def test_a_cell_that_wraps_stays_in_its_row(style, place):
    name = "Nut of stainless steel with a very long name"
    rows = [*ITEMS[:2], [Paragraph(name), "12", "0.20"], ITEMS[3]]
    file = laid_out(Table(rows, 90, style=[*style, ("VALIGN", (0, 0), (-1, -1), place)]))
    assert reading("a.pdf", file)["text"] == MARKDOWN.replace("Nut", name)


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_table_is_read_upright(angle):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.setPageRotation(angle)
        (table := Table(ITEMS, 60, style=[GRID])).wrapOn(canvas, 300, 300)
        table.drawOn(canvas, 0, 0)

    assert drawn(draw)["text"] == MARKDOWN


def test_merged_cells_keep_their_columns():
    table = Table([["Region", "Units"], ["North", "1"], ["", "2"]], style=[GRID, ("SPAN", (0, 1), (0, 2))])
    assert reading("a.pdf", laid_out(table))["text"].endswith("| North | 1 |\n| North | 2 |")


@pytest.mark.parametrize("style", [[GRID], []])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_over_several_pages_keeps_its_header_in_each_passage(style, repeated):
    rows = [[f"Part number {number}", str(number), "1.00"] for number in range(100)]
    pieces = passages(
        "a.pdf", laid_out(Table([ITEMS[0], *rows], 100, style=style, repeatRows=repeated))
    ).pieces
    assert {piece.page for piece in pieces} == {1, 2, 3}
    assert all(piece.text.startswith("| Item | Qty | Price |\n") for piece in pieces)
    lines = [line for piece in pieces for line in piece.text.splitlines()[2:]]
    assert lines == [f"| {' | '.join(row)} |" for row in rows]


def test_a_filled_form_gives_its_values_beside_their_labels():
    def draw(canvas):
        form, size = canvas.acroForm, {"height": 16, "width": 100}
        for x, y, label in [(72, 700, "Name"), (72, 670, "Country"), (95, 640, "Agreed"), (72, 610, "Notes")]:
            canvas.drawString(x, y, label)
        form.textfield(name="f1", tooltip="Full name", value="Jo Müller", x=150, y=696, **size)
        form.choice(
            name="land", value="de", options=[("France", "fr"), ("Germany", "de")], x=150, y=666, **size
        )
        form.checkbox(name="agreed", checked=True, x=72, y=636, size=16)
        form.textfield(name="notes", value="None", x=72, y=580, **size)
        form.textfield(name="unseen", value="secret", annotationFlags="hidden", x=72, y=500, **size)
        form.textfield(name="pin", value="secret", fieldFlags="password", x=72, y=470, **size)
        form.textfield(name="empty", x=72, y=440, **size)

    assert drawn(draw)["text"].splitlines() == [
        *("Name [Full name: Jo Müller]", "Country [land: Germany]", "[x] Agreed", "Notes", "[notes: None]")
    ]


def test_a_short_page_with_a_logo_is_no_scan():
    def draw(canvas):
        canvas.drawImage(ImageReader(picture()), 72, 750, 40, 40)
        canvas.drawString(72, 700, "Total: 5")

    assert drawn(draw) == {"text": "Total: 5", "rows": [], "warnings": ["Left out: 1 picture."], "scans": []}
