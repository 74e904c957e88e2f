"""The documents of the gallery's invoice example, and what a model finds in them."""

import io
import json

import openpyxl
from PIL import ExifTags, Image, ImageDraw
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

# The model has misread the toner's 184.00.
FOUND = [
    {"document": "R-2041.pdf", "item": "Copy paper, A4", "quantity": 10, "amount": 49.5},
    {"document": "R-2041.pdf", "item": "Toner, black", "quantity": 2, "amount": 134},
    {"document": "IMG_0412.jpg", "item": "=Flat white", "quantity": 2, "amount": 7},
]
REPLY = json.dumps({"lines": FOUND})
APPROVED = [FOUND[0], {**FOUND[1], "amount": 184}, FOUND[2]]


def invoice():
    rows = [["Item", "Quantity", "Amount"], ["Copy paper, A4", 10, "49.50"], ["Toner, black", 2, "184.00"]]
    target, title = io.BytesIO(), Paragraph("Invoice R-2041", getSampleStyleSheet()["Title"])
    table = Table(rows, [250, 80, 80], style=[("GRID", (0, 0), (-1, -1), 0.5, "grey")])
    SimpleDocTemplate(target, invariant=True).build([title, table])
    return target.getvalue()


def receipt():
    """As a phone stores it: on its side, with a note of how to turn it."""
    image, target, exif = Image.new("RGB", (900, 1200), "ivory"), io.BytesIO(), Image.Exif()
    ImageDraw.Draw(image).text((90, 120), "Corner Cafe\n\n2 x Flat white    7.00", "black", font_size=60)
    exif[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(target, "JPEG", exif=exif)
    return target.getvalue()


def rows_of(workbook):
    [header, *rows] = openpyxl.load_workbook(io.BytesIO(workbook)).active.iter_rows()
    assert all(cell.data_type != "f" for row in rows for cell in row)
    return [{name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows]


def form_of(request):
    """A multipart request's texts, and its files as (name, type, bytes)."""
    kind, options = parse_options_header(request["headers"]["Content-Type"])
    _, texts, files = FormDataParser(silent=False).parse(io.BytesIO(request["body"]), kind, None, options)
    return {**texts.to_dict(), **{key: (f.filename, f.mimetype, f.read()) for key, f in files.items()}}
