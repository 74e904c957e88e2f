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
