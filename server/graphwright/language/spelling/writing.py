"""Writes JSON values as YAML for review. Each line of a text is one line of the file, however long."""

import math
import re
from typing import Any

import yaml

from graphwright_nodes.kit import Json

# What YAML can't hold as it is, and the marks that would show a reviewer the text in another order.
_ODD = "\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff\U0010ffff"
_HAS_ODD = re.compile(f"[{_ODD}]")
_TO_ESCAPE = re.compile(f'[{_ODD}"\\\\\t\n]')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Some version of YAML may read these as something other than text.
_MAY_NOT_BE_TEXT = re.compile(r"[-+.0-9].*|y|n|yes|no|on|off|true|false|null", re.IGNORECASE)


def write_yaml(value: Json) -> str:
    text: str = yaml.dump(value, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=math.inf)
    return text


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return _SHORT_ESCAPES.get(found[0]) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}")


class _Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def choose_scalar_style(self) -> str:
        """PyYAML gives up on a block for one tab or trailing space, although a block keeps both."""
        event: Any = self.event
        text, usual = event.value, super().choose_scalar_style()
        if not event.tag.endswith(":str"):
            return str(usual)
        if _HAS_ODD.search(text):
            return '"'
        if "\n" in text:
            return "|" if text.strip() and not self.simple_key_context else '"'
        if not usual and not _MAY_NOT_BE_TEXT.fullmatch(text):
            return ""
        return "'" if usual != '"' and ('"' in text or "\\" in text) else '"'

    def determine_block_hints(self, text: str) -> str:
        # libyaml can't work out the indentation of a block that begins with a tab.
        return str(super().determine_block_hints(" " + text if text.startswith("\t") else text))

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        first, *others = re.split(r"(?<=\n)(?=.)", text, flags=re.DOTALL) if split else [text]
        self.write_indicator('"' + _TO_ESCAPE.sub(_escape, first), True)
        for line in others:
            # A backslash joins two lines, and another keeps a leading space from being indentation.
            self.write_indicator("\\", False)
            self.write_indent()
            self.write_indicator("\\" * line.startswith(" ") + _TO_ESCAPE.sub(_escape, line), False)
        self.write_indicator('"', False)


def _list(writer: _Writer, items: list[Json]) -> yaml.Node:
    """A position stays on one line, so that moving a node is one line of a diff."""
    is_point = len(items) == 2 and all(type(item) in (int, float) for item in items)
    return writer.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_point)


_Writer.add_representer(list, _list)
