"""Turns pages of records into the pieces of a file."""

import codecs
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from pydantic_core import to_json

from graphwright_nodes.support.writing.csv_file import csv_lines


def as_json_lines(pages: Iterable[Sequence[BaseModel]]) -> Iterator[bytes]:
    for page in pages:
        yield b"".join(to_json(item) + b"\n" for item in page)


def as_csv(columns: Iterable[str], pages: Iterable[Sequence[BaseModel]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + csv_lines([columns]).encode()
    for page in pages:
        yield csv_lines(item.model_dump(mode="json").values() for item in page).encode()
