"""The child process. It reads a file on stdin, and prints [null, ANSWER] or [ERROR, MESSAGE] as JSON."""

import json
import sys
from contextlib import redirect_stdout

from graphwright.documents import MAX_SECONDS
from graphwright.documents.limits import limit_resources
from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.formats import DOCUMENT_FORMATS
from graphwright_nodes.support.documents.reader import read_document
from graphwright_nodes.support.documents.results import Unreadable


def _answer(kind: str, data: bytes, options: ReadOptions) -> tuple[str | None, object]:
    format = next(each for each in DOCUMENT_FORMATS if each.name == kind)
    try:
        if not options.for_search:
            return None, read_document(format, data, options)
        from graphwright.documents.splitting import split

        return None, split(format, data, options.encoding)
    except Unreadable as error:
        return type(error).__name__, str(error)


limit_resources(MAX_SECONDS)
# Some parsers print their complaints.
with redirect_stdout(sys.stderr):
    answer = _answer(sys.argv[1], sys.stdin.buffer.read(), ReadOptions(**json.loads(sys.argv[2])))
sys.stdout.write(json.dumps(answer))
