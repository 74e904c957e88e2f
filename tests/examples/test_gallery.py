import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from graphwright.examples import gallery
from graphwright.language.checks import check
from graphwright.reference import node_reference
from tests.support import invoices
from tests.support.exports import python_of
from tests.support.people import Colleague
from tests.support.server import clean_environment

EXAMPLES = gallery()


@pytest.fixture(scope="module")
def signers(team):
    return {name: Colleague(team, "builder", name) for name in ("finance", "budget")}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_no_diagnostic(name):
    assert check(EXAMPLES[name]).diagnostics == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_names_its_input_and_output_and_keeps_its_workings_to_itself(name):
    example = EXAMPLES[name]
    assert example["input"]
    assert example["output"]
    workings = {"revisions", "tries", "problem", "draft", "feedback", "comment", "passages", "orders"}
    assert workings.isdisjoint([*example["input"], *example["output"]])


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_independent_branches(name):
    workflows = EXAMPLES[name], *EXAMPLES[name].get("workflows", {}).values()
    assert {workflow["branches"] for workflow in workflows} == {"independent"}


def test_the_first_example_needs_no_model(server):
    first, second, *_ = server.ok("GET", "/api/examples")["items"]
    assert (first["id"], first["needs_model"], second["needs_model"]) == ("expense-approval", False, True)


def test_the_node_reference_is_up_to_date():
    assert (Path(__file__).parents[2] / "docs/nodes.md").read_text() == node_reference(), "Run make generate."


def test_expense_approval(server):
    example = EXAMPLES["expense-approval"]
    assert server.run(example, {"items": [{"what": "Tea", "amount": 4}]})["output"]["total"] == 4
    declined = server.answer(server.run(example)["approvals"][0], "rejected", comment="No receipt")
    assert declined["output"]["outcome"] == "Declined: No receipt"


def test_article(server, model):
    model.say("Outline", "First", "REVISE: short", "Second", "PASS", "Third", "PASS")
    run = server.run(EXAMPLES["article"])
    assert run["approvals"][0]["values"] == {
        "history": ["Drafted 1 words", "Reviewed: REVISE: short", "Revised to 1 words", "Reviewed: PASS"],
        "article": "Second",
    }
    run = server.answer(run["approvals"][0], "rejected", comment="Add an example")
    assert "Add an example" in model.requests["model"][5]["json"]["messages"][0]["content"]
    assert server.answer(run["approvals"][0])["output"] == {"article": "Third"}


@pytest.mark.parametrize(
    ("input", "team"), [({}, "Billing"), ({"severity": "outage"}, "On call"), ({"subject": "Hi"}, "Support")]
)
def test_conditional_entry(server, input, team):
    assert server.run(EXAMPLES["conditional-entry"], input)["output"]["team"] == team


def test_extraction(server, model):
    def order(total):
        return json.dumps({"shop": "Corner Café", "lines": [{"what": "Coffee", "amount": 7}], "total": total})

    model.say("not JSON", order(9), order(7))
    assert server.run(EXAMPLES["extraction"])["output"] == {"order": json.loads(order(7))}
    assert "add up to 7, not 9" in model.requests["model"][2]["json"]["messages"][-1]["content"]
    model.say("never JSON")
    assert server.run(EXAMPLES["extraction"])["error"]["code"] == "stopped"


def test_research_finds_remedies_while_the_other_branch_is_slow(server, model):
    has_remedies = threading.Event()

    def answer(request):
        prompt = request["json"]["messages"][-1]["content"]
        if prompt.startswith("Suggest"):
            has_remedies.set()
        elif "strongest benefits" in prompt:
            return "In time" if has_remedies.wait(20) else "Held up"
        return prompt

    model.say(answer)
    summary = server.run(EXAMPLES["research"])["output"]["summary"]
    assert "Benefits:\nIn time" in summary
    assert "Remedies:\nSuggest" in summary
    assert len(model.requests["model"]) == 4


@pytest.mark.parametrize(
    ("choices", "status"),
    [
        (["approved", "approved"], "Scheduled"),
        (["approved", "rejected"], "On hold"),
        (["rejected", "rejected"], "Declined"),
    ],
)
def test_two_sign_offs(team, signers, choices, status):
    run = team.run(EXAMPLES["two-sign-offs"])
    for approval, choice in zip(run["approvals"], choices, strict=True):
        signers[approval["node"]].answer(approval, choice)
    assert team.ended(run)["output"]["status"].startswith(status)


def test_two_sign_offs_take_two_people_who_did_not_start_the_run(team, signers):
    finance, saved = signers["finance"], team.create(EXAMPLES["two-sign-offs"])
    run = finance.ok("POST", f"/api/workflows/{saved['id']}/runs?wait=60", {})
    refusals = {approval["node"]: finance.refused_answer(approval)[1] for approval in run["approvals"]}
    assert refusals == {"finance": "barred", "budget": "not-assigned"}


def test_map_documents(server, model):
    model.say(lambda request: request["json"]["messages"][0]["content"].split()[-1].upper())
    run = server.run(EXAMPLES["map-documents"], {"documents": ["one", "two", "three"]})
    assert run["output"]["summaries"] == ["ONE", "TWO", "THREE"]


@pytest.mark.parametrize(
    ("choice", "billing"), [("corrected", "pay@example.com"), ("skip", "orders@example.com")]
)
def test_reusable_subgraph(server, choice, billing):
    [approval] = server.run(EXAMPLES["reusable-subgraph"])["approvals"]
    run = server.answer(approval, choice, values={"address": "Pay@Example.com"})
    assert run["output"]["record"] == {"contact": "orders@example.com", "billing": billing}


def test_chat(server, model):
    model.say("Hello")
    saved = server.create(EXAMPLES["chat"])
    assert [
        len(server.run(saved, {"messages": "Hi"}, thread="t")["output"]["messages"]) for _ in range(2)
    ] == [2, 4]


def test_the_invoice_example_as_a_saved_test_and_an_export(server, model, tmp_path):
    model.say(invoices.REPLY)
    example = EXAMPLES["invoice"]
    waiting = server.run(example, {"invoice": server.upload("R-2041.pdf", invoices.invoice())})
    run = server.answer(waiting["approvals"][0], values={"lines": invoices.APPROVED})
    workbook = server.download(run["output"]["sheet"])
    assert invoices.rows_of(workbook) == invoices.APPROVED
    tests = f"/api/workflows/{run['workflow']}/tests"
    server.ok("POST", tests, {"name": "Invoice", "run": run["id"]})
    assert [result["passed"] for result in server.ok("POST", f"{tests}/run", {})["items"]] == [True]

    (tmp_path / "R-2041.pdf").write_bytes(invoices.invoice())
    (tmp_path / "flow.py").write_text(python_of(example), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "flow.py", '{"invoice": "R-2041.pdf"}'],
        input=f"approved\n{json.dumps(invoices.APPROVED)}\n",
        env=clean_environment(
            OPENAI_BASE_URL=f"{model.url}/v1", OPENAI_API_KEY="key", OPENAI_MODEL="scripted"
        ),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert Path(json.loads(done.stdout)["sheet"]).read_bytes() == workbook
    on_server, exported = (request["json"]["messages"] for request in model.requests["model"])
    assert exported == on_server
