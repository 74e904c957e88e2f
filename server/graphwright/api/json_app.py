"""Reads JSON requests, and writes JSON responses and errors."""

import logging
import threading
from typing import Any

from flask import Request, Response, request
from flask.typing import ResponseReturnValue
from flask_openapi3 import OpenAPI
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.routing import BaseConverter

from graphwright.api import openai_errors
from graphwright.api.blueprints import LazyBlueprint
from graphwright.api.refusals import STATUSES, Malformed
from graphwright.errors import OverLimit, Refusal, Unavailable, bad_input
from graphwright.language.document import BadDocument, dotted, plain_words, read_json
from graphwright.storage.database import is_refusal
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Json

log = logging.getLogger(__name__)


def request_body() -> bytes:
    # Werkzeug silently cuts a chunked body at its limit. One more byte shows that it was too long.
    request.max_content_length = MAX_VALUE_BYTES + 1
    if len(data := request.get_data()) > MAX_VALUE_BYTES:
        raise RequestEntityTooLarge
    return data


def json_object(data: bytes) -> dict[str, Any]:
    try:
        body = read_json(data or b"{}")
    except BadDocument as error:
        raise Malformed("bad-json", str(error)) from None
    if not isinstance(body, dict):
        raise Malformed("bad-json", "The request's body must be a JSON object.")
    return body


class JsonRequest(Request):
    def get_json(self, force: bool = False, silent: bool = False, cache: bool = True) -> Any:
        return json_object(request_body())


class AnyText(BaseConverter):
    """`<text:name>` takes the rest of a path, with any slashes and line breaks, and may be empty."""

    regex = r"[\s\S]*"
    part_isolating = False


class JsonApp(OpenAPI):
    """Routes return Pydantic models."""

    request_class = JsonRequest
    _describing = threading.Lock()

    @property
    def api_doc(self) -> dict[str, Any]:
        with self._describing:
            if not self.spec_json:
                for routes in self.blueprints.values():
                    if isinstance(routes, LazyBlueprint):
                        self._describe(routes)
            return super().api_doc

    def _describe(self, routes: LazyBlueprint) -> None:
        routes.describe()
        self.tags.extend([tag for tag in routes.tags if tag not in self.tags])
        for path, item in routes.paths.items():  # Two blueprints may share a path.
            methods = {method: getattr(item, method) for method in item.model_fields_set}
            self.paths[path] = self.paths.get(path, item).model_copy(update=methods)
        self.components_schemas.update(routes.components_schemas)

    def make_response(self, rv: Any) -> Response:
        body, *rest = rv if isinstance(rv, tuple) else (rv,)
        if isinstance(body, BaseModel | dict):
            body = Response(to_json(body), mimetype="application/json")
        return super().make_response((body, *rest) if rest else body)


def _error_response(status: int, error: dict[str, Json], path: str) -> Response:
    headers = {}
    if path.startswith(openai_errors.PREFIX):
        status, headers = openai_errors.openai_status(status), openai_errors.retry_header(status)
        error = openai_errors.openai_error(status, error)
    response = Response(to_json({"error": error}), status, headers, mimetype="application/json")
    response.retry_after = error.get("retry_after")
    return response


def refuse(refusal: Refusal, path: str | None = None) -> Response:
    """Give the request's `path` where Flask has no request yet."""
    return _error_response(STATUSES[type(refusal)], refusal.as_json(), request.path if path is None else path)


def refuse_invalid(error: ValidationError) -> Response:
    problem = error.errors()[0]  # Never quote its input, which may be a secret.
    path = dotted(problem["loc"])
    return refuse(bad_input(f"{path}: {plain_words(problem)}.", path=path))


def handle_error(error: Exception) -> ResponseReturnValue:
    match error:
        case Refusal():
            return refuse(error)
        case BadDocument():
            return refuse(bad_input(str(error), path=error.path))
        case TooLarge():
            return refuse(OverLimit("too-large", str(error)))
        case RequestEntityTooLarge():
            is_chat = request.path == "/v1/chat/completions"
            advice = " Upload a larger file to /api/files, and send its id as a `file_id`." * is_chat
            return refuse(OverLimit("too-large", f"A request may be at most 10 MB.{advice}"))
        case HTTPException(code=int(status)):
            fault = {"code": error.name.lower().replace(" ", "-"), "message": error.description or ""}
            response = _error_response(status, fault, request.path)
            response.headers.extend((key, value) for key, value in error.get_headers() if key == "Allow")
            return response
    log.error("A request failed", exc_info=error)
    if isinstance(error, DBAPIError) and error.connection_invalidated:
        message = "The connection to the database broke, so this may or may not have been done. Try again."
        return refuse(Unavailable("storage", message))
    if isinstance(error, DBAPIError) and is_refusal(error):
        return refuse(Unavailable("storage", f"The database refused, so nothing was changed: {error.orig}."))
    message = "Graphwright itself failed. The server's log has the details."
    return _error_response(500, {"code": "internal", "message": message}, request.path)
