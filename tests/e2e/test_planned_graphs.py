import json

from playwright.sync_api import expect

from graphwright.examples import gallery
from tests.e2e import axe
from tests.e2e.editor_page import Editor
from tests.support.documents import workflow
from tests.support.people import PASSWORD
from tests.support.plans import announcement, giving
from tests.support.saved_tests import changed


def test_a_plan_is_approved_as_a_picture_and_then_seen_on_the_canvas(page, server, model):
    wrong = changed(announcement(), "naming", connection="other")
    model.say(json.dumps(wrong), json.dumps(announcement()), "Moon", "Moon", "Now open")
    editor = Editor.create(page, server, gallery()["planned-steps"])
    editor.expect_sound()
    editor.run()
    editor.button("Start run").click()
    card = editor.panel.get_by_role("form", name="Approval: Approve the plan")
    warning = card.get_by_role("status").filter(has_text="This plan will be refused")
    expect(warning).to_contain_text("The connection other isn't allowed")
    card.get_by_role("button", name="Approve", exact=True).click()
    expect(warning).to_have_count(0)
    picture = card.get_by_role("group", name="Picture of the steps")
    expect(picture.get_by_role("button")).to_have_count(3)
    picture.get_by_role("button", name="Write the announcement").click()
    expect(card.locator("li:focus")).to_contain_text("Announce {{ name }}, with {{ slogan }}.")
    assert axe.faults(page) == []
    card.get_by_role("button", name="Approve", exact=True).click()
    editor.expect_status("carry_out", "done")
    editor.panel.get_by_text("Carry it out").last.click()
    expect(editor.panel.get_by_text("Think of a slogan").last).to_be_visible()
    editor.card("carry_out").dblclick()
    editor.expect_status("announce", "done")
    expect(page.get_by_text("This run made this graph.")).to_be_visible()


def test_an_approver_reads_a_plan_on_a_phone(open_page, team, hire):
    approver = hire("approver")
    # A program's Python values have such keys, and are shown without them.
    query = {"__type__": "list", "__private__": "{{ n }}"}
    plan = workflow(
        "START -> fetch -> check.enough -> send -> END",
        "check.else -> fetch",
        "fetch.error -> END:stuck",
        "START -> note -> send",
        state={"n": {"type": "integer", "default": 41}},
        nodes={
            "fetch": {
                "http": {"url": "/orders", "connection": "shop", "query": query},
                "title": ["no", "text"],
            },
            "check": {"router": {"cases": [{"port": "enough", "when": "n > 2"}]}, "title": "Enough?"},
            "note": {"subgraph": {"workflow": "w"}},
            "send": {"code": {"source": "def run(state):\n    return {}"}, "then": {"n": "n * 1000"}},
        },
        workflows={"w": giving("6 * 7")},
    )
    review = {"approval": {"message": "Run it?", "edit": ["plan"], "assignees": [approver.name]}}
    run = team.run(workflow("START -> ask", state={"plan": "object"}, nodes={"ask": review}), {"plan": plan})
    page = open_page(team, signed_in=False, viewport={"width": 375, "height": 740})
    page.request.post("/api/session", data={"name": approver.name, "password": PASSWORD})
    page.goto(f"/inbox/{run['approvals'][0]['id']}")
    for text in ("/orders", "n > 2", "n * 1000", "6 * 7", "41", "{{ n }}"):
        expect(page.get_by_role("definition").get_by_text(text, exact=True)).to_be_visible()
    expect(page.get_by_role("group", name="Picture of the steps")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_form_makes_a_subgraph_run_a_document(page, server, model):
    inner = {"subgraph": {"graph": {"edges": ["START -> END"]}}}
    editor = Editor.create(
        page, server, workflow("START -> go", state={"plan": "object"}, nodes={"go": inner})
    )
    editor.select("go")
    expect(editor.setting("Document")).to_have_count(0)
    editor.button("Make it at run time").click()
    editor.write("Document", "plan")
    editor.panel.get_by_role("group", name="Node types").get_by_label("Model", exact=True).check()
    editor.panel.get_by_role("group", name="Connections").get_by_label("default").check()
    editor.button("Add: Inputs").click()
    editor.write("Value of name", "1")
    allow = {"types": ["set", "llm"], "any_url": False, "connections": ["default"]}
    assert editor.saved_node("go")["config"] == {"document": "plan", "allow": allow, "inputs": {"name": "1"}}
    editor.expect_sound()
    editor.button("Draw a graph here").click()
    assert editor.saved_node("go")["config"].keys() == {"graph", "inputs"}
