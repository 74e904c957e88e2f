"""Tells whether a call asks what a recorded one asked."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from graphwright.language.saved_test import RecordedCall
from graphwright.runtime.calls import changes_outside
from graphwright.saved_tests.likeness import Likeness, Mismatch, without_ids
from graphwright_nodes.core.secrets import MASK
from graphwright_nodes.kit import Json
from graphwright_nodes.support.http.credentials import is_credential, masked_url

Request = dict[str, Json]

_ABSOLUTE = re.compile(r"https?://")


@dataclass(frozen=True)
class Requests:
    likeness: Likeness
    # The test's `complete`.
    is_complete: bool

    def mismatches(self, recorded: RecordedCall, request: Request) -> list[Mismatch]:
        expected, actual = _comparable(recorded.kind, recorded.request), self._checkable(recorded, request)
        return [
            found
            for part in {**expected, **actual}
            for found in self.likeness.mismatches(expected.get(part), actual.get(part), (part,))
        ]

    def has_unchecked_parts(self, recorded: RecordedCall, request: Request) -> bool:
        return self._checkable(recorded, request) != _comparable(recorded.kind, request)

    def _checkable(self, recorded: RecordedCall, request: Request) -> Request:
        """The request without the parts that a test which isn't complete may lack."""
        request, known = _comparable(recorded.kind, request), _comparable(recorded.kind, recorded.request)
        if self.is_complete:
            return request
        if recorded.kind == "answer" and "assignees" not in known:
            return {"message": request["message"]}
        if not (_is_http(recorded.kind, request) and _is_http(recorded.kind, known)):
            return request
        # A run leaves out the connection's base URL, also where the node itself spells it out.
        url, path = request["url"], known["url"]
        is_under_base = "connection" in known and _ABSOLUTE.match(url) and not _ABSOLUTE.match(path)
        headers = {
            name: value
            for name, value in (request["headers"] or {}).items()
            if name in (known["headers"] or ()) or name.lower() != "idempotency-key"
        }
        return {
            **request,
            "url": path if is_under_base and url.endswith(path) else url,
            "headers": headers or None,
        }


def is_an_effect(kind: str, request: Request) -> bool:
    """Whether the call is part of what a run achieves, so that a change to it fails a test."""
    return kind == "write" or changes_outside(kind, request)


def index_key(kind: str, request: Request) -> str:
    """The same for all requests that may be alike."""
    return without_ids(json.dumps([kind, _comparable(kind, request)], sort_keys=True))


def _is_http(kind: str, request: Request) -> bool:
    """Another package's node may use the kind for a request of its own form."""
    forms: dict[str, Json] = {"url": str, "body": str, "headers": dict | None}
    return kind == "http" and all(isinstance(request[p], form) for p, form in forms.items() if p in request)


def _comparable(kind: str, request: Request) -> Request:
    """A secret is masked in a test, so a replay may send its mask, encoded."""
    if not _is_http(kind, request):
        return request
    headers = {
        name: value for name, value in (request.get("headers") or {}).items() if not is_credential(name)
    }
    texts = {"url": masked_url(request.get("url", "")), "body": request.get("body", "")}
    return {
        **request,
        **{part: text.replace(quote(MASK), MASK) for part, text in texts.items()},
        "headers": headers or None,
    }
