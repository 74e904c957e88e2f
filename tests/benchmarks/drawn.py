"""The benchmarks' workflows, and a client that starts them."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

from tests.support.documents import workflow

SIMPLE = {"set": {"values": {"n": "n + 1"}}}
IN_A_WORKER = {"set": {"values": {"n": "sum(part for part in [n, 1])"}}}
CODE = {"code": {"source": "def run(state):\n    return {'n': state['n'] + 1}", "writes": ["n"]}}


def chain(length, node=SIMPLE):
    nodes = {f"n{number}": node for number in range(length)}
    return workflow(
        " -> ".join(["START", *nodes, "END"]), state={"n": "integer"}, nodes=nodes, max_steps=length
    )


def one_node(node, **rest):
    return workflow("START -> only -> END", nodes={"only": node}, **rest)


def doubling_map():
    inner = {
        "state": {"value": "integer"},
        "nodes": {"double": {"set": {"values": {"value": "value * 2"}}}},
        "edges": ["START -> double -> END"],
    }
    each = {"over": "items", "inputs": {"value": "item"}, "collect": {"doubled": "value"}, "graph": inner}
    return one_node({"map": each}, state={"items": "list", "doubled": "list"})


def asking(prompt):
    return one_node({"llm": {"prompt": prompt, "output": "reply"}}, state={"reply": "string"})


def chat():
    node = {"llm": {"history": "messages", "history_messages": 20, "output": "messages"}}
    return one_node(node, state={"messages": "messages", "n": "integer"}, output=["n"])


def approval():
    node = {"approval": {"message": "Pay {{ amount }}?", "show": ["amount"]}}
    return workflow("START -> ask.approved -> END", nodes={"ask": node}, state={"amount": "integer"})


def run(server, saved, ends_as="succeeded", **body):
    """From request to result. The plainest client leaves the most of the two cores to the server."""
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=90)) as connection:
        headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
        connection.request("POST", f"/api/workflows/{saved['id']}/runs?wait=60", json.dumps(body), headers)
        answer = json.load(connection.getresponse())
    assert answer.get("status") == ends_as, answer
    return answer


def run_many(server, saved, count, at_once, ends_as="succeeded"):
    with ThreadPoolExecutor(at_once) as clients:
        return list(clients.map(lambda _: run(server, saved, ends_as), range(count)))
