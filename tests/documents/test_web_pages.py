import pytest

from tests.support.reading import passages, reading


def text(html, **options):
    return reading("a.html", html, **options)["text"]


@pytest.mark.parametrize(
    "hiding",
    [
        "<p hidden>secret</p>",
        "<b hidden><p>secret</p></b>",
        '<div style="DISPLAY : None !important"><p style="display:block">secret</p></div>',
        '<p style="visibility:hidden">secret</p>',
        '<p style="opacity:0.0">secret</p>',
        '<p style="font-size:0"><b>secret</b></p>',
        '<p style="color:rgba(0, 0, 0, 0)">secret</p>',
        '<p style="color:#fff;background:#fff">secret</p>',
        '<p style="max-height:0;overflow:hidden">secret</p>',
        '<p style="position:absolute;left:-9999px">secret</p>',
        '<style>a::before, .x > i {display:none}</style><p class="x"><i>secret</i></p>',
        '<style>@media screen {#x {display:none}} p.y {display:block}</style><p id="x" class="y">secret</p>',
        "<dialog>secret</dialog>",
    ],
)
def test_hidden_text_is_left_out_and_named(hiding):
    found = reading("a.html", f"<p>Shown</p>{hiding}<!-- secret --><input type=hidden value=secret>")
    assert (found["text"], found["warnings"]) == ("Shown", ["Left out: hidden text."])


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<style>.t.on {display:block} .t {display:none}</style><p class="t on">a', "a"),
        ("<style>body {display:none} @media print {p {display:none}}</style><p>a", "a"),
        ('<div style="font-size:0px"><p style="font-size:13px;color:rgb(0,0,0);opacity:0.5">a', "a"),
        ("<title>T</title><main>a</main><aside>b</aside></html>c", "# T\n\na\n\nb\n\nc"),
        ('10<sup>6</sup> H<sub>2</sub>O m<span style="vertical-align:super">-1</span>', "10⁶ H₂O m⁻¹"),
        ('<ol type="a" start="3"><li>x<ul><li>y</ul><li value="26">z<li>w</ol>', "c. x\n   - y\nz. z\naa. w"),
        pytest.param("<font size=2>a " * 900, " ".join("a" * 900), id="never closed"),
        ("<ol reversed type=I><li>x<li>y</ol>", "II. x\nI. y"),
        ("<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>", r"$\frac{{x}^{2}}{3}$"),
        ('<span style="display:none"><math><mi>x</mi></math></span><img aria-hidden="true">', "$x$"),
        ("<input type=checkbox checked>Paid<select><option>a<option selected>b</select>", "[x] Paid b"),
        ('<a href="https://example.com/a" title="secret">Terms</a>', "[Terms](https://example.com/a)"),
        ("<table><tr><td>a<td><table><tr><td>b<td>c</table></table>", "a\n\n| b | c |\n| --- | --- |"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(html, expected):
    assert text(html) == expected


TABLE = """<table><caption>Sales</caption><tfoot><tr><td colspan=2>Total<td>6</tfoot>
    <thead><tr><th rowspan=2>Region<th colspan=2>Units<tr><th>Q1<th>Q2</thead>
    <tbody><tr><td rowspan=9>North<td>1<td>2<br>3<tr><td style="visibility:hidden">secret<td>4</table>"""
MARKDOWN = """Sales

| Region | Units / Q1 | Units / Q2 |
| --- | --- | --- |
| North | 1 | 2<br>3 |
| North |  | 4 |
| Total | Total | 6 |"""


def test_merged_cells_keep_their_columns():
    assert text(TABLE) == MARKDOWN


def test_the_main_text_has_no_menus_and_keeps_its_tables_and_lists():
    prose = "The kettle boils a litre of water in three minutes, and then switches itself off. " * 4
    page = f"""<nav><a href="/">Home</a></nav><div class="cookie-banner">We use cookies</div>
        <article><h1>Kettle</h1><p>{prose}10<sup>6</sup> <code>on</code></p><p hidden>secret</p>{TABLE}
        <ol start=4><li>Fill</ol><pre>a\n  b</pre></article><footer>Imprint</footer>"""
    expected = f"# Kettle\n\n{prose}10⁶ `on`\n\n{MARKDOWN}\n\n4. Fill\n\n```\na\n  b\n```"
    assert text(page, main_text=True) == expected
    assert "Imprint" in text(page)


def test_a_long_table_keeps_its_header_in_each_passage():
    rows = "".join(f"<tr><td>Part {number}<td>{number}" for number in range(300))
    long_row = f"<tr><td>{'Many words. ' * 200}<td>1"
    page = f"<h1>Parts</h1><table><tr><th>Name<th>Price{rows}{long_row}</table><p>After"
    *pieces, after = passages("a.html", page).pieces
    header = "| Name | Price |\n| --- | --- |\n"
    assert pieces[0].text.startswith(f"# Parts\n\n{header}| Part 0 | 0 |")
    assert all(piece.text.startswith(header) and piece.headings == ("Parts",) for piece in pieces[1:])
    lines = [line for piece in pieces for line in piece.text.splitlines() if line.startswith("| Part")]
    assert lines == [f"| Part {number} | {number} |" for number in range(300)]
    assert max(len(piece.text) for piece in pieces) < 1250
    assert after.text == "After"


@pytest.mark.parametrize("css", ["span {display: block}", "div {display: flex}"])
def test_numbers_in_boxes_of_their_own_stay_apart(css):
    assert text(f"<style>{css}</style><div><span>12</span><span>34</span></div>") == "12 34"
