"""Counts Word's lists and numbered headings. The file holds only the rules, and Word counts as it draws."""

import re
from collections import defaultdict
from typing import Any

from graphwright_nodes.support.documents.notation import list_number
from graphwright_nodes.support.documents.word_package import (
    WORD,
    WordStyles,
    is_switched_on,
    word_property,
    word_value,
)

_WORD_LEVELS = range(9)
_SYMBOL_LISTS = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalFullWidth": "１２３４５６７８９",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "ganada": "가나다라마바사아자차카타파하",
}
_HAN_COUNTING = (
    "chineseCounting",
    "chineseCountingThousand",
    "japaneseCounting",
    "taiwaneseCountingThousand",
)


class WordNumbers:
    def __init__(self, root: Any, styles: WordStyles) -> None:
        self._styles = styles
        self._lists = {each.get(f"{WORD}numId"): each for each in root.iterfind(f"{WORD}num")}
        self._rules = {each.get(f"{WORD}abstractNumId"): each for each in root.iterfind(f"{WORD}abstractNum")}
        # Lists with the same rules share their counts, by level.
        self._counts: defaultdict[Any, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()
        # Whether some list counts in a script or in words that we write as digits.
        self.is_simplified = False

    def next_label(self, paragraph: Any) -> tuple[int, str] | None:
        """The level and the label of a paragraph in a list. Call it once for each paragraph, in order."""
        sources = self._styles.of_paragraph(paragraph)
        id = word_property(sources, "pPr/numPr/numId")
        if (rules := self._rules_of(id)) is None:
            return None
        depth = _depth_in_list(sources, rules)
        if (level := self._level(id, depth)) is None:
            return None
        counts = self._counts[rules]
        counts[depth] = counts.get(depth, self._start(id, depth) - 1) + 1
        if (id, depth) not in self._begun and word_value(self._override(id, depth), "startOverride"):
            counts[depth] = self._start(id, depth)
        self._begun.add((id, depth))
        for other in _WORD_LEVELS:
            if other < depth:
                counts.setdefault(other, self._start(id, other))
            elif other > depth and depth < int(word_value(self._level(id, other), "lvlRestart") or other):
                counts.pop(other, None)
        if word_value(level, "numFmt") == "bullet":
            return depth, "-"

        def number(place: re.Match[str]) -> str:
            at, is_legal = int(place[1]) - 1, is_switched_on(word_value(level, "isLgl"))
            style = None if is_legal else word_value(self._level(id, at), "numFmt")
            return self._written(counts.get(at, self._start(id, at)), style or "decimal")

        return depth, re.sub("%([1-9])", number, word_value(level, "lvlText") or "")

    def _rules_of(self, id: str | None) -> Any:
        rules = self._rules.get(word_value(self._lists.get(id), "abstractNumId"))
        if style := word_value(rules, "numStyleLink"):
            linked = word_property(list(self._styles.lineage(style)), "pPr/numPr/numId")
            return self._rules.get(word_value(self._lists.get(linked), "abstractNumId"))
        return rules

    def _override(self, id: str | None, depth: int) -> Any:
        return self._lists[id].find(f"{WORD}lvlOverride[@{WORD}ilvl='{depth}']")

    def _level(self, id: str | None, depth: int) -> Any:
        override = self._override(id, depth)
        own = None if override is None else override.find(f"{WORD}lvl")
        return self._rules_of(id).find(f"{WORD}lvl[@{WORD}ilvl='{depth}']") if own is None else own

    def _start(self, id: str | None, depth: int) -> int:
        override = word_value(self._override(id, depth), "startOverride")
        return int(override or word_value(self._level(id, depth), "start") or 0)

    def _written(self, number: int, style: str) -> str:
        if style in ("lowerLetter", "upperLetter") and 0 < number < 1000:
            # After z, Word goes on with aa and bb.
            rounds, letter = divmod(number - 1, 26)
            return list_number(letter + 1, "a" if style == "lowerLetter" else "A") * (rounds + 1)
        if style in ("lowerRoman", "upperRoman"):
            return list_number(number, "i" if style == "lowerRoman" else "I")
        if 0 < number <= len(_SYMBOL_LISTS.get(style, "")):
            return _SYMBOL_LISTS[style][number - 1]
        if style in _HAN_COUNTING and 0 < number < 100:
            tens, ones = (" 一二三四五六七八九"[digit].strip() for digit in divmod(number, 10))
            return f"{tens.strip('一')}十{ones}" if tens else ones
        self.is_simplified |= style not in ("decimal", "decimalZero", "none", "bullet")
        return {"none": "", "bullet": "", "decimalZero": f"{number:02}"}.get(style, str(number))


def _depth_in_list(sources: list[Any], rules: Any) -> int:
    """A level may name the style that belongs to it."""
    by_style = {word_value(level, "pStyle"): level.get(f"{WORD}ilvl") for level in rules.iter(f"{WORD}lvl")}
    for source in sources:
        depth = word_value(source, "pPr/numPr/ilvl") or by_style.get(source.get(f"{WORD}styleId", ""))
        if depth:
            return min(max(int(depth), 0), _WORD_LEVELS[-1])
    return 0
