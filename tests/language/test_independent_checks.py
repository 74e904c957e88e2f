"""The checker on workflows with independent branches."""

from collections import Counter

import jsonpatch
import pytest

from graphwright.errors import BadInput
from graphwright.language.checks import check
from tests.support.documents import workflow
from tests.support.edits import edited, told
from tests.support.parts import finished_nodes, run_unchecked
from tests.support.sound_graphs import codes, sound_graph, tangle

STATE = {"x": "integer", "y": "integer", "n": "integer"}
GATE = {"approval": {"message": "Go?"}}
ALL = {"join": {"require": "all"}}
PICK = {"router": {"cases": [{"port": "yes", "when": "True"}]}}
AGAIN = {"router": {"cases": [{"port": "yes", "when": "n < 2", "values": {"n": "n + 1"}}]}}


def put(**values):
    return {"set": {"values": values}}


def drawn(edges, state=None, **given):
    """By default `w` writes `x`, `read` copies it to `y`, and the rest do nothing."""
    chains = edges.split("; ")
    names = {part.split(".")[0] for chain in chains for part in chain.split(" -> ")} - {"START", "END"}
    usual = {"w": put(x="7"), "read": put(y="x"), "pick": PICK, "again": AGAIN} | given
    nodes = {name: usual.get(name, put()) for name in sorted(names)}
    return workflow(*chains, nodes=nodes, state=STATE | (state or {}), branches="independent")


def found_in(document):
    return [(found.code, found.severity, found.node) for found in check(document).diagnostics]


def test_a_sound_graph_gets_no_diagnostic():
    assert [seed for seed in range(60) if codes({**sound_graph(seed)[0], "branches": "independent"})] == []


def test_no_write_conflict_comes_unflagged_and_none_called_certain_stays_away(parts):
    seen = Counter()
    for seed in range(140):
        document = {**tangle(seed, loops=seed % 2), "branches": "independent"}
        if not (checked := check(document)).plan.has_splits:
            continue
        flagged = {d.field: d.severity for d in checked.diagnostics if d.code == "write-conflict"}
        error = run_unchecked(parts, document).error
        conflict = error is not None and error.code == "write-conflict"
        assert not conflict or error.field in flagged, seed
        assert error or "error" not in flagged.values(), seed
        seen[conflict] += 1
    assert min(seen[True], seen[False]) > 5


@pytest.mark.parametrize(
    ("edges", "severity"),
    [
        ("START -> w; START -> a -> b -> v", "error"),
        ("START -> w; START -> pick.yes -> v", "warning"),
        ("START -> w -> pick.yes -> v; START -> v", "warning"),
        ("START -> w -> a -> v; START -> v", None),
        ("START -> pick.yes -> w; pick.else -> v", None),
        ("START -> a -> again.yes -> a; a -> w -> v", None),
    ],
)
def test_writes_conflict_whatever_their_steps(edges, severity):
    found = found_in(drawn(edges, v=put(x="1")))
    assert [each[:2] for each in found] == ([("write-conflict", severity)] if severity else [])


@pytest.mark.parametrize(
    "edges",
    [
        "START -> w; START -> a -> read",
        "START -> w; START -> read",
        "START -> w -> z; START -> pick.yes -> read -> z",
        "START -> all.a -> w; all.b -> c -> read",
    ],
)
def test_a_read_of_a_siblings_write_is_flagged_and_the_fix_brings_the_value(parts, edges):
    cases = [{"port": port, "when": "True"} for port in "ab"]
    document = drawn(edges, all={"router": {"mode": "all", "cases": cases}})
    [found] = check(document).diagnostics
    assert (found.code, found.node, found.field) == ("unseen-write", "read", "x")
    mended = jsonpatch.apply_patch(document, found.fixes[0].patch)
    assert found_in(mended) == []
    assert run_unchecked(parts, mended).output["y"] == 7


def test_the_fix_skips_no_condition(parts):
    never = {"router": {"cases": [{"port": "yes", "when": "False"}]}}
    document = drawn("START -> w; START -> pick.yes -> read", pick=never)
    mended = jsonpatch.apply_patch(document, check(document).diagnostics[0].fixes[0].patch)
    assert finished_nodes(parts, run_unchecked(parts, mended)) == ["w", "pick"]


LOG = {"x": {"type": "integer", "reducer": "add"}}


@pytest.mark.parametrize(
    "document",
    [
        drawn("START -> w -> read; START -> a -> b -> read"),
        drawn("START -> v -> w; v -> read", v=put(x="1")),
        {**drawn("START -> w; START -> read"), "input": ["x"]},
        drawn("START -> w; START -> a -> read", LOG, read=put(x="x % 2")),
        drawn("START -> w; START -> v -> read", LOG, v=put(x="1")),
    ],
)
def test_a_read_of_the_earlier_value_or_of_a_shared_log_is_sound(document):
    assert found_in(document) == []


BESIDE_A_LOOP = "START -> a -> again.yes -> a; a -> w"
COUNT = put(x="x + 1")


@pytest.mark.parametrize(
    ("node", "mended_counts"),
    [
        (COUNT, [3]),
        (put(x="n", y="x"), []),
        ({"subgraph": {"graph": {"edges": ["START -> count"], "nodes": {"count": COUNT}}}}, []),
    ],
)
def test_an_update_on_a_branch_that_leaves_a_loop_conflicts_with_itself(parts, node, mended_counts):
    document = drawn(BESIDE_A_LOOP, w=node)
    assert run_unchecked(parts, document).error.code == "write-conflict"
    assert found_in(document) == [("write-conflict", "warning", "w")]
    mended = [jsonpatch.apply_patch(document, fix.patch) for fix in check(document).diagnostics[0].fixes]
    assert [run_unchecked(parts, each).output["x"] for each in mended] == mended_counts
    locked = {**document, "branches": "lockstep"}
    assert "A conflict arises" in told(edited(locked, "set_branches", mode="independent"))


def test_a_flag_that_a_branch_sets_for_the_next_pass_is_flagged():
    once = {"router": {"cases": [{"port": "yes", "when": "x == 0"}]}}
    document = drawn("START -> a -> again.yes -> a; a -> once.yes -> w", once=once)
    assert found_in(document) == [("unseen-write", "warning", "once")]


def test_a_branch_that_leaves_a_loop_sees_its_own_writes_in_both_modes():
    document = drawn(f"{BESIDE_A_LOOP} -> read")
    assert found_in(document) == []
    assert "see" not in told(edited(document, "set_branches", mode="lockstep"))


def test_a_refusals_comment_must_be_led_to_its_reader():
    nodes = {"a": {"approval": {"message": "Go?", "comment_to": "why"}}, "b": GATE, "j": ALL}
    edges = "START -> a.approved -> j.incomplete -> read; START -> b.approved -> j"
    document = drawn(edges, {"why": "string"}, **nodes, read=put(y="len(why)"))
    [found] = check(document).diagnostics
    assert found_in(jsonpatch.apply_patch(document, found.fixes[0].patch)) == []


def test_approvals_meet_unclearly_in_a_loop_that_is_entered_at_two_places():
    edges = "START -> pick.yes -> f -> a.approved -> pay -> again.yes -> f; f -> b.approved -> pay"
    assert ("unclear-join", "error", "pay") in found_in(drawn(f"{edges}; pick.else -> a", a=GATE, b=GATE))


@pytest.mark.parametrize(
    ("more", "waiting"),
    [("START -> b", []), ("START -> c -> b", ["a"]), ("START -> b; a.rejected -> c", ["c"])],
)
def test_approvals_that_are_asked_together_say_who_waits(more, waiting):
    editor = {"approval": {"message": "Go?", "edit": ["x"]}}
    viewer = {"approval": {"message": "Go?", "show": ["x"]}}
    document = drawn(f"START -> a.approved -> j; b.approved -> j; {more}", a=editor, b=viewer, j=ALL)
    assert found_in({**document, "input": ["x"]}) == [("asked-together", "warning", id) for id in waiting]


def test_a_switch_says_what_changes_either_way():
    document = drawn("START -> w -> z; START -> a -> read -> z; w -> b")
    locked = edited(document, "set_branches", mode="lockstep")
    assert "`z` will run twice" in told(locked)
    assert "`read` will now see what a parallel branch writes to `x` in `w`" in told(locked)
    freed = edited(locked.document, "set_branches", mode="independent")
    assert freed.document == document
    assert "`z` will run once" in told(freed)
    assert "will no longer wait" in told(freed)
    [twice] = locked.checked.diagnostics
    fixed = edited(locked.document, "fix", diagnostic=twice.model_dump(), title="Make branches independent")
    assert (fixed.document, fixed.changes) == (document, freed.changes)


def test_a_switch_does_not_contradict_itself_about_a_node_that_will_wait():
    document = drawn("START -> w -> a -> read; START -> b -> read; a.error -> alert")
    said = told(edited({**document, "branches": "lockstep"}, "set_branches", mode="independent"))
    assert "`read` will run once, after all its branches" in said
    assert "`x` in `w`, when that branch goes on another way." in said
    assert "`read`" not in said.partition("another way.")[2]


def test_parallel_nodes_of_a_program_stay_in_lockstep():
    card = {"langgraph_node": {"program": "app:graph", "node": "one"}}
    document = drawn("START -> a; START -> b", a=card, b=card)
    assert ("needs-lockstep", "error", "a") in found_in(document)
    with pytest.raises(BadInput, match="needs lockstep"):
        edited({**document, "branches": "lockstep"}, "set_branches", mode="independent")
    in_a_row = {**drawn("START -> a -> b", a=card, b=card), "branches": "lockstep"}
    assert edited(in_a_row, "set_branches", mode="independent").changes == []


def test_pasted_branches_keep_their_mode_or_say_that_they_do_not():
    copy = drawn("START -> a; START -> b")
    assert edited(workflow("START -> END"), "paste", document=copy).document["branches"] == "independent"
    assert "drawn for independent" in told(
        edited(workflow("START -> c", marks=["c"]), "paste", document=copy)
    )
