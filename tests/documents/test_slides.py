import io
from datetime import date

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.support.knowledge import picture
from tests.support.reading import passages, reading

PLACE = (0, 0, 10**6, 10**6)


def deck():
    slides = (presentation := Presentation()).slides
    last, hidden, first = (slides.add_slide(presentation.slide_layouts[layout]) for layout in (5, 5, 1))
    slides.element[:] = reversed(slides.element)

    first.shapes.title.text = "Plan"
    body = first.placeholders[1].text_frame
    body.text = "Sell 10\nHire\nTrain"
    power = body.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    for paragraph in body.paragraphs[1:]:
        paragraph.level = 1
        counting = {"type": "alphaLcParenR", "startAt": "2"}
        paragraph._pPr.append(paragraph._pPr.makeelement(paragraph._pPr.tag[:-3] + "buAutoNum", counting))
    first.shapes.add_group_shape().shapes.add_textbox(*PLACE).text = "Grouped"
    (box := first.shapes.add_textbox(*PLACE)).text = "secret"
    box.element.nvSpPr.cNvPr.set("hidden", "1")
    first.shapes.add_picture(picture(), 0, 0)
    first.notes_slide.notes_text_frame.text = "Speak up"

    hidden.shapes.title.text = "secret"
    hidden.element.set("show", "0")

    table = last.shapes.add_table(3, 2, *PLACE).table
    for cell, words in zip(table.iter_cells(), ["Region", "Units", "North", "1", "", "2"], strict=True):
        cell.text = words
    table.cell(1, 0).merge(table.cell(2, 0))
    data = CategoryChartData(number_format="0%")
    data.categories = [date(2026, 1, 31), date(2026, 2, 28)]
    data.add_series("Share", [None, 0.07])
    data.add_series("Goal", [0.5, 0.6])
    last.shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, data).chart.chart_title.text_frame.text = "Growth"
    presentation.save(file := io.BytesIO())
    return file.getvalue()


def test_slides_are_read_in_order_without_what_is_hidden():
    found = reading("a.pptx", deck())
    assert found["text"].split("\n\n") == [
        *(
            "# Slide 1: Plan",
            "- Sell 10⁶\n   b) Hire\n   c) Train",
            "Grouped",
            "Notes: Speak up",
            "# Slide 3",
        ),
        "| Region | Units |\n| --- | --- |\n| North | 1 |\n| North | 2 |",
        "Chart: Growth",
        "|  | Share | Goal |\n| --- | --- | --- |\n| 2026-01-31 |  | 50% |\n| 2026-02-28 | 7% | 60% |",
    ]
    assert found["warnings"] == ["Left out: 1 hidden slide, hidden text, 1 picture."]
    assert [piece.page for piece in passages("a.pptx", deck()).pieces] == [1, 3]
