"""Turns an exception into what the step shows."""

import traceback
from typing import Any

from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.names import is_in_project, relative_path

_MAX_MESSAGE = 2000
_MAX_TRACEBACK = 20_000


def describe_failure(error: BaseException) -> dict[str, Any]:
    """{code, type, message} and, unless it is a refusal, {file, line, traceback}."""
    if isinstance(error, Refusal):
        return {"code": error.code, "type": error.type, "message": error.message}
    report = traceback.TracebackException.from_exception(error)
    own = [frame for frame in report.stack if is_in_project(frame.filename)]
    file, line, text = None, None, _error_text(error)
    if isinstance(error, SyntaxError) and error.filename and is_in_project(error.filename):
        file, line, text = relative_path(error.filename), error.lineno, error.msg
        del report.stack[: report.stack.index(own[0]) if own else None]
    elif own:
        file, line = relative_path(own[-1].filename), own[-1].lineno
        del report.stack[: report.stack.index(own[0])]
    kind = type(error).__name__
    message = f"{kind}: {text[:_MAX_MESSAGE]}" if text else kind
    return {
        "code": "code-error",
        "type": kind,
        "message": f"{message} ({file}, line {line})" if file else message,
        "file": file,
        "line": line,
        "traceback": "".join(report.format())[-_MAX_TRACEBACK:],
    }


def _error_text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # noqa: BLE001
        return ""
