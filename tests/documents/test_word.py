"""DOCX, with its XML written as Word writes it."""

import pytest

from tests.support.reading import passages, reading
from tests.support.word_xml import p, r, style, tc, tr, val, word


def text(*body, **parts):
    return reading("a.docx", word(*body, **parts))["text"]


def test_merged_cells_keep_their_columns():
    starts, goes_on = val("vMerge", "restart"), "<w:vMerge/>"
    rows = [
        tr(tc("Region", starts), tc("Sales", val("gridSpan", 2))),
        tr(tc("", goes_on), "Q1", "Q2"),
        tr(tc("North", starts), "1", "2"),
        f"<w:sdt><w:sdtContent>{tr(tc('', goes_on), '3', 'a|b')}</w:sdtContent></w:sdt>",
        tr("gone", "gone", "gone", settings="<w:del/>"),
        tr("5", "6", settings=val("gridBefore", 1)),
    ]
    assert text(f"<w:tbl>{''.join(rows)}</w:tbl>").splitlines() == [
        "| Region | Sales / Q1 | Sales / Q2 |",
        "| --- | --- | --- |",
        "| North | 1 | 2 |",
        "| North | 3 | a\\|b |",
        "|  | 5 | 6 |",
    ]


UP, DOWN = val("vertAlign", "superscript"), val("vertAlign", "subscript")
FRACTION = (
    "<m:oMathPara><m:oMath><m:f><m:num><m:d><m:e><m:r><m:t>a+b</m:t></m:r></m:e></m:d></m:num><m:den><m:rad>"
    "<m:deg/><m:e><m:r><m:t>2</m:t></m:r></m:e></m:rad></m:den></m:f></m:oMath></m:oMathPara>"
)
BOX = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["10", r("6", UP), " H", r("2", DOWN), "O, 1", r("st", UP)], "10⁶ H₂O, 1st"),
        (["10", r("6", val("position", 8)), " H", r("2", val("position", -2))], "10⁶ H₂"),
        (["e", r("k", UP), r("t", val("rStyle", "Up"))], "e^(kt)"),
        (["5 ", r("m", '<w:rFonts w:ascii="Symbol"/>'), "g"], "5 μg"),
        ([r("30", "<w:dstrike/>"), " 14 days"], "~~30~~ 14 days"),
        (["Table ", f'<w:fldSimple w:instr="SEQ Table">{r("3")}</w:fldSimple>'], "Table 3"),
        (["1", '<w:r><w:br w:type="page"/></w:r>', "2"], "1  \n2"),
        ([FRACTION], r"$\frac{(a+b)}{\sqrt{2}}$"),
        (
            [
                "Before",
                f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
                f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>",
            ],
            "Before\n\nBoxed",
        ),
    ],
)
def test_a_paragraph_reads_as_word_shows_it(runs, expected):
    assert text(p(*runs), styles=style("Up", f"<w:rPr>{UP}</w:rPr>")).replace("µ", "μ") == expected


def test_lists_and_headings_have_the_numbers_that_word_shows():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}">{val("start", 1)}{val("numFmt", kind)}{val("lvlText", label)}</w:lvl>'
        for at, (kind, label) in enumerate(
            [("upperRoman", "Part %1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("bullet", "o")]
        )
    )
    rules, restart = (
        val("abstractNumId", 0),
        f'<w:lvlOverride w:ilvl="0">{val("startOverride", 9)}</w:lvlOverride>',
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f'<w:num w:numId="1">{rules}</w:num><w:num w:numId="2">{rules}{restart}</w:num>'
    )

    def item(words, depth, id=1, mark=""):
        return p(words, settings=f"<w:numPr>{val('ilvl', depth)}{val('numId', id)}</w:numPr>{mark}")

    part = val("pStyle", "Part")
    styles = style("Part", f"<w:pPr><w:numPr>{val('numId', 1)}</w:numPr>{val('outlineLvl', 0)}</w:pPr>")
    body = [
        *(p("Terms", settings=part), item("Pay", 1), item("soon", 2), item("now", 3), p("Aside")),
        item(f"<w:del>{r('Dropped')}</w:del>", 1, mark="<w:rPr><w:del/></w:rPr>"),
        *(item("Ship", 1), item("fast", 2), p("End", settings=part), item("Annex", 0, 2), item("Next", 0, 2)),
        item("Plain", 0, 0),
    ]
    lines = text(*body, numbering=numbering, styles=styles).splitlines()
    assert [line.strip() for line in lines if line] == [
        *("# Part I Terms", "I.1 Pay", "(a) soon", "- now", "Aside", "I.2 Ship", "(a) fast"),
        *("# Part II End", "Part IX Annex", "Part X Next", "Plain"),
    ]


def test_headers_footers_notes_and_links_are_kept():
    margins = (
        '<w:sectPr><w:headerReference w:type="default" r:id="header1"/>'
        '<w:headerReference w:type="first" r:id="header2"/><w:footerReference r:id="footer"/></w:sectPr>'
    )
    file = word(
        p(f'<w:hyperlink r:id="hyperlink">{r("Terms")}</w:hyperlink>'),
        p("Costs 10", f'<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="7"/></w:r>'),
        margins,
        header1=p("Acme Ltd"),
        header2=p("Switched off"),
        footer=p("VAT 123"),
        footnotes=f'<w:footnote w:id="7">{p("Net.", r("secret", "<w:vanish/>"))}</w:footnote>',
    )
    rest = "Costs 10[^1]\n\n[Footer]\n\nVAT 123\n\n[^1]: Net."
    assert (
        reading("a.docx", file)["text"]
        == f"[Header]\n\nAcme Ltd\n\n[Terms](https://example.com/terms)\n\n{rest}"
    )
    assert passages("a.docx", file).pieces[0].text == f"[Header]\n\nAcme Ltd\n\nTerms\n\n{rest}"


def test_hidden_and_deleted_text_is_left_out_and_named():
    hidden = "<w:vanish/>"
    file = word(
        p("One", r("secret", hidden), r("secret", val("rStyle", "Child"))),
        p("secret", r("Two", val("vanish", 0)), settings=val("pStyle", "Hidden")),
        p(f"<w:del>{r('secret')}</w:del><w:moveFrom>{r('secret')}</w:moveFrom><w:ins>{r('Three')}</w:ins>"),
        p(f"<m:oMath><m:r><w:rPr>{hidden}</w:rPr><m:t>secret</m:t></m:r></m:oMath>"),
        p(f"<w:r><w:rPr>{hidden}</w:rPr><w:pict>{BOX}</w:pict></w:r>"),
        p(f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{r('Click')}</w:sdtContent></w:sdt>"),
        p('<w:r><w:drawing><pic:pic/></w:drawing><w:commentReference w:id="1"/></w:r>'),
        styles=style("Hidden", f"<w:rPr>{hidden}</w:rPr>") + style("Child", val("basedOn", "Hidden")),
    )
    found = reading("a.docx", file)
    assert found["text"] == "One\n\nTwo\n\nThree"
    assert found["warnings"] == ["Left out: 1 comment, hidden text, 1 picture, tracked deletions."]
