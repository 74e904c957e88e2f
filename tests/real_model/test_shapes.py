import pytest

from tests.support.documents import workflow

pytestmark = pytest.mark.real_model

PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string", "maxLength": 30}, "pet": {"enum": ["cat", "dog"]}},
    "required": ["name", "pet"],
    "additionalProperties": False,
}


@pytest.fixture(autouse=True)
def connected(server, real_model):
    server.ok("PUT", "/api/connections/default", real_model)


def test_classify_takes_one_of_its_ports(server):
    classes = [
        {"port": "refund", "description": "Wants money back."},
        {"port": "other", "description": "Else."},
    ]
    node = {
        "classify": {"prompt": "I want a refund.", "classes": classes, "output": "kind", "temperature": 0}
    }
    chains = "START -> sort.refund -> refund", "sort.other -> other"
    document = workflow(*chains, state={"kind": "string"}, nodes={"sort": node}, marks=["refund", "other"])
    run = server.run(document, wait=900)
    assert run["output"]["log"] == [run["output"]["kind"]], run["error"]
    assert "estimated" not in run["usage"]


@pytest.mark.parametrize("kind", ["llm", "agent"])
def test_a_shaped_reply_fits_its_schema(server, kind):
    config = {"prompt": "Ada has a cat. Who has which pet?", "output": "person", "schema": PERSON}
    if kind == "agent":
        config["tools"] = [
            {"kind": "code", "name": "today", "source": "def run(state):\n    return 'Monday'"}
        ]
    node = {kind: {**config, "temperature": 0, "max_tokens": 120}}
    run = server.run(
        workflow("START -> read -> END", state={"person": "object"}, nodes={"read": node}), wait=900
    )
    assert run["status"] == "succeeded", run["error"]
    assert set(run["output"]["person"]) == {"name", "pet"}


def test_a_prompt_past_the_context_says_so(server):
    node = {"llm": {"prompt": "{{ 'tea and cups ' * 3000 }}", "output": "reply"}}
    run = server.run(
        workflow("START -> ask -> END", state={"reply": "string"}, nodes={"ask": node}), wait=900
    )
    assert "too long for this model" in run["error"]["message"]
