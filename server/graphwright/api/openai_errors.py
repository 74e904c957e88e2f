"""Under `/v1`, errors follow OpenAI's reference, because its clients act on them."""

from graphwright_nodes.kit import Json

PREFIX = "/v1/"
# Busy or briefly unavailable. A retry that finds its run already started joins it.
_WORTH_RETRYING = (429, 503)


def openai_status(status: int) -> int:
    return 400 if status == 422 else status


def openai_error(status: int, error: dict[str, Json]) -> dict[str, Json]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    param = error.get("path") or error.get("field")
    code = "rate_limit_exceeded" if error["code"] == "rate-limited" else error["code"]
    return {**error, "code": code, "type": "rate_limit_error" if status == 429 else kind, "param": param}


def retry_header(status: int) -> dict[str, str]:
    """On their own, the clients also retry after a 409 and any 5xx, such as a failed run."""
    return {"X-Should-Retry": "true" if status in _WORTH_RETRYING else "false"}
