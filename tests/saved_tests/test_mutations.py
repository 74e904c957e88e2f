"""One-place changes to the gallery's examples. GRAPHWRIGHT_TEST_MUTANTS tries more of them.

The judge knows nothing of replays. It runs the changed workflow against stand-ins, and looks at what they
received, at what people were asked, and at the output.
"""

import copy
import json
import os
import random
from collections import Counter
from dataclasses import dataclass, field, replace

import pytest
from sqlmodel import select

from graphwright.approvals.voting import answer_at_terminal
from graphwright.connections.addresses import AddressRule
from graphwright.connections.store import ConnectionForm
from graphwright.connections.vault import Vault
from graphwright.errors import Refusal
from graphwright.examples import gallery
from graphwright.files.store import open_store
from graphwright.knowledge.search import Search
from graphwright.language.checks import check
from graphwright.language.document import BadDocument
from graphwright.parts import Parts, node_services
from graphwright.runs.tables import PauseRow
from graphwright.saved_tests.suite import SavedTests
from graphwright.storage.database import DATABASE_FILE, Database
from graphwright.worker.direct import dispatch_directly
from tests.support.mutations import mutant
from tests.support.parts import run_saved
from tests.support.services import call

MUTANTS = int(os.environ.get("GRAPHWRIGHT_TEST_MUTANTS", "200"))
MOST_ANSWERS = 5
TERMS = {"node", "message", "choices", "edit", "values", "assignees", "required"}


@dataclass
class Case:
    """What each node's model says and each person answers, in order. The last one repeats."""

    input: dict = field(default_factory=dict)
    says: dict = field(default_factory=dict)
    answers: dict = field(default_factory=dict)


def order(total):
    return json.dumps({"shop": "Café", "lines": [{"what": "Coffee", "amount": 7}], "total": total})


def calling(name, **arguments):
    return {"calls": [call(name, arguments, id=name)]}


HELLO = {"messages": "Can I return it?"}
REFUNDING = [
    calling("look_up_order", order="A-1001"),
    calling("refund", order="A-1001", amount=42.5, reason="Broken"),
    "Done.",
]
CASES = {
    "expense-approval": [
        Case({"items": [{"what": "Tea", "amount": 4}]}),
        Case(answers={"review": [("approved", {"items": [{"what": "Flight", "amount": 240}]})]}),
        Case(answers={"review": [("rejected", {})]}),
    ],
    "article": [
        Case(
            says={"review": ["REVISE: short", "PASS"]},
            answers={"approve": [("rejected", {}), ("approved", {})]},
        )
    ],
    "conditional-entry": [Case(), Case({"severity": "outage"}), Case({"subject": "Hi"})],
    "extraction": [
        Case(says={"extract": ["No JSON", order(9), order(7)]}),
        Case(says={"extract": [order(9)]}),
    ],
    "research": [Case()],
    "two-sign-offs": [
        Case(),
        Case(answers={"budget": [("rejected", {})]}),
        Case(answers={"finance": [None]}),
    ],
    "map-documents": [Case()],
    "reusable-subgraph": [
        Case(answers={"correct": [("corrected", {"address": "Pay@Example.com"})]}),
        Case(answers={"correct": [("skip", {})]}),
    ],
    "chat": [Case(HELLO)],
    "support-agent": [Case(says={"support": REFUNDING})],
    "supervisor": [
        Case(
            says={
                "supervisor": [
                    calling("analyst", question="Growth?"),
                    calling("writer", brief="Up."),
                    "Grew.",
                ],
                "analyse": [calling("describe_series", values=[120, 210]), "By 75%."],
            }
        )
    ],
    "question-answering": [Case(HELLO, {"decide": ["search"]}), Case(HELLO, {"decide": ["reply"]})],
}


def drawn_examples():
    return {name: example for name, example in gallery().items() if name not in ("planned-steps", "invoice")}


def paying_examples():
    """No example sends a request, so here three of them pay through the connection `shop`."""
    examples = gallery()
    post = {"connection": "shop", "method": "POST"}
    for name, total in (("expense-approval", "total"), ("two-sign-offs", "amount")):
        [pay] = [node for node in examples[name]["nodes"] if node["id"] == "pay"]
        request = {**post, "url": "/pay/1", "json": f"{{'sum': {total}}}"}
        pay |= {"type": "http", "then": pay["config"]["values"], "config": request}
    refund = examples["support-agent"]["nodes"][0]["config"]["tools"][1]
    del refund["source"]
    refund |= {**post, "kind": "http", "url": "/pay/{{ args['order'] }}", "json": "args['amount']"}
    return {name: examples[name] for name in ("expense-approval", "two-sign-offs", "support-agent")}


def with_named_models(document):
    """Each node asks for the model of its own name, so that its replies don't depend on its prompt."""
    document = copy.deepcopy(document)
    graphs = [document, *document.get("workflows", {}).values()]
    for graph in graphs:
        for node in graph["nodes"]:
            graphs += [node["config"]["graph"]] if "graph" in node["config"] else []
            if node["type"] in ("llm", "agent", "classify"):
                node["config"]["model"] = node["id"]
    return document


class Shelf(Search):
    """Finds the same passage for any query."""

    async def search(self, base, query, limit, budget):
        self.queries.append([base, query, limit])
        return [
            {"text": "Refunds take 14 days.", "source": "a.md", "document": "a", "page": None, "score": 1}
        ]


def without_ids(value):
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    if isinstance(value, dict):
        return {k: without_ids(v) for k, v in value.items() if not (k == "id" and "role" in value)}
    return value


def as_prompt(request):
    """The order of the tools is no part of it."""
    return json.dumps({**request, "tools": sorted(map(json.dumps, request.get("tools", [])))})


def in_turn(script, turns, name):
    turns[name] += 1
    return script[min(turns[name], len(script)) - 1]


class Judge:
    def __init__(self, folder, service):
        database = Database(folder / DATABASE_FILE)
        rule, files = AddressRule(server_on_loopback=True), open_store(database, folder)
        services = node_services(database, Vault(folder), rule, {}, files)
        self.shelf, self.service = Shelf(database, None), service
        self.parts = Parts(database, replace(services, search=self.shelf), max_runs=100)
        dispatch_directly(database, self.parts.executor, self.parts.loop)
        forms = {"default": service.connection, "shop": {"kind": "http", "base_url": f"{service.url}/shop"}}
        for name, form in forms.items():
            connection = services.connections.complete("default", name, ConnectionForm(**form))
            services.connections.save("default", connection)

    def watch(self, workflow, case):
        """Runs the workflow. Gives the run, what it did, and what it asked models and searches."""
        parts, service, turns, asked, seen = self.parts, self.service, Counter(), [], set()

        def say(request):
            node = request["json"]["model"]
            if node in case.says:
                return in_turn(case.says[node], turns, node)
            return (
                "A summary."
                if node == "summarize"
                else in_turn([f"{node} {n}" for n in range(9)], turns, node)
            )

        service.requests.clear()
        service.script, self.shelf.queries = {"model": [say], "/shop": [{"json": "ok"}]}, []
        run = run_saved(parts, workflow, case.input)
        while len(asked) < MOST_ANSWERS and (new := [a for a in run.approvals if a.id not in seen]):
            approval = min(new, key=lambda approval: approval.node)
            seen.add(approval.id)
            seconds = approval.expires_at and (approval.expires_at - approval.created_at).total_seconds()
            # Beside a tool's arguments, people see the agent's prompt as `request`.
            terms = approval.model_dump(include=TERMS, exclude={"values": {"request"}})
            asked.append([terms, seconds, self._bars_starter(approval)])
            node = approval.node.rpartition("/")[2]
            answer = in_turn(case.answers.get(node, [("approved", {})]), turns, f"asked {node}")
            if answer and answer[0] in approval.choices and answer[1].keys() <= set(approval.edit):
                try:
                    answer_at_terminal(parts.database, approval.id, *answer, "A comment")
                except Refusal:
                    continue
                run = parts.runs.get(run.id, 60)
        sent = [
            [request["method"], request["path"], request["body"], request["headers"].get("X-Account")]
            for request in service.requests["/shop"]
        ]
        output = [run.status, run.error and run.error.message, without_ids(run.output)]
        prompts = sorted(as_prompt(request["json"]) for request in service.requests["model"])
        did = {"call": sent, "approval": without_ids(asked), "output": output}
        return run, did, [prompts, self.shelf.queries]

    def _bars_starter(self, approval):
        with self.parts.database.read() as session:
            return session.exec(select(PauseRow.bar_starter).where(PauseRow.id == approval.id)).one()


def runnable_mutants(examples, count, chance):
    seen = set()
    while len(seen) < count:
        name = chance.choice(list(examples))
        document, change = mutant(examples[name], chance)
        try:
            errors = check(document).errors
        except BadDocument:
            continue
        if not errors and document != examples[name] and (name, change) not in seen:
            seen.add((name, change))
            yield name, document, change


@pytest.mark.parametrize(
    ("examples", "count", "expected"),
    [
        (drawn_examples(), MUTANTS, ["approval", "output", "prompt"]),
        (paying_examples(), MUTANTS // 4, ["call"]),
    ],
    ids=["gallery", "paying"],
)
def test_a_change_to_a_call_an_approval_or_the_output_fails_its_test(
    tmp_path, service, examples, count, expected
):
    judge, examples = Judge(tmp_path, service), {name: with_named_models(e) for name, e in examples.items()}
    parts, recorded = judge.parts, {}
    tests = SavedTests(parts.database, parts.workflows, parts.documents, parts.sandbox, parts.loop)
    for name, example in examples.items():
        workflow, watched = parts.workflows.create("default", example), []
        for case in CASES[name]:
            run, *seen = judge.watch(workflow, case)
            assert judge.watch(parts.workflows.create("default", example), case)[1:] == tuple(seen), name
            tests.save(workflow.id, run.id, name)
            watched.append(seen)
        recorded[name] = workflow.id, watched
        assert all(
            result.passed and not result.notes for result in tests.run(workflow.id, None, None).results
        )

    altered, missed = Counter(), []
    for name, document, change in runnable_mutants(examples, count, random.Random(15)):
        (workflow, watched), changed, effects = (
            recorded[name],
            parts.workflows.create("default", document),
            set(),
        )
        results = tests.run(workflow, document, None).results
        for case, (did, prompts), result in zip(CASES[name], watched, results, strict=True):
            try:
                _, does, asks = judge.watch(changed, case)
            except Refusal:
                does, asks = {**did, "output": "refused"}, prompts
            different = {part for part in did if does[part] != did[part]}
            effects |= different or ({"prompt"} if asks != prompts else set())
            if result.passed and (different or (asks != prompts and not result.notes)):
                missed.append(f"{name}: {change} alters {different or 'a prompt'}")
        altered.update(effects or ["nothing"])
        altered["any that must fail"] += bool(effects - {"prompt"})
    assert not missed, "\n".join(missed)
    assert all(altered[effect] > count / 10 for effect in expected), altered
