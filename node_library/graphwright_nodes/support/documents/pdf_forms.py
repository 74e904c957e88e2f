"""Puts what people filled into a PDF among the words of its page, where it is shown."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from graphwright_nodes.support.documents.pdf_words import PdfWord


def add_filled_values(words: list[PdfWord], page: Any, view: Any, left_out: Counter[str]) -> None:
    for text, box in _filled_values(page, left_out):
        left, top, right, bottom = view.on_rect(*box)
        beside = [word for word in words if top <= word.baseline - word.size / 3 <= bottom]
        above = [word for word in words if word.baseline < top + 1 and word.left < right]
        value = PdfWord(" ".join(text.split()), " ", left, right, (top + bottom) / 2 + 3, 10)
        if earlier := [word for word in beside if word.left < left]:
            neighbour = max(earlier, key=lambda word: word.left)
            at, value.baseline, value.size = words.index(neighbour) + 1, neighbour.baseline, neighbour.size
        elif beside:
            neighbour = min(beside, key=lambda word: word.left)
            at, value.baseline, value.size = words.index(neighbour), neighbour.baseline, neighbour.size
            value.before, neighbour.before = neighbour.before, " "
        else:
            at = (
                words.index(max(above, key=lambda word: (round(word.baseline), word.left))) + 1
                if above
                else 0
            )
            value.before = "\n"
            for following in words[at : at + 1]:
                following.before = "\n"
        words.insert(at, value)


def _filled_values(page: Any, left_out: Counter[str]) -> Iterator[tuple[str, tuple[float, ...]]]:
    from pypdfium2 import raw

    unseen = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box, text = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF(), ""
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        contents = _pdf_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == raw.FPDF_ANNOT_WIDGET and page.pdf.formenv:
            text = _field_text(page.pdf.formenv, annotation)
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            text = contents  # Typed onto the page, as people fill a form that has no fields.
        elif contents and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            left_out["comment"] += 1
        is_shown = not raw.FPDFAnnot_GetFlags(annotation) & unseen and raw.FPDFAnnot_GetRect(annotation, box)
        raw.FPDFPage_CloseAnnot(annotation)
        if is_shown and text.strip():
            yield text, (box.left, box.bottom, box.right, box.top)


def _field_text(form: Any, field: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    value = _pdf_string(raw.FPDFAnnot_GetFormFieldValue, form, field)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "[x]" if raw.FPDFAnnot_IsChecked(form, field) else "[ ]"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, field))
        chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, field, at)]
        value = (
            ", ".join(_pdf_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen) or value
        )
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or (
        raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    label = _pdf_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
    label = label or _pdf_string(raw.FPDFAnnot_GetFormFieldName, form, field)
    return f"[{label}: {value}]" if value.strip() else ""


def _pdf_string(get: Callable[..., int], *arguments: Any) -> str:
    """PDFium first says how many bytes of UTF-16 it needs."""
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\x00")
