"""What API keys and webhooks may send, read and continue, as a builder sets it up and sees it."""

from playwright.sync_api import expect

from tests.e2e import axe
from tests.e2e.editor_page import Editor
from tests.support.documents import workflow
from tests.support.publishing import Published, bearer, greeter


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def chips(dialog, label):
    return dialog.get_by_role("group", name=label).locator("code")


def quoting():
    margin = {"type": "integer", "default": 2}
    return workflow(
        "START -> work_out -> price -> END",
        state={
            "hours": "integer",
            "margin": margin,
            "cost": "integer",
            "checked": "boolean",
            "quote": "integer",
        },
        nodes={
            "work_out": {"set": {"values": {"cost": "hours * 10", "checked": "hours < 5"}}},
            "price": {"set": {"values": {"quote": "cost * margin"}}},
        },
    )


def test_publishing_proposes_safe_lists_and_saves_them_as_one_edit(page, server):
    editor = Editor.create(page, server, quoting())
    toolbar, dialog = page.get_by_role("banner"), page.get_by_role("dialog")
    press(toolbar, "Publish")
    expect(chips(dialog, "Inputs")).to_have_text(["hours"])
    expect(chips(dialog, "Outputs")).to_have_text(["quote"])
    expect(dialog).to_contain_text("Hidden from callers: margin, cost, checked.")
    assert axe.faults(page) == []
    press(dialog, "Cancel")
    assert editor.saved() == quoting()

    press(toolbar, "Publish")
    press(dialog, "Add: Inputs")
    page.get_by_role("option", name="margin").click()
    press(dialog, "Publish")
    expect(toolbar).to_contain_text("v1 live")
    assert editor.saved() == {**quoting(), "input": ["hours", "margin"], "output": ["quote"]}
    path = f"/api/workflows/{editor.id}"
    key = bearer(server.ok("POST", f"{path}/keys", {"name": "Shop"}))
    _, run = server.call("POST", f"{path}/runs?wait=60", {"input": {"hours": 3}}, headers=key)
    assert run["output"] == {"quote": 60}

    toolbar.get_by_role("button", name="Versions").click()
    fields = dialog.get_by_role("region", name="Fields of version 1").get_by_role("definition")
    expect(fields).to_have_text(["hours, margin (optional)", "quote"])
    press(dialog, "Close")
    press(toolbar, "Undo")
    assert editor.saved() == quoting()

    press(toolbar, "Publish")
    expect(dialog).to_contain_text("A call that sends margin will be refused")


def test_a_chat_is_proposed_its_messages_and_named_lists_are_kept(page, server, model):
    reply = {"llm": {"history": "messages", "output": "messages"}}
    chat = workflow("START -> reply -> END", state={"messages": "messages"}, nodes={"reply": reply})
    dialog = page.get_by_role("dialog")
    for document, outputs in (chat, ["messages"]), ({**chat, "input": ["messages"], "output": []}, []):
        Editor.create(page, server, document)
        press(page.get_by_role("banner"), "Publish")
        expect(chips(dialog, "Inputs")).to_have_text(["messages"])
        expect(chips(dialog, "Outputs")).to_have_text(outputs)
    expect(dialog).not_to_contain_text("proposal")


def test_an_optional_input_is_left_out_and_no_output_means_none(page, server):
    editor = Editor.create(page, server, greeter())
    editor.tab("State")
    editor.panel.get_by_role("button", name="name", exact=False).first.click()
    editor.panel.get_by_role("switch", name="Optional").click()
    editor.panel.get_by_role("button", name="greeting").first.click()
    editor.panel.get_by_role("switch", name="Output of the run").click()
    saved = editor.saved()
    assert (saved["state"]["name"], saved["output"]) == ({"type": "string", "optional": True}, [])

    editor.run()
    expect(editor.panel.get_by_label("name", exact=True)).to_have_attribute("placeholder", "Not sent")
    editor.button("Start run").click()
    expect(editor.run_status).to_have_text("Succeeded")
    assert server.ok("GET", f"/api/runs?workflow={editor.id}")["items"][0]["input"] == {}


def test_rotating_a_key_changes_its_secret_and_keeps_its_runs(page, server):
    flow = Published(server, greeter())
    old = bearer(flow.add("keys"))
    run = flow.start({"name": "Ann"}, headers=old)
    Editor(page, server, flow.id)
    page.get_by_role("button", name="Versions").click()
    page.get_by_role("tab", name="API keys").click()
    expect(page.get_by_role("list", name="The keys")).to_contain_text("Created by owner")
    press(page, "Revoke Shop")
    expect(page.get_by_role("dialog", name="Revoke")).to_contain_text("choose Rotate instead")
    press(page, "Cancel")
    press(page, "Rotate Shop")
    press(page, "Rotate")
    new = bearer({"secret": page.get_by_text("gwk_").inner_text()})
    assert [server.call("GET", f"/api/runs/{run['id']}", headers=key)[0] for key in (old, new)] == [401, 200]


def test_threads_of_one_name_stay_apart_and_a_callers_is_read_only(page, server):
    answer = {"set": {"values": {"messages": "[{'role': 'assistant', 'content': 'Noted'}]"}}}
    flow = Published(
        server, workflow("START -> note -> END", state={"messages": "messages"}, nodes={"note": answer})
    )
    for name in "Shop", "App", None:
        headers = name and bearer(flow.add("keys", name=name))
        flow.start({"messages": f"From {name or 'us'}"}, thread="1", headers=headers)

    editor = Editor(page, server, flow.id)
    editor.tab("Chat")
    said = page.get_by_role("log", name="Conversation").get_by_role("paragraph")
    threads = editor.panel.get_by_label("Thread")
    expect(threads.locator("option")).to_contain_text(["Thread 1 ·", "1 of “App”", "1 of “Shop”"])
    threads.select_option(index=3)
    expect(said).to_have_text(["From Shop", "Noted"])
    expect(editor.panel).to_contain_text("This thread belongs to the key “Shop”")
    expect(editor.setting("Message")).to_have_count(0)
    editor.tab("Run")
    expect(editor.panel).to_contain_text("only its owner can continue it")
    editor.tab("Chat")
    editor.button("Start a new chat").click()
    threads.select_option(index=1)
    expect(said).to_have_text(["From us", "Noted"])
    editor.setting("Message").fill("More")
    editor.button("Send").click()
    expect(said).to_have_text(["From us", "Noted", "More", "Noted"])

    links = page.get_by_title("Show this thread’s runs")
    for label, shown in ("1 · App", ["1 · App"]), ("1", ["1", "1"]):
        page.goto(f"/runs?workflow={flow.id}")
        expect(links).to_have_count(4)
        page.get_by_role("button", name=label, exact=True).first.click()
        expect(links).to_have_text(shown)


def test_a_builder_limits_a_key_and_sees_its_refused_calls(page, server):
    flow = Published(server, greeter())
    key, dialog = bearer(flow.add("keys")), page.get_by_role("dialog", name="Rate limit of “Shop”")
    page.goto(f"/workflows/{flow.id}")
    page.get_by_role("banner").get_by_role("button", name="Versions").click()
    page.get_by_role("tab", name="API keys").click()
    keys = page.get_by_role("list", name="The keys")
    expect(keys).to_contain_text("Up to 600 runs a minute")

    def limit_to(text):
        press(keys, "Limit Shop")
        dialog.get_by_label("Runs a minute").fill(text)
        assert axe.faults(page) == []
        press(dialog, "Save")

    limit_to("1")
    expect(keys).to_contain_text("Up to 1 run a minute")
    flow.start({"name": "Ada"}, headers=key)
    assert server.refusal("POST", f"{flow.path}/runs", {}, headers=key) == (429, "rate-limited")
    limit_to("")
    expect(keys).to_contain_text("Up to 600 runs a minute")
    expect(keys).to_contain_text("with status 429: This key may start 1 run a minute.")
    flow.start({"name": "Ada"}, headers=key)
