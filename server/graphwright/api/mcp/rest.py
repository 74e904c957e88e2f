"""Calls the API's own routes as the sender of the MCP request, so that a tool passes the same guard."""

import io
import json
from urllib.parse import quote, urlencode

from flask import Response, current_app, request

from graphwright.api.json_app import handle_error
from graphwright_nodes.kit import Json

# The headers that say who sends a request, and to where.
_PASSED_ON = ("HTTP_HOST", "HTTP_AUTHORIZATION", "HTTP_COOKIE", "HTTP_X_GRAPHWRIGHT_")


class Refused(Exception):
    """A tool can't do what it was asked. The message is for the model, and `error` is the route's, if any."""

    def __init__(self, message: str, error: dict[str, Json] | None = None) -> None:
        super().__init__(message)
        self.error = error or {}


def send(method: str, *path: str, body: bytes = b"", workspace: str | None = None, **query: Json) -> Response:
    """`path` is the parts after /api. A part is often a model's text, so it can't lead to another route."""
    if unusable := [part for part in path if not part or quote(part, safe="") != part]:
        raise Refused(f"{unusable[0]!r:.80} is not an id.")
    environ = {
        key: value
        for key, value in request.environ.items()
        if key.startswith(_PASSED_ON) or not key.startswith(("HTTP_", "CONTENT_", "werkzeug."))
    }
    environ |= {
        "REQUEST_METHOD": method,
        "PATH_INFO": "/".join(["/api", *path]),
        "QUERY_STRING": urlencode({name: value for name, value in query.items() if value is not None}),
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": io.BytesIO(body),
        **({"HTTP_X_GRAPHWRIGHT_WORKSPACE": workspace} if workspace else {}),
    }
    # Without an app context of its own, the route would share this request's `g`.
    with current_app.app_context(), current_app.request_context(environ):
        response = current_app.full_dispatch_request()
    if response.status_code >= 400:
        raise _refused(response)
    return response


def call(method: str, *path: str, body: Json = None, **options: Json) -> Json:
    data = b"" if body is None else json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
    return send(method, *path, body=data, **options).get_json()


def as_refused(error: Exception) -> Refused:
    """Any error, in the words that a route would give for it."""
    return error if isinstance(error, Refused) else _refused(current_app.make_response(handle_error(error)))


def _refused(response: Response) -> Refused:
    error = response.get_json()["error"]
    message = f"{error['code']}: {error['message']}"
    if "retry_after" in error:
        message += f" Retry after {error['retry_after']} seconds."
    if "run" in error:
        message += f" The run is {error['run']}."
    return Refused(message, error)
