"""Reads a file's bytes as knowledge does, and as the read node does."""

from graphwright.documents.splitting import split
from graphwright_nodes.kit import ReadOptions
from graphwright_nodes.support.documents.formats import format_of
from graphwright_nodes.support.documents.reader import read_document


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def passages(name, content, encoding=None):
    return split(format_of(name), _bytes(content), encoding)


def reading(name, content, **options):
    return read_document(format_of(name), _bytes(content), ReadOptions(**options))
