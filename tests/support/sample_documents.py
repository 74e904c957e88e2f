"""Slides, an e-mail and a typeset PDF, made on the spot."""

import io
from datetime import date
from email.message import EmailMessage

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from tests.support.knowledge import picture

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


def invoice():
    message = EmailMessage()
    message["Subject"], message["From"] = "Grüße " * 12 + "10 €", '"Müller, Jo" <jo@example.com>'
    message.set_content("Open this in a mail program.")
    html = "<p>Größe 10<sup>6</sup></p><p style='display:none'>secret</p>"
    message.add_alternative(html, subtype="html", charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="Rechnung März.pdf")
    return message


def laid_out(*blocks):
    plain = getSampleStyleSheet()["Normal"]
    story = [Paragraph(block, plain) if isinstance(block, str) else block for block in blocks]
    SimpleDocTemplate(file := io.BytesIO()).build(story)
    return file.getvalue()
