"""Builds a DOCX file from XML, with a function for each common element."""

import io
import zipfile

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{address}"'
    for prefix, address in {
        "w": f"{OFFICE}/wordprocessingml/2006/main",
        "r": f"{OFFICE}/officeDocument/2006/relationships",
        "m": f"{OFFICE}/officeDocument/2006/math",
        "mc": f"{OFFICE}/markup-compatibility/2006",
        "pic": f"{OFFICE}/drawingml/2006/picture",
        "v": "urn:schemas-microsoft-com:vml",
    }.items()
)


def relations(*targets):
    kind = f"{OFFICE}/officeDocument/2006/relationships"
    each = (f'<Relationship Id="{id}" Type="{kind}/{id.rstrip("12")}" Target="{to}"/>' for id, to in targets)
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'


def word(*body, **parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", relations(("officeDocument", "word/document.xml")))
        targets = [("hyperlink", "https://example.com/terms"), *((name, f"{name}.xml") for name in parts)]
        archive.writestr("word/_rels/document.xml.rels", relations(*targets))
        for name, content in {"document": f"<w:body>{''.join(body)}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{content}</w:{name}>")
    return file.getvalue()


def val(name, value):
    return f'<w:{name} w:val="{value}"/>'


def r(text, looks=""):
    return f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(x if x.startswith('<') else r(x) for x in runs)}</w:p>"


def tc(text, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{p(text)}</w:tc>"


def tr(*cells, settings=""):
    return (
        f"<w:tr><w:trPr>{settings}</w:trPr>{''.join(x if x.startswith('<') else tc(x) for x in cells)}</w:tr>"
    )


def style(id, content):
    return f'<w:style w:styleId="{id}">{content}</w:style>'
