"""Schemathesis sends each route right and wrong requests. GRAPHWRIGHT_TEST_SEEDS makes them more."""

import os
from contextlib import suppress

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.core.control import SkipTest

from graphwright.examples import gallery

EXAMPLES = int(os.environ.get("GRAPHWRIGHT_TEST_SEEDS", "60")) // 10


def reach_only_our_service(case, service):
    """Whatever could become an address is our own service, or no address at all."""
    for key in ("base_url", "url"):
        if isinstance(case.body, dict) and ":" in str(case.body.get(key, "")):
            case.body[key] = service.url
    # Without a connection, the local extra would look for the model on its hub.
    if isinstance(case.body, dict) and isinstance(case.body.get("embeddings"), dict):
        case.body["embeddings"]["connection"] = "unknown"


@pytest.mark.timeout(1800)
def test_no_request_gets_a_500(fresh_server, service):
    server, document = fresh_server, gallery()["expense-approval"]
    run = server.run(document)
    ids = {"workflows": run["workflow"], "runs": run["id"], "approvals": run["approvals"][0]["id"]}
    server.answer(run["approvals"][0])
    server.ok("POST", f"/api/workflows/{run['workflow']}/versions", {})
    schema = schemathesis.openapi.from_dict(server.ok("GET", "/api/openapi.json"))
    operations = sorted(
        (found.ok() for found in schema.get_all_operations()), key=lambda o: o.method == "delete"
    )
    failures, tried = {}, set()

    def send(case):
        reach_only_our_service(case, service)
        if (resource := case.path.split("/")[2]) in ids and "{id}" in case.path:
            case.path_parameters = {**case.path_parameters, "id": ids[resource]}
        response = case.call(
            base_url=server.url, headers={"Authorization": f"Bearer {server.token}"}, timeout=120
        )
        tried.add(case.operation.label)
        if response.status_code >= 500:
            failures[case.operation.label] = (case.path_parameters, case.query, case.body)

    bounded = settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            # A route that takes nothing has nothing that could be sent wrong.
            with suppress(Unsatisfiable, SkipTest):
                bounded(given(operation.as_strategy(mode))(lambda case: send(case)))()

    assert failures == {}, server.log
    assert len(tried) == len(operations)
