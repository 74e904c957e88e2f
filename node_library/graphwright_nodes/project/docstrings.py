"""Reads what a docstring says of the parameters, in Google's, Sphinx's or NumPy's style."""

import inspect
import re
from collections.abc import Collection

_PARAMETER_HEADING = re.compile(
    r"^(?:(?:Keyword )?(?:Args|Arguments|Parameters|Params):|Parameters\n-{3,})[ \t]*\n", re.MULTILINE
)
_SPHINX_FIELD = re.compile(r"^:(param|arg|type) +(?:[^:\n]* )?(\w+):(.*(?:\n[ \t]+.*)*)\n?", re.MULTILINE)


def split_docstring(docstring: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The text without its part about the parameters, and each parameter's description."""
    text = inspect.cleandoc(docstring) + "\n"
    found = {name: about for tag, name, about in _SPHINX_FIELD.findall(text) if tag != "type"}
    text = _SPHINX_FIELD.sub("", text)
    while heading := _PARAMETER_HEADING.search(text):
        is_numpy = "---" in heading[0]
        # In NumPy's style, the entries aren't indented, and a type follows each name.
        entry = re.compile(
            r"\n*\*{0,2}(\w+)(?: *:.+)?\n(?!---)((?:[ \t]+.*\n)*)"
            if is_numpy
            else r"\n*(?P<indent>[ \t]+)(?:- )?\*{0,2}(\w+)(?: *\(.*?\))? *:(.*\n(?:(?P=indent)[ \t]+.*\n)*)"
        )
        end = heading.end()
        while match := entry.match(text, end):
            (name, about), end = match.groups()[-2:], match.end()
            found[name] = about
        text = text[: heading.start()] + text[end:]
    described = {name: " ".join(about.split()) for name, about in found.items() if name in names}
    return re.sub(r"\n{3,}", "\n\n", text).strip(), described
