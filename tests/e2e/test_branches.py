import threading

from playwright.sync_api import expect

from tests.e2e.editor_page import Editor
from tests.support.documents import workflow


def test_one_branch_is_approved_while_the_other_works_and_the_timeline_shows_both(page, server, service):
    answered = threading.Event()
    service.script["/slow"] = [lambda _: {"json": answered.wait(60)}]
    review = {"nodes": {"ask": {"approval": {"message": "Send it?"}}}, "edges": ["START -> ask"]}
    nodes = {
        "review": {"subgraph": {"graph": review}},
        "fetch": {"http": {"url": f"{service.url}/slow"}},
        "hold": {"wait": {"event": "go"}},
    }
    chains = "START -> first -> review -> hold -> send -> last", "first -> fetch -> store -> last"
    marks = ["first", "send", "store", "last"]
    editor = Editor.create(
        page, server, workflow(*chains, nodes=nodes, marks=marks, input=[], branches="independent")
    )
    editor.run()
    page.get_by_role("button", name="Timeline", exact=True).click()

    editor.expect_status("review", "waiting")
    expect(editor.run_status).to_have_text("Running")
    page.get_by_role("button", name="Approve").click()
    editor.expect_status("review", "done")
    expect(editor.panel.get_by_text("Send it?")).to_have_count(0)
    expect(editor.panel.get_by_text("hold is waiting")).to_be_visible()
    [run] = server.ok("GET", f"/api/runs?workflow={editor.id}")["items"]
    server.ok("POST", f"/api/runs/{run['id']}/events", {"name": "go"})
    editor.expect_status("send", "done")
    expect(editor.panel.get_by_text("hold is waiting")).to_have_count(0)
    expect(editor.run_status).to_have_text("Running")
    answered.set()
    expect(editor.run_status).to_have_text("Succeeded")

    timeline = page.get_by_role("region", name="Timeline", exact=True)
    for first, names in ("fetch", ["fetch", "store"]), ("review", ["review", "ask", "hold", "send"]):
        expect(timeline.get_by_title(f"On the branch that begins with {first}")).to_contain_text(names)
    expect(timeline.get_by_title("On the branch")).to_have_count(6)


def test_each_branch_is_paused_edited_and_continued_by_itself(page, server):
    nodes = {"count": {"set": {"values": {"n": "5"}}}, "double": {"set": {"values": {"twice": "n * 2"}}}}
    nodes["hold"] = {"wait": {"event": "go"}}
    chains = "START -> count -> double -> last", "START -> note -> last", "START -> hold"
    state = {"n": "integer", "twice": "integer"}
    document = workflow(*chains, nodes=nodes, marks=["note", "last"], state=state, branches="independent")
    run = server.run(document, pause_before=["double", "note"])
    page.goto(f"/runs/{run['id']}")
    pause = page.get_by_role("form", name="Breakpoint")
    pause.get_by_role("combobox", name="State of").select_option(label="The branch at double")
    expect(pause).to_contain_text("Paused before double")
    pause.get_by_role("button", name="Change n").click()
    expect(pause.get_by_role("spinbutton", name="n")).to_have_value("5")
    pause.get_by_role("spinbutton", name="n").fill("21")
    server.act(run, "events", name="go")
    expect(pause.get_by_role("option", name="The branch at hold")).to_have_count(0)
    pause.get_by_role("combobox", name="State of").select_option(label="The branch at double (changed)")
    expect(pause).to_contain_text("Paused before double")
    pause.get_by_role("button", name="Continue", exact=True).click()
    expect(pause).to_contain_text("Paused before note")
    pause.get_by_role("button", name="Continue", exact=True).click()
    expect(page.get_by_role("region", name="Output", exact=True)).to_contain_text("42")
