from playwright.sync_api import expect

from tests.e2e.editor_page import Editor
from tests.e2e.inbox_page import PHONE, asking, open_approval
from tests.support.documents import workflow


def test_an_approval_and_its_edits_outlast_a_kill_and_a_reload(open_page, fresh_server, service):
    fresh_server.ok("PUT", "/api/connections/default", service.connection)
    service.say("First draft", "Second draft")
    article = workflow(
        "START -> write -> review.approved -> END",
        "review.rejected -> write",
        state={"draft": "string", "notes": "string"},
        input=[],
        nodes={
            "write": {"llm": {"prompt": "Write. {{ notes }}", "output": "draft"}},
            "review": {"approval": {"message": "Publish?", "edit": ["draft"], "comment_to": "notes"}},
        },
    )
    page = open_page(fresh_server)
    editor = Editor.create(page, fresh_server, article)
    editor.run()
    expect(editor.setting("draft")).to_have_value("First draft")
    editor.setting("Comment").fill("Make it shorter")

    fresh_server.kill()
    expect(editor.panel).to_contain_text("The server can’t be reached")
    editor.button("Reject").click()
    expect(editor.panel.get_by_role("alert")).to_contain_text("be reached")
    fresh_server.start()
    editor.button("Reject").click()
    expect(editor.setting("draft")).to_have_value("Second draft")
    assert service.requests["model"][1]["json"]["messages"][-1]["content"] == "Write. Make it shorter"

    editor.setting("draft").fill("Second draft, edited")
    page.reload()
    expect(editor.setting("draft")).to_have_value("Second draft, edited")
    editor.button("Approve").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("Second draft, edited")


def test_each_type_has_an_editor_that_keeps_its_type(page, server):
    address = {"properties": {"city": {"type": "string"}, "floor": {"type": "integer"}}}
    state = {
        "lines": {"type": "list", "default": [{"item": "Pen", "price": 2}, {"item": "Ink", "price": 5}]},
        "size": {"type": "string", "default": "S", "schema": {"enum": ["S", "M"]}},
        "count": {"type": "integer", "default": 1},
        "urgent": "boolean",
        "address": {"type": "object", "default": {"city": "Oslo", "floor": 2}, "schema": address},
        "extra": "any",
        "talk": "messages",
    }
    run = server.run(asking(state, edit=list(state)))
    form = open_approval(page, run)

    def control(label):
        return form.get_by_label(label, exact=True)

    control("Remove lines 1").click()
    form.get_by_role("button", name="Add row").click()
    control("lines 2 item").fill("007")
    control("lines 2 price").fill("")
    control("lines 2 price").press_sequentially("1.05\n")
    control("size").select_option("M")
    control("urgent").click()
    control("address floor").fill("")
    control("Type of extra").select_option("Object")
    form.get_by_role("button", name="Add key").click()
    control("extra key 1").fill("valueOf")
    control("extra key 1").press("Enter")
    control("extra valueOf").fill("12")
    form.get_by_role("button", name="Add message").click()
    control("talk 1").fill("Hello")
    control("count").fill("2.5")
    form.get_by_role("button", name="Approve").click()
    expect(control("count")).to_be_focused()
    control("count").fill("3")
    form.get_by_role("button", name="Approve").click()

    output = server.ended(run)["output"]
    assert [(message["role"], message["content"]) for message in output.pop("talk")] == [("user", "Hello")]
    assert output == {
        "lines": [{"item": "Ink", "price": 5}, {"item": "007", "price": 1.05}],
        "size": "M",
        "count": 3,
        "urgent": True,
        "address": {"city": "Oslo"},
        "extra": {"valueOf": "12"},
    }


def test_a_models_markdown_runs_no_script_and_loads_no_image(page, server, service):
    text = (
        f"**Bold** ![chart]({service.url}/leak?secret=1) <img src='{service.url}/leak' onerror='hit=1'>\n\n"
        "<script>hit=1</script>\n\n[trap](javascript:hit=1) and [a source](/runs)"
    )
    state = {"text": {"type": "string", "default": text}}
    form = open_approval(page, server.run(asking(state, message="{{ text }}", show=["text"])))
    expect(form.locator("p > strong")).to_have_text(["Bold", "Bold"])
    expect(form).to_contain_text("<script>hit=1</script>")
    expect(form.locator("img, script")).to_have_count(0)
    expect(form.get_by_role("link")).to_have_text(["a source", "a source"])
    assert not page.evaluate("'hit' in window")
    assert not service.requests


def test_the_inbox_counts_live_and_works_on_a_phone(open_page, fresh_server):
    page = open_page(fresh_server, **PHONE)
    page.goto("/inbox")
    inbox = page.get_by_role("navigation").get_by_role("link", name="Inbox")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()

    state = {"lines": {"type": "list", "default": [dict.fromkeys("abcdef", "A wide cell")]}}
    run = fresh_server.run(asking(state, name="Invoice", edit=["lines"], deadline=7200))
    other = fresh_server.run(asking({}, name="Refund"))
    expect(inbox).to_have_text("Inbox2")

    page.get_by_role("link", name="Invoice").tap()
    expect(page.get_by_role("form")).to_contain_text("Expires in 2 hours")
    assert page.get_by_role("main").evaluate("main => main.scrollWidth") <= PHONE["viewport"]["width"]
    page.get_by_label("Comment").fill("Fine by me")
    page.get_by_role("button", name="Approve").tap()
    assert fresh_server.ended(run)["status"] == "succeeded"
    expect(inbox).to_have_text("Inbox1")

    page.get_by_role("link", name="Refund").tap()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    fresh_server.answer(other["approvals"][0], "rejected", comment="Answered elsewhere")
    expect(page.get_by_role("article")).to_contain_text("Answered elsewhere")
    expect(inbox).to_have_text("Inbox")

    inbox.tap()
    page.get_by_role("tab", name="Answered").tap()
    page.get_by_role("link", name="Invoice").tap()
    expect(page.get_by_role("article")).to_contain_text("Fine by me")
