"""Reads YAML as JSON values. PyYAML parses it, and we refuse what could be read in two ways."""

import math
import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import yaml

from graphwright.language.document import BadDocument, Path, dotted
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.values import MAX_DEPTH, require_json
from graphwright_nodes.kit import Json

# What all the aliases of a file may repeat, in characters. Each value counts as ten more.
MAX_REPEATED = 2_000_000

_PARSER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_TEXT_TAG = "tag:yaml.org,2002:str"
_WORDS = {
    spelled: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelled in (word, word.title(), word.upper())
}
# The numbers on which YAML 1.1 and 1.2 agree, and those that are a number in only one of them.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]*)|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"([-+]?[0-9]+\.[0-9]*|\.[0-9]+)([eE][-+][0-9]+)?")
_UNCLEAR_NUMBER = re.compile(
    r"[-+]?(([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|0o[0-7]+|0b[01]+|0x[0-9a-fA-F_]+|\.(inf|nan))",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[-+]?[0-9]+")
# YAML forbids these, or takes them for the end of a line.
_MUST_BE_ESCAPED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_LINE_END = re.compile(r"\r\n|[\r\n]")
# In `Order #12`, YAML takes the number for a comment.
_CUT_OFF = re.compile(r" #\w")
_BARE_TEMPLATE = re.compile(r"(^|[:-]\s)\s*\{\{")
_QUOTE_TEMPLATE = "put text that begins with {{ in quotes"


def read_yaml(text: str) -> tuple[Json, dict[str, int]]:
    """The value, and the line of each part by its dotted path. Raises BadDocument or TooLarge."""
    rows = _LINE_END.split(text)
    if odd := _MUST_BE_ESCAPED.search(text):
        row = len(_LINE_END.findall(text, 0, odd.start()))
        raise _fault(f"write the hidden character as \\u{ord(odd[0]):04X}, in double quotes", row)
    reader = _Reader(yaml.parse(text, _PARSER), rows)
    try:
        value = reader.document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, rows) from None
    require_json(value)
    return value, reader.lines


def has_comments(text: str, *, but: str) -> bool:
    """A comment is a # that is in no value. Lines that begin with `but` don't count."""
    try:
        values = [event.value for event in yaml.parse(text, _PARSER) if isinstance(event, yaml.ScalarEvent)]
    except yaml.YAMLError:
        return False  # It was read as JSON.
    marks = sum(row.count("#") for row in _LINE_END.split(text) if not row.startswith(but))
    return marks > "".join(values).count("#")


def _fault(cause: str, row: int) -> BadDocument:
    # As for JSON, a value is never quoted, since it may be a secret.
    return BadDocument(f"This YAML can't be used: {cause} (line {row + 1}).")


def _syntax_fault(error: yaml.MarkedYAMLError, rows: list[str]) -> BadDocument:
    found = min(error.problem_mark.line if error.problem_mark else 0, len(rows) - 1)
    begun = error.context_mark.line if error.context_mark else found
    problem = error.problem or ""
    if re.match(r"[ -]*\t", rows[found]):
        return _fault("indent with spaces, not tabs", found)
    for row in {max(found - 1, 0), begun, found}:
        if row < len(rows) and re.search(r"(^[ -]*|:)\xa0", rows[row]):
            return _fault("replace the no-break space with a plain one", row)
    if _BARE_TEMPLATE.search(rows[found]):
        return _fault(_QUOTE_TEMPLATE, found)
    if rows[found].startswith("```"):
        return _fault("take out the Markdown fence", found)
    if problem.startswith("mapping values are not allowed"):
        return _fault("put text that holds `: ` in quotes, or mend the indentation", found)
    return _fault(f"{problem}, {error.context} from line {begun + 1}" if begun < found else problem, found)


def _weight(value: Json) -> int:
    if isinstance(value, dict):
        return 10 + sum(len(key) + _weight(item) for key, item in value.items())
    if isinstance(value, list):
        return 10 + sum(map(_weight, value))
    return 10 + (len(value) if isinstance(value, str) else 0)


class _Reader:
    """Works on events, so that deep nesting and aliases are refused before anything is built from them."""

    def __init__(self, events: Iterator[Any], rows: list[str]) -> None:
        self.lines: dict[str, int] = {}
        self._events, self._rows = events, rows
        self._anchors: dict[str, Json] = {}
        self._repeated = 0

    def document(self) -> Json:
        documents = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        if next(documents, None) is None:
            raise BadDocument("This file is empty.")
        value = self._value(next(self._events), ())
        for _ in documents:
            if getattr(more := next(self._events), "value", None) != "":
                raise _fault("a second document begins; give each a file of its own", more.start_mark.line)
        return value

    def _value(self, event: Any, path: Path) -> Json:
        row = event.start_mark.line
        if isinstance(event, yaml.AliasEvent):
            return self._repeat(str(event.anchor), path, row)
        is_scalar = isinstance(event, yaml.ScalarEvent)
        if event.tag and not (is_scalar and event.tag == _TEXT_TAG):
            raise _fault("take out the tag, or put text that begins with ! in quotes", row)
        value: Json
        if is_scalar:
            value = event.value if event.style or event.tag else self._plain(event, path)
        elif len(path) >= MAX_DEPTH:
            raise TooLarge(f"YAML may be nested at most {MAX_DEPTH} deep (line {row + 1}).")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(path)
        else:
            value = self._object(path)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _repeat(self, anchor: str, path: Path, row: int) -> Json:
        if anchor not in self._anchors:
            raise _fault("this alias has no anchor before it; put text that begins with * in quotes", row)
        value = self._anchors[anchor]
        self._repeated += _weight(value)
        if self._repeated > MAX_REPEATED:
            raise TooLarge(f"Aliases may repeat at most 2 MB in all (line {row + 1}).")
        require_json(value, len(path))
        return deepcopy(value)

    def _list(self, path: Path) -> list[Json]:
        items: list[Json] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._part(event, (*path, len(items)), event.start_mark.line))
        return items

    def _object(self, path: Path) -> dict[str, Json]:
        found: dict[str, Json] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, row = self._key(event), event.start_mark.line
            if key in found:
                raise _fault(f"the key {key!r:.80} stands twice; keep one of them", row)
            found[key] = self._part(next(self._events), (*path, key), row)
        return found

    def _part(self, event: Any, path: Path, row: int) -> Json:
        # Deeper values, and those under a very long key, are no part of a document's own shape.
        if len(path) <= 8 and all(len(str(part)) < 100 for part in path):
            self.lines[dotted(path)] = row + 1
        return self._value(event, path)

    def _key(self, event: Any) -> str:
        row = event.start_mark.line
        if isinstance(event, yaml.MappingStartEvent):
            raise _fault(_QUOTE_TEMPLATE, row)
        if isinstance(event, yaml.SequenceStartEvent) or not isinstance(key := self._value(event, ()), str):
            raise _fault("a key must be text, so put it in quotes", row)
        if key == "<<" and not getattr(event, "style", True):
            raise _fault("`<<` merges nothing here; write the keys out", row)
        return key

    def _plain(self, event: Any, path: Path) -> Json:
        text, end = event.value, event.end_mark
        if end.line < len(self._rows) and _CUT_OFF.match(self._rows[end.line], end.column):
            raise _fault("put text that holds ` #` in quotes, or a space after a comment's #", end.line)
        if text in _WORDS:
            return _WORDS[text]
        if _INTEGER.fullmatch(text):
            if len(text) > 21 or not -(2**63) <= (whole := int(text, 0)) < 2**64:
                raise _fault("an integer must fit in 64 bits; put it in quotes if it is text", end.line)
            return whole
        if _FLOAT.fullmatch(text) and math.isfinite(number := float(text)):
            return number
        # Digits after a leading zero, as in a postcode, are text.
        if _UNCLEAR_NUMBER.fullmatch(text) and not _DIGITS.fullmatch(text):
            raise _fault("write this number as 1000, 0.5 or 1.0e+3, or quote it if it is text", end.line)
        # Elsewhere, text in the place of a boolean gets an error. Inside a default, nothing has a type.
        if text.lower() in ("yes", "no", "on", "off") and "default" in path[:-1]:
            raise _fault("write true or false, or put this word in quotes if it is text", end.line)
        return text
