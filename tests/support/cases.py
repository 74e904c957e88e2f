"""The cases in `tests/conformance/cases`, and the checks that their steps list."""

import json
import re
from base64 import b64decode
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
import yaml

from graphwright.language.document import parse_document
from graphwright.language.planner import Planner
from tests.support.documents import workflow
from tests.support.services import call

CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted(Path(__file__).parents[1].glob("conformance/cases/*.yaml"))
    for case in yaml.safe_load(file.read_text(encoding="utf-8"))
]


def in_other_mode(case):
    """With independent branches. None if the case has no split, sets its mode, or says why that matters."""
    shorts = [case["workflow"], *case.get("saved", {}).values()]
    if "lockstep_because" in case or "branches" in case["workflow"] or not any(map(_has_split, shorts)):
        return None
    saved = {name: short | {"branches": "independent"} for name, short in case.get("saved", {}).items()}
    return {**case, "workflow": case["workflow"] | {"branches": "independent"}, "saved": saved}


def _has_split(short):
    def splits(plan):
        return plan.has_splits or any(splits(inner) for node in plan.listed for inner in node.graphs)

    return splits(Planner().plan(parse_document(workflow(**short))))


INDEPENDENT_CASES = [
    pytest.param(other, id=f"independent {each.id}")
    for each in CASES
    if (other := in_other_mode(*each.values))
]


def narrowed(got, want, *, exact=False):
    """`got` with only what `want` speaks of, so that pytest can show the difference. "*" is anything."""
    if want == "*":
        return want
    if isinstance(want, dict) and isinstance(got, dict):
        return {k: narrowed(v, want.get(k), exact=exact) for k, v in got.items() if exact or k in want}
    if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        return [narrowed(g, w, exact=exact) for g, w in zip(got, want, strict=True)]
    return got if isinstance(got, bool) == isinstance(want, bool) else repr(got)


def document_of(short, names):
    """`names` holds what each $NAME stands for."""
    return json.loads(re.sub(r"\$([A-Z]+)", lambda name: names[name[1]], json.dumps(workflow(**short))))


def script_of(case):
    """The case's `stub`, as a `Service` takes it."""
    stub = case.get("stub", {})
    return {
        name: [r if isinstance(r, str) else _reply(**r) for r in replies] for name, replies in stub.items()
    }


def _reply(base64=None, encoding="utf-8", type=None, location=None, **reply):
    if base64 or "body" in reply:
        reply["body"] = b64decode(base64) if base64 else reply["body"].encode(encoding)
    if headers := {
        name: value for name, value in {"Content-Type": type, "Location": location}.items() if value
    }:
        reply["headers"] = headers
    if "calls" in reply:
        reply["calls"] = [call(**made) for made in reply["calls"]]
    return reply


def check_output(output, step):
    for field, want in step.get("output", {}).items():
        assert narrowed(output[field], want, exact=field != "messages") == want
    assert sorted(output) == sorted(step.get("output_keys", output))


def check_traffic(service, step):
    requests = service.requests
    for name, count in step.get("calls", {}).items():
        assert len(requests[name]) == count
    for name, count in step.get("keys", {}).items():
        assert len({request["key"] for request in requests[name]} - {None}) == count
    for name, want in step.get("sent", {}).items():
        last = requests[name][-1]
        assert narrowed({**last, "form": dict(parse_qsl(last["body"].decode()))}, want) == want
