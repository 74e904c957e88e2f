"""A caller never reads a draft that a person rejected, although the run succeeds."""

import pytest

from tests.support.documents import workflow
from tests.support.publishing import Published, bearer, everything_seen
from tests.support.server import eventually

FIELDS = dict.fromkeys(["reply", "copy", "note"], "string")
REPLY = {"llm": {"history": "messages", "output": "messages"}}


def write(field, prompt="Go"):
    return {"llm": {"prompt": prompt, "output": field}}


def ask(*show, **config):
    return {"approval": {"message": "Send?", "show": show, **config}}


def put(**values):
    return {"set": {"values": values}}


def own_state(kind, *edges, nodes, **config):
    return {kind: {"graph": {"state": FIELDS, "edges": edges, "nodes": nodes}, **config}}


def published(server, chains, nodes, state=FIELDS, **lists):
    flow = Published(server, workflow(*chains, state=state, nodes=nodes, **lists))
    return flow, bearer(flow.add("keys"))


def decided(server, run, key, *choices):
    for choice in choices:
        server.answer(server.settled(run)["approvals"][0], choice)
    run = server.call("GET", f"/api/runs/{run['id']}?wait=60", headers=key)[1]
    assert run["status"] == "succeeded"
    return run["output"]


NO, YES = "rejected", "approved"
# The chains, the nodes besides `write`, the answers, and the output. The model says "1st", then "2nd".
CASES = {
    "shown": (["write -> ask"], {"ask": ask("reply")}, [NO], {"copy": "", "note": ""}),
    "nothing is shown": (["write -> ask"], {"ask": ask()}, [NO], {"copy": "", "note": ""}),
    "another draft is shown": (
        ["write -> other -> ask"],
        {"other": write("copy"), "ask": ask("copy")},
        [NO],
        {"reply": "1st", "note": ""},
    ),
    "a copy is shown": (
        ["write -> shout -> ask"],
        {"shout": put(copy="reply.upper()", note="'asked'"), "ask": ask("copy")},
        [NO],
        {"note": "asked"},
    ),
    "copied by the approval's then": (
        ["write -> ask"],
        {"ask": {**ask("reply"), "then": {"copy": "reply", "note": "'asked'"}}},
        [NO],
        {"note": "asked"},
    ),
    "copied by a model's then": (
        ["write -> other -> ask"],
        {"other": {**write("reply"), "then": {"copy": "reply", "note": "'written'"}}, "ask": ask("reply")},
        [NO],
        {"note": "written"},
    ),
    "a summary is shown": (
        ["write -> sum -> ask"],
        {"sum": write("copy", "{{ reply }}"), "ask": ask("copy")},
        [NO],
        {"note": ""},
    ),
    "translated before": (
        ["write -> translate -> ask"],
        {"translate": write("copy", "{{ reply }}"), "ask": ask("reply")},
        [NO],
        {"note": ""},
    ),
    "copied, then replaced": (
        ["write -> ask.rejected -> sorry"],
        {"ask": ask("reply", comment_to="note"), "sorry": put(reply="'Sorry'", copy="reply")},
        [NO],
        {"reply": "Sorry", "note": ""},
    ),
    "revised into another field": (
        ["write -> ask.rejected -> revise -> again"],
        {"ask": ask("reply"), "revise": write("copy", "{{ reply }}"), "again": ask("copy")},
        [NO, YES],
        {"copy": "2nd", "note": ""},
    ),
    "an outline of what is approved later": (
        ["write -> expand -> ask.rejected -> keep -> expand"],
        {"expand": write("copy", "{{ reply }} {{ note }}"), "ask": ask("copy"), "keep": put(note="copy")},
        [NO, YES],
        {"reply": "1st", "copy": "3rd"},
    ),
    "overruled": (
        ["write -> ask.rejected -> boss"],
        {"ask": ask("reply"), "boss": ask("reply")},
        [NO, YES],
        {"reply": "1st", "copy": "", "note": ""},
    ),
    "approved, then rejected": (
        ["write -> ask.approved -> boss"],
        {"ask": ask("reply"), "boss": ask("reply")},
        [YES, NO],
        {"copy": "", "note": ""},
    ),
    "approved only in parallel": (
        ["write -> ask", "write -> idle -> boss"],
        {"ask": ask("reply"), "idle": put(), "boss": ask("reply")},
        [NO, YES],
        {"copy": "", "note": ""},
    ),
    "asked in a subgraph": (
        ["write -> inner"],
        {"inner": own_state("subgraph", "START -> a", nodes={"a": ask("copy")}, inputs={"copy": "reply"})},
        [NO],
        {"copy": "", "note": ""},
    ),
    "written and asked in a subgraph": (
        ["write -> inner"],
        {
            "inner": own_state(
                "subgraph",
                "START -> w -> a.rejected -> say",
                nodes={"w": write("copy"), "a": ask("copy"), "say": put(note="'No'")},
                outputs={"copy": "copy", "note": "note"},
            )
        },
        [NO],
        {"reply": "1st", "note": "No"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_output_omits_fields_that_hold_rejected_text(server, model, case):
    chains, nodes, choices, expected = CASES[case]
    flow, key = published(server, ["START -> write", *chains], {"write": write("reply"), **nodes})
    model.say("1st", "2nd", "3rd")
    assert decided(server, flow.start(headers=key), key, *choices) == expected


# A `gate` holds its branch until it is answered. The answers are given in this order.
GATE = ask("open")
BRANCHES = {
    "copied after the other branch replaced it": (
        ["write -> ask.rejected -> sorry", "write -> gate -> idle -> shout"],
        {"sorry": put(reply="'Sorry'"), "idle": put(), "shout": put(copy="reply.upper()")},
        {"ask": NO, "gate": YES},
        {"reply": "Sorry", "note": ""},
    ),
    "copied after the other branch revised it": (
        ["write -> ask.rejected -> revise", "write -> gate -> idle -> shout"],
        {"revise": write("reply"), "idle": put(), "shout": put(copy="reply.upper()")},
        {"ask": NO, "gate": YES},
        {"reply": "2nd", "note": ""},
    ),
    "translated after the rejection, without knowing of it": (
        ["write -> ask", "write -> gate -> translate"],
        {"translate": write("copy", "{{ reply }}")},
        {"ask": NO, "gate": YES},
        {"note": ""},
    ),
    "rejected after the other branch replaced it": (
        ["write -> sorry", "write -> gate -> shout -> ask"],
        {"sorry": put(reply="'Sorry'"), "shout": put(copy="reply.upper()"), "ask": ask("copy")},
        {"gate": YES, "ask": NO},
        {"reply": "Sorry", "note": ""},
    ),
    "written at a step that the other branch has passed": (
        ["write -> idle -> rest -> more", "write -> gate -> other -> shout -> ask"],
        {
            **dict.fromkeys(["idle", "rest", "more"], put()),
            "other": write("note"),
            "shout": put(copy="note.upper()"),
            "ask": ask("note"),
        },
        {"gate": YES, "ask": NO},
        {"reply": "1st"},
    ),
    "copied in a subgraph after the other branch replaced it": (
        ["write -> ask.rejected -> sorry", "write -> gate -> inner"],
        {
            "sorry": put(reply="'Sorry'"),
            "inner": {"subgraph": {"graph": {"edges": ["START -> c"], "nodes": {"c": put(copy="reply")}}}},
        },
        {"ask": NO, "gate": YES},
        {"reply": "Sorry", "note": ""},
    ),
    "copied after a second split": (
        ["write -> ask", "write -> gate -> idle -> rest", "idle -> more -> shout"],
        {**dict.fromkeys(["idle", "rest", "more"], put()), "shout": put(copy="reply.upper()")},
        {"ask": NO, "gate": YES},
        {"note": ""},
    ),
    "replaced, and copied where the branches meet": (
        ["write -> ask.rejected -> sorry -> last", "write -> gate -> last"],
        {"sorry": put(reply="'Sorry'"), "last": put(copy="reply")},
        {"ask": NO, "gate": YES},
        {"reply": "Sorry", "copy": "Sorry", "note": ""},
    ),
}


@pytest.mark.parametrize("case", BRANCHES)
def test_each_independent_branch_has_its_own_texts(server, model, case):
    chains, nodes, answers, expected = BRANCHES[case]
    nodes = {"write": write("reply"), "ask": ask("reply"), "gate": GATE, **nodes}
    chains = ["START -> write", *(chain.replace("gate ->", "gate.approved ->") for chain in chains)]
    state = {**FIELDS, "open": "string"}
    nodes["write"] = {**nodes["write"], "then": {"open": "'open'"}}
    flow, key = published(server, chains, nodes, state, output=list(FIELDS), branches="independent")
    model.say("1st", "2nd")
    run = flow.start(headers=key)
    for node, choice in answers.items():
        server.answer(next(each for each in server.settled(run)["approvals"] if each["node"] == node), choice)
    assert decided(server, run, key) == expected


@pytest.mark.parametrize("ending", ["met", "met beside another", "ended"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_from_the_last_pass_replaces_that_of_a_rejected_draft(server, model, ending, order):
    chains = ["START -> write -> ask.rejected -> write", "write -> gate.approved -> shout"]
    chains += [] if ending == "ended" else ["shout -> both -> last", "ask.approved -> both"]
    chains += ["START -> aside"] if ending == "met beside another" else []
    nodes = {"ask": ask("reply"), "shout": put(copy="reply.upper()")}
    nodes |= {"gate": GATE, "write": {**write("reply"), "then": {"open": "'open'"}}}
    more = {"both": {"join": {"require": "all"}}, "last": put(note="copy"), "aside": put(idle="1")}
    nodes |= {id: node for id, node in more.items() if id in str(chains)}
    state = {**FIELDS, "open": "string", "idle": "integer"}
    flow, key = published(server, chains, nodes, state, output=list(FIELDS), branches="independent")
    model.say("1st", "2nd")
    run, gates = flow.start(headers=key), {}
    for choice in NO, YES:
        asked = server.settled(run)["approvals"]
        gates |= {each["id"]: each for each in asked if each["node"] == "gate"}
        server.answer(next(each for each in asked if each["node"] == "ask"), choice)
    for gate in list(gates.values())[::order]:
        server.answer(gate)
    note = "" if ending == "ended" else "2ND"
    assert decided(server, run, key) == {"reply": "2nd", "copy": "2ND", "note": note}


def test_each_item_of_a_map_is_judged_by_itself(server, model):
    each = own_state(
        "map",
        "START -> a.approved -> take",
        nodes={"a": ask("reply"), "take": put(copy="reply")},
        over="reply.split()",
        inputs={"reply": "item"},
        collect={"taken": "copy"},
    )
    nodes, state = {"write": write("reply"), "each": each}, {"reply": "string", "taken": "list"}
    flow, key = published(server, ["START -> write -> each"], nodes, state)
    model.say("good bad")
    run = flow.start(headers=key)
    for approval in server.settled(run)["approvals"]:
        server.answer(approval, YES if approval["values"]["reply"] == "good" else NO)
    assert decided(server, run, key) == {"taken": ["good", ""]}


SHARED = {"subgraph": {"graph": {"edges": ["START -> inner"], "nodes": {"inner": REPLY}}}}


@pytest.mark.parametrize("reply", [REPLY, SHARED])
def test_a_regenerated_chat_reply_replaces_the_rejected_one_on_the_thread_too(server, model, reply):
    chains = "START -> reply -> ask.rejected -> reply", "ask.approved -> last"
    last = put(last="messages[-1]['content']", all="str(messages)")
    nodes = {"reply": reply, "ask": ask("messages"), "last": last}
    state = {"messages": "messages", "last": "string", "all": "string"}
    flow, key = published(server, chains, nodes, state)
    model.say("Rude", "Kind", "Bye")
    run = flow.start({"messages": "Hi"}, headers=key, thread="t")
    assert decided(server, run, key, NO, YES)["last"] == "Kind"
    assert "Rude" not in everything_seen(server, run, key)[1]
    output = decided(server, flow.start({"messages": "Thanks"}, headers=key, thread="t"), key, YES)
    assert [message["content"] for message in output["messages"]] == ["Hi", "Kind", "Thanks", "Bye"]
    assert "Rude" not in str(output)


def test_a_chat_stream_does_not_send_a_copy_of_rejected_text(server, model):
    tell = put(messages="{'role': 'assistant', 'content': reply}")
    nodes = {"write": write("reply"), "ask": ask("reply"), "tell": tell}
    state = {"messages": "messages", "reply": "string"}
    flow, key = published(server, ["START -> write -> ask.rejected -> tell"], nodes, state)
    model.say("Rude")
    body = {"model": flow.id, "messages": [{"role": "user", "content": "Hi"}], "stream": True}
    with server.client.stream("POST", f"{server.url}/v1/chat/completions", json=body, headers=key) as reply:
        lines = reply.iter_lines()
        run = {"id": next(lines).split('"')[3]}
        server.answer(eventually(lambda: server.settled(run)["approvals"])[0], NO)
        rest = "".join(lines)
    assert "Rude" not in rest
    assert rest.endswith("[DONE]")


@pytest.mark.parametrize("ending", ["cancel", NO])
def test_the_next_run_cannot_copy_a_draft_that_is_no_output(server, model, ending):
    chains = "START -> pick.else -> write -> shout -> ask", "pick.tell -> tell"
    nodes = {
        "pick": {"router": {"cases": [{"port": "tell", "when": "asks"}]}},
        "write": write("reply"),
        "shout": put(copy="reply.upper()", kept="'kept'"),
        "ask": ask(),
        "tell": put(note="reply + copy + kept"),
    }
    state = {**FIELDS, "asks": "boolean", "kept": "string"}
    flow, key = published(server, chains, nodes, state, input=["asks"], output=["note"])
    model.say("Rude")
    run = flow.start({"asks": False}, headers=key, thread="t")
    server.act(run, "cancel") if ending == "cancel" else decided(server, run, key, NO)
    assert flow.start({"asks": True}, headers=key, thread="t")["output"] == {"note": "kept"}


@pytest.mark.parametrize("ending", ["cancel", "failure"])
def test_the_next_run_gets_a_stopped_branchs_writes_without_its_rejected_text(server, model, ending):
    chains = (
        "START -> pick.else -> write -> ask.rejected -> keep",
        "write -> hold -> stop",
        "pick.tell -> tell",
    )
    nodes = {
        "pick": {"router": {"cases": [{"port": "tell", "when": "asks"}]}},
        "write": write("reply"),
        "ask": ask("reply"),
        "keep": put(copy="reply", kept="'kept'"),
        "hold": {"wait": {"event": "go"}},
        "stop": {"fail": {"message": "No"}},
        "tell": put(note="reply + copy + kept"),
    }
    state = {**FIELDS, "asks": "boolean", "kept": "string"}
    flow, key = published(
        server, chains, nodes, state, input=["asks"], output=["note"], branches="independent"
    )
    model.say("Rude")
    run = flow.start({"asks": False}, headers=key, thread="t")
    server.answer(server.settled(run)["approvals"][0], NO)
    server.act(run, "cancel") if ending == "cancel" else server.act(run, "events", name="go")
    assert flow.start({"asks": True}, headers=key, thread="t")["output"] == {"note": "kept"}


@pytest.mark.parametrize("rejected_first", [True, False])
def test_a_draft_that_a_resume_keeps_is_still_withheld(server, model, rejected_first):
    model.say("Secret draft")
    order = "write -> ask.rejected -> check" if rejected_first else "write -> check -> ask.rejected -> END"
    nodes = {"write": write("reply"), "ask": ask("reply"), "check": put(copy="note[0]")}
    sub = own_state(
        "subgraph", f"START -> {order}", nodes=nodes, inputs={"note": "note"}, outputs={"reply": "reply"}
    )
    flow, key = published(server, ["START -> sub"], {"sub": sub})
    run = flow.start({"note": ""}, headers=key)
    if rejected_first:
        server.answer(server.settled(run)["approvals"][0], NO)
    server.act(run, "resume", values={"note": "mended"})
    assert decided(server, run, key, *[] if rejected_first else [NO]) == {"copy": "", "note": "mended"}
    assert len(model.requests["model"]) == 1


def test_a_rejected_item_is_still_withheld_after_a_resume_has_moved_it(server, model):
    model.say("Secret draft")
    nodes = {"check": put(copy="note[0]"), "write": write("reply"), "ask": ask("reply")}
    settings = {"over": "rows", "inputs": {"note": "item"}, "collect": {"all": "reply"}}
    each = own_state("map", "START -> write -> ask.rejected -> check", nodes=nodes, **settings)
    flow, key = published(server, ["START -> each"], {"each": each}, {"rows": "list", "all": "list"})
    run = flow.start({"rows": ["", "a"]}, headers=key)
    # The first item fails the run, so it is answered last. Either item may have asked first.
    for approval in sorted(server.settled(run)["approvals"], key=lambda each: each["node"], reverse=True):
        server.answer(approval, NO)
    server.act(run, "resume", values={"rows": ["a"]})
    assert decided(server, run, key) == {"rows": ["a"]}
