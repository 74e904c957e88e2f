"""Writes the equations of Office (OMML) and of web pages (MathML) as LaTeX."""

from typing import Any

# The names in <> are an element's children.
_OMML_FORMS = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "{<e>}^{<sup>}",
    "sSub": "{<e>}_{<sub>}",
    "sSubSup": "{<e>}_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}{<e>}",
    "rad": r"\sqrt[<deg>]{<e>}",
    "nary": "<chr>_{<sub>}^{<sup>}{<e>}",
    "func": "<fName> {<e>}",
    "limLow": "{<e>}_{<lim>}",
    "limUpp": "{<e>}^{<lim>}",
    "bar": r"\overline{<e>}",
    "acc": "{<e>}<chr>",
}
_OMML_DEFAULT_SIGNS = {"nary": "∫", "acc": "\u0302"}
# The numbers are the places of an element's children.
_MATHML_FORMS = {
    "mfrac": r"\frac{<0>}{<1>}",
    "msup": "{<0>}^{<1>}",
    "mover": "{<0>}^{<1>}",
    "msub": "{<0>}_{<1>}",
    "munder": "{<0>}_{<1>}",
    "msubsup": "{<0>}_{<1>}^{<2>}",
    "munderover": "{<0>}_{<1>}^{<2>}",
    "mroot": r"\sqrt[<1>]{<0>}",
    "semantics": "<0>",
    "mphantom": "",
}


def _filled_form(form: str, parts: dict[str, str]) -> str:
    pieces = form.replace(">", "<").split("<")
    text = "".join(parts.get(piece, "") if place % 2 else piece for place, piece in enumerate(pieces))
    return text.replace("_{}", "").replace("^{}", "").replace(r"\sqrt[]", r"\sqrt")


def _latex_matrix(rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def omml_as_latex(element: Any) -> str:
    """`element` is from lxml."""
    name = element.tag.rpartition("}")[2]
    if name == "t":
        return element.text or ""
    settings: dict[str, str] = {}
    for setting in element.iterfind(f"{{*}}{name}Pr/*"):
        settings[setting.tag.rpartition("}")[2]] = next(iter(setting.attrib.values()), "")
    children = [
        (child.tag.rpartition("}")[2], omml_as_latex(child))
        for child in element
        if not child.tag.endswith("Pr")
    ]
    parts = [text for _, text in children]
    if name == "f" and settings.get("type") == "noBar":
        return "{" + r" \atop ".join(parts) + "}"
    if name in _OMML_FORMS:
        sign = settings.get("chr", _OMML_DEFAULT_SIGNS.get(name, ""))
        return _filled_form(_OMML_FORMS[name], {**dict(children), "chr": sign})
    if name == "d":
        opening, closing = settings.get("begChr", "("), settings.get("endChr", ")")
        inside = settings.get("sepChr", "|").join(parts)
        return opening.replace("{", r"\{") + inside + closing.replace("}", r"\}")
    if name in ("m", "eqArr"):
        return _latex_matrix(parts)
    return (" & " if name == "mr" else "").join(parts)


def mathml_as_latex(element: Any) -> str:
    """`element` is from Beautiful Soup."""
    if not (children := element.find_all(recursive=False)):
        return str(element.get_text().strip())
    parts = [mathml_as_latex(child) for child in children]
    if element.name in _MATHML_FORMS:
        return _filled_form(_MATHML_FORMS[element.name], {str(at): part for at, part in enumerate(parts)})
    if element.name == "msqrt":
        return r"\sqrt{" + "".join(parts) + "}"
    if element.name == "mfenced":
        return f"{element.get('open', '(')}{','.join(parts)}{element.get('close', ')')}"
    if element.name == "mtable":
        return _latex_matrix(parts)
    return (" & " if element.name == "mtr" else "").join(parts)
