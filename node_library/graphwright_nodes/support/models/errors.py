"""A model service's refusal as an error that has its words and says what to do."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from graphwright_nodes.core.values import parse_json
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.exchange import refusal

REFUSAL = "Refusal"  # The error's type when a filter or the model itself said no.
UNSUPPORTED_FILE = "UnsupportedFile"  # Its type when this model can't get a file.

_FILTERED = r"moderation|flagged|content.?(filter|policy|management)|data_?inspection"
# A stream's own lines, and a chunk that lacks its end.
_FRAMING = re.compile(r"(event|id|retry)?:|\[DONE]|\{.")
# Services quote the request, whole or by its start and end.
_QUOTED_BYTES = re.compile(r"(?<=base64,)[\w+/=\\.-]+|[A-Za-z0-9+/\\]{80,}=*")
_FILE_KINDS = r"\b(image|vision|audio|multi-?modal|pdf)"
_NO_FILES = re.compile(
    rf"(not support|unsupported|not a |unknown variant|no endpoints|missing data).{{0,40}}{_FILE_KINDS}"
    rf"|{_FILE_KINDS}.{{0,40}}(not|only) supported",
    re.I,
)
# Each service has its own error codes, so we read its message. The first match counts.
_ADVICE = {
    r"^401|(invalid|incorrect).{0,9}api.?key|api.?key.{0,9}(invalid|not valid)": (
        "The key of the connection {name} was refused. Enter a valid one."
    ),
    r"^402|current quota|insufficient.(quota|balance|credits)|credit balance": (
        "The account behind {name} has no credit or quota left. Top it up, or use another connection."
    ),
    r"^403": "The service doesn't allow this request for the connection {name}.",
    r"^429": "The service's rate limit was reached. Wait, or give the node more attempts.",
    r"^413|context.(length|size|window)|too long|too many tokens|input (length|token count)": (
        "The input is too long for this model. Shorten the prompt, or limit the history."
    ),
    r"not support(ed)? (tool|function)|tool.{0,30}(not supported|requires)": (
        "This model can't call tools. Pick another, or check the provider of {name}."
    ),
    r"response_format|json_schema|output_config.format": (
        "The service refused the reply's shape. Check it, or change Structured output on {name}."
    ),
    r"reasoning.effort|thinking.level|support thinking": (
        "This model doesn't take that reasoning effort. Pick another, or clear the setting."
    ),
    r"temperature": "This model doesn't take that temperature. Clear the setting.",
    r"^404|model\b.{0,80}(not (exist|found)|not a valid)|(unknown|invalid) model": (
        "The model wasn't found. Check its name, and the provider and base URL of {name}."
    ),
}


def service_words(body: Json) -> str:
    """The message in an error of any shape."""
    if isinstance(body, list):
        return " ".join(map(service_words, body))
    if not isinstance(body, dict):
        return str(body)
    keys = ("error", "message", "detail", "msg", "status_msg", "errors")
    said = next(filter(None, map(body.get, keys)), None)
    words = service_words(said) if said else json.dumps(body, ensure_ascii=False)
    # OpenRouter keeps the words of the service behind it here.
    return f"{words} {service_words(body['metadata'])}" if said and body.get("metadata") else words


def _is_filter(text: str) -> bool:
    # An error about a schema may quote a key such as `flagged`.
    return bool(re.search(_FILTERED, text, re.I)) and "schema" not in text.lower()


def quotable(connection: Connection, text: str) -> str:
    """Without secrets, and without the bytes of files."""
    return _QUOTED_BYTES.sub("...", connection.redact(text))


def service_error(connection: Connection, status: int, text: str, headers: Mapping[str, str]) -> NodeError:
    words = text = quotable(connection, text)
    with suppress(ValueError):
        words = service_words(parse_json(text))
    is_filter = _is_filter(text)
    # Some local servers answer this with status 500.
    if status in (400, 404, 415, 422, 500, 501) and not is_filter and _NO_FILES.search(words):
        message = (
            f"This model doesn't take such a file. Pick another, or change Files on `{connection.name}`."
        )
        message += f" The service said: {words[:500]}"
        return NodeError("model-error", message, type=UNSUPPORTED_FILE, status=status)
    matching = (advice for sign, advice in _ADVICE.items() if re.search(sign, f"{status} {words}", re.I))
    advice = next(matching, None) if status < 500 else None
    advice = "The service's content filter refused this request." if is_filter else advice
    advice = advice or f"The model's service answered with status {status}."
    message = f"{advice.format(name=f'`{connection.name}`')} The service said: {words[:500]}"
    return refusal("model-error", message, status, headers, REFUSAL if is_filter else "APIStatusError")


def error_in_reply(connection: Connection, text: bytes) -> NodeError | None:
    """The error in an answer, or in one line of a stream, that came with status 200."""
    if b'"error"' not in text:
        return None
    try:
        body = parse_json(text.decode().removeprefix("data:"))
        parts = [body, body.get("response") or {}, *(body.get("choices") or ())]
        error = next(filter(None, (part.get("error") for part in parts)), None)
    except (ValueError, AttributeError, TypeError):
        return None
    error = error or (body.get("type") == "error" and body)
    return _error_of_reply(connection, error) if error else None


def error_at_end(connection: Connection, lines: Iterable[bytes]) -> NodeError | None:
    """Why a reply with status 200 didn't finish, if its last lines say so in a shape of the service's own."""
    plain = []
    for line in lines:
        text = re.sub("^(data|error):", "", line.decode(errors="replace")).strip()
        try:
            body = parse_json(text)
        except ValueError:
            plain += [] if _FRAMING.match(text) else text.split()
            continue
        for part in [body, *body.values()] if isinstance(body, dict) else ():
            said = map(part.get, ("message", "msg", "status_msg", "detail")) if isinstance(part, dict) else ()
            if any(words and isinstance(words, str) for words in said):
                return _error_of_reply(connection, part)
    return _error_of_reply(connection, " ".join(plain)) if plain else None


def _error_of_reply(connection: Connection, error: Json) -> NodeError:
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and 400 <= code < 600:
        return service_error(connection, code, json.dumps(error), {})
    words = quotable(connection, service_words(error))[:500]
    is_filter = _is_filter(quotable(connection, str(error)))
    message = f"The model's service failed during its answer. It said: {words}"
    return NodeError(
        "model-error", message, type=REFUSAL if is_filter else "APIError", transient=not is_filter
    )
