import io
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from graphwright.documents.previews.excerpts import excerpt
from graphwright.documents.previews.pages import MAX_PIXELS, page_picture, page_sizes
from graphwright.documents.previews.turns import MAX_AT_ONCE, MAX_IN_LINE, Previews
from graphwright.errors import Unavailable
from graphwright_nodes.support.documents.results import Unreadable
from tests.support.documents import workflow
from tests.support.media import HEIC, pdf, picture


def drawn(data, page=1, width=400):
    return Image.open(io.BytesIO(page_picture(io.BytesIO(data), page, width)))


def saved(image, format="PNG", **options):
    image.save(target := io.BytesIO(), format, **options)
    return target.getvalue()


def canvas_of(draw, **options):
    draw(canvas := Canvas(target := io.BytesIO(), **options))
    canvas.showPage()
    canvas.save()
    return target.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC"])
def test_a_photo_stands_upright(format):
    data = HEIC if format == "HEIC" else picture(format, orientation=6)
    assert page_sizes(io.BytesIO(data)) == {"count": 1, "sizes": [(64, 128)]}
    image = drawn(data, width=32)
    assert image.size == (32, 64)
    assert image.getpixel((16, 8))[0] > 200 > image.getpixel((16, 56))[0]


@pytest.mark.parametrize(
    ("mode", "colour", "format", "grey"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", 255),
        ("I;16", 32768, "PNG", 128),
        ("CMYK", (0, 0, 0, 255), "JPEG", 0),
        ("1", 1, "TIFF", 255),
        ("P", 0, "GIF", 0),
    ],
)
def test_an_image_of_any_mode_keeps_its_brightness(mode, colour, format, grey):
    image = drawn(saved(Image.new(mode, (900, 300), colour), format))
    assert image.convert("L").getpixel((5, 5)) == pytest.approx(grey, abs=3)


def test_a_scanners_tiff_has_pages():
    data = saved(Image.new("L", (20, 30)), "TIFF", save_all=True, append_images=[Image.new("L", (50, 10))])
    assert page_sizes(io.BytesIO(data))["sizes"] == [(20, 30), (50, 10)]
    assert drawn(data, page=2).size == (50, 10)


def test_a_filled_form_shows_its_values():
    def ink(value):
        form = canvas_of(lambda canvas: canvas.acroForm.textfield(name="total", value=value, x=72, y=700))
        return sum(drawn(form).convert("L").histogram()[:128])

    assert ink("888888") > ink("")


def test_an_endless_page_is_drawn_small():
    image = drawn(canvas_of(lambda canvas: None, pagesize=(100, 14_000)), width=3200)
    assert image.width * image.height < MAX_PIXELS * 1.01


@pytest.mark.parametrize(
    ("data", "page", "cause"),
    [
        (canvas_of(lambda canvas: None, encrypt="secret"), 1, "needs a password"),
        (pdf("One")[:200], 1, "PDF is damaged"),
        (pdf("One"), 2, "no page 2"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", 1, "has no preview"),
        (b"", 1, "has no preview"),
    ],
    ids=["locked", "cut", "past the end", "postscript", "empty"],
)
def test_a_file_with_no_picture_says_why(data, page, cause):
    with pytest.raises(Unreadable, match=cause):
        drawn(data, page)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_only_the_start_of_a_long_table_is_read(encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    file = io.BytesIO((mark + "city,note\n" + 'Köln,"a\nb\nc"\n' * 200_000).encode(encoding))
    start = excerpt(file, "cities.csv", "text/csv", "rows")
    assert (start["columns"], start["is_cut"]) == (["city", "note"], True)
    assert start["rows"] == [["Köln", "a\nb\nc"]] * 100
    assert file.tell() < len(file.getvalue()) / 2


def test_a_sheet_with_a_title_is_shown_whole_and_with_no_advice_about_settings():
    file = io.BytesIO(b"Prices\n\nitem,price\nPen,2\nInk,3\nTotal,5\n")
    start = excerpt(file, "prices.csv", "text/csv", "rows")
    assert (start["columns"], start["warnings"]) == (["A", "B"], [])
    assert start["rows"] == [["Prices", ""], ["item", "price"], ["Pen", "2"], ["Ink", "3"], ["Total", "5"]]


def test_previews_past_the_line_are_refused_at_once():
    previews, released, fetched = Previews(), threading.Event(), []

    @contextmanager
    def slow_store():
        fetched.append(1)
        released.wait()
        raise FileNotFoundError
        yield

    with ThreadPoolExecutor(MAX_IN_LINE + 1) as threads:
        asked = [threads.submit(previews.make, "page_sizes", slow_store) for _ in range(MAX_IN_LINE + 1)]
        [refused], _ = wait(asked, return_when=FIRST_COMPLETED)
        fetched_at_once = len(fetched)
        released.set()
    assert isinstance(refused.exception(), Unavailable)
    assert fetched_at_once <= MAX_AT_ONCE
    assert len(fetched) == MAX_IN_LINE


def test_an_approver_previews_only_what_an_approval_shows(team, hire):
    approver = hire("approver")
    shown, hidden = team.upload("shown.pdf", pdf("One", "Two")), team.upload("hidden.pdf", pdf("Hidden"))
    nodes = {"ask": {"approval": {"message": "Pay?", "show": ["shown"], "assignees": [approver.name]}}}
    document = workflow(
        "START -> ask.approved -> END", state={"shown": "file", "hidden": "file"}, nodes=nodes
    )
    run = team.run(document, {"shown": shown, "hidden": hidden})

    def get(file, part, **headers):
        return team.request("GET", f"/api/files/{file['id']}/{part}", headers=approver.headers | headers)

    page = get(shown, "pages/2?width=300")
    assert (page.headers["Content-Type"], Image.open(io.BytesIO(page.content)).width) == ("image/jpeg", 300)
    assert get(shown, "pages/2?width=300", **{"If-None-Match": page.headers["ETag"]}).status_code == 304
    assert get(shown, "pages/3").json()["error"] == {
        "code": "unreadable",
        "message": "This file has no page 3.",
    }
    assert [get(hidden, part).status_code for part in ("pages", "pages/1", "excerpt")] == [404] * 3
    approver.answer(run["approvals"][0])
