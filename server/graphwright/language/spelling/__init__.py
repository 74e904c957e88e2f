"""A workflow file is spelled as JSON or as YAML. Both give the same document."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from graphwright.language.document import BadDocument, parse_document, read_json
from graphwright.language.spelling.reading import has_comments, read_yaml
from graphwright.language.spelling.writing import write_yaml
from graphwright_nodes.kit import Json

__all__ = ["YAML_SUFFIXES", "Spelled", "decoded", "has_comments", "read_spelled", "write_yaml"]

YAML_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Spelled:
    value: Json
    # In YAML, the line of each value, by its path as errors give it.
    lines: Mapping[str, int] = field(default_factory=dict)

    def placed(self, error: BadDocument) -> BadDocument:
        """The error with the line of its value or, if that is missing, of the nearest one around it."""
        path = error.path
        while path and path not in self.lines:
            path = path[: max(path.rfind("."), path.rfind("["), 0)]
        return BadDocument(f"{error.reason} (line {self.lines[path]})", error.path) if path else error

    def document(self) -> dict[str, Json]:
        """The value, if it has the shape of a workflow. Raises BadDocument or TooLarge."""
        try:
            parse_document(self.value)
        except BadDocument as error:
            raise self.placed(error) from None
        return dict(self.value)


def decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise BadDocument("This is not valid Unicode text. Save it as UTF-8.") from None


def read_spelled(data: bytes, suffix: str = "") -> Spelled:
    """Without a suffix that tells, what begins as JSON does is JSON. Raises BadDocument or TooLarge."""
    text, suffix = decoded(data), suffix.lower()
    if suffix == ".json" or text.lstrip()[:1] in ("{", "[", "/", "`", ""):
        try:
            return Spelled(read_json(data))
        except BadDocument:
            if suffix not in YAML_SUFFIXES:
                raise
    return Spelled(*read_yaml(text))
