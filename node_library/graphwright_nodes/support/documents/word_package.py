"""The parts of a DOCX file, and its styles. Elements are from lxml."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from graphwright_nodes.support.documents.results import Unreadable

# More would take minutes.
_MAX_WORD_TAGS = 3_000_000
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT_WORD = b"http://purl.oclc.org/ooxml/wordprocessingml/main"


def word_value(element: Any, path: str) -> str | None:
    """The `w:val` at a path such as "rPr/vanish". A switch without one is on."""
    found = None if element is None else element.find("/".join(WORD + name for name in path.split("/")))
    return None if found is None else str(found.get(f"{WORD}val", "1"))


def is_switched_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def relation_id(element: Any, name: str = "id") -> str:
    return next(
        (value for key, value in element.attrib.items() if key.endswith(f"relationships}}{name}")), ""
    )


class WordPackage:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._names = set(self._archive.namelist())
        self._relations: dict[str, dict[str, tuple[str, str]]] = {}
        self.main = self.part_of_kind("officeDocument", "") or "word/document.xml"

    def xml(self, part: str | None) -> Any:
        """A part that is missing is an empty element."""
        from lxml import etree

        if part not in self._names:
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        data = self._archive.read(str(part)).replace(_STRICT_WORD, WORD[1:-1].encode())
        if data.count(b"<") > _MAX_WORD_TAGS:
            raise Unreadable(f"This document is too long: it has over {_MAX_WORD_TAGS:,} tags. Split it up.")
        return etree.fromstring(data, parser)

    def relations(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by id."""
        if part not in self._relations:
            folder = posixpath.join("/", posixpath.dirname(part))
            self._relations[part] = {
                each.get("Id"): (
                    posixpath.basename(each.get("Type", "")),
                    posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/"),
                )
                for each in self.xml(_relations_part(part))
            }
        return self._relations[part]

    def related(self, part: str, id: str) -> Any:
        return self.xml(self.relations(part).get(id, ("", ""))[1])

    def part_of_kind(self, kind: str, owner: str | None = None) -> str | None:
        relations = self.relations(self.main if owner is None else owner).values()
        return next((name for each, name in relations if each == kind and name in self._names), None)

    def with_only(self, parts: dict[str, Any]) -> io.BytesIO:
        """A DOCX file of these parts, with their links."""
        from lxml import etree

        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, root in parts.items():
                archive.writestr(name, etree.tostring(root, encoding="utf-8"))
            for name in self._names.intersection(map(_relations_part, ["", *parts])):
                archive.writestr(name, self._archive.read(name))
        return file


def _relations_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class WordStyles:
    def __init__(self, root: Any) -> None:
        self._by_id = {style.get(f"{WORD}styleId"): style for style in root.iterfind(f"{WORD}style")}
        self._defaults = root.find(f"{WORD}docDefaults/{WORD}rPrDefault")
        usual = root.find(f"{WORD}style[@{WORD}type='paragraph'][@{WORD}default='1']")
        self._usual = None if usual is None else usual.get(f"{WORD}styleId")

    def lineage(self, id: str | None) -> Iterator[Any]:
        """A style, and those that it is based on."""
        seen = set()
        while id in self._by_id and id not in seen:
            seen.add(id)
            yield self._by_id[id]
            id = word_value(self._by_id[id], "basedOn")

    def of_paragraph(self, paragraph: Any) -> list[Any]:
        """What sets a paragraph's properties, the strongest first."""
        return [paragraph, *self.lineage(word_value(paragraph, "pPr/pStyle") or self._usual)]

    def of_run(self, run: Any) -> list[Any]:
        """What sets the properties of a run, or of a paragraph's mark if `run` is its `pPr`."""
        paragraph, table = (next(run.iterancestors(WORD + name), None) for name in ("p", "tbl"))
        return [
            run,
            *self.lineage(word_value(run, "rPr/rStyle")),
            *self.of_paragraph(paragraph)[1:],
            *self.lineage(word_value(table, "tblPr/tblStyle")),
            self._defaults,
        ]


def word_property(sources: list[Any], path: str) -> str | None:
    return next((value for source in sources if (value := word_value(source, path)) is not None), None)
