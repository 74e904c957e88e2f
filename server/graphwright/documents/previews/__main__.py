"""The child process. It reads a file on stdin, and prints its preview."""

import json
import sys
from contextlib import redirect_stdout
from typing import Any

from graphwright.documents.limits import limit_resources
from graphwright.documents.previews import MAX_SECONDS, REFUSED
from graphwright_nodes.support.documents.results import Unreadable


def _preview(task: str, options: dict[str, Any]) -> bytes:
    if task == "excerpt":
        from graphwright.documents.previews.excerpts import excerpt

        return json.dumps(excerpt(sys.stdin.buffer, **options)).encode()
    from graphwright.documents.previews.pages import page_picture, page_sizes

    if task == "page_sizes":
        return json.dumps(page_sizes(sys.stdin.buffer)).encode()
    return page_picture(sys.stdin.buffer, **options)


limit_resources(MAX_SECONDS)
try:
    # Some parsers print their complaints.
    with redirect_stdout(sys.stderr):
        made = _preview(sys.argv[1], json.loads(sys.argv[2]))
except Unreadable as error:
    sys.stdout.buffer.write(str(error).encode(errors="replace"))
    sys.exit(REFUSED)
sys.stdout.buffer.write(made)
