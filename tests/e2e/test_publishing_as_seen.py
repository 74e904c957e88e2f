"""Publishing ships what its user saw, and a change to a published workflow says what it will end."""

import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.e2e import axe
from tests.e2e.editor_page import Editor
from tests.support.documents import workflow
from tests.support.publishing import Published, bearer, greeter


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_a_stale_tab_publishes_nothing_unseen_and_make_it_live_stays_off(page, server):
    inner = Published(server, greeter("Hello"))

    def outer(name, **more):
        call = {"subgraph": {"workflow": inner.id, "inputs": {"name": repr(name)}}}
        nodes = {"call": call, **more}
        return workflow(
            " -> ".join(["START", *nodes]), nodes=nodes, state={"text": "string"}, input=[], output=[]
        )

    flow = Published(server, outer("Ann"))
    page.route_web_socket("**/socket.io/**", lambda _: None)  # Without news of saves, the tab goes stale.
    editor = Editor(page, server, flow.id)
    flow.edit(outer("Bo", ask={"llm": {"connection": "gone", "prompt": "Hi", "output": "text"}}))
    toolbar, dialog = page.get_by_role("banner"), page.get_by_role("dialog", name="Publish")
    press(toolbar, "Publish")
    expect(dialog).to_contain_text("The draft was changed somewhere else")
    expect(dialog.locator("[type=submit]")).to_be_disabled()
    press(dialog, "Show the latest draft")
    expect(editor.card("ask")).to_be_attached()

    press(toolbar, "Publish")
    expect(dialog).to_contain_text("There is no connection gone. It is used by ask.")
    dialog.get_by_label("Make it live").click()
    press(dialog, "Show the changes")
    press(page.get_by_role("dialog", name="Changes since version 1"), "Close")
    expect(dialog.get_by_label("Make it live")).not_to_be_checked()
    assert axe.faults(page) == []

    inner.edit(greeter("Changed"))
    press(dialog, "Publish anyway")
    expect(dialog.get_by_role("alert")).to_contain_text("a saved workflow that it uses, has changed")
    press(dialog, "Publish anyway")
    expect(page.get_by_text("Version 2 is published.", exact=True)).to_be_visible()
    assert [version["live"] for version in server.ok("GET", f"{flow.path}/versions")["items"]] == [
        False,
        True,
    ]


def test_every_example_starts_a_run_each_time_that_it_is_called(page, server):
    line = {"type": "object", "required": ["sku"], "properties": {"sku": {"type": "string", "minLength": 9}}}
    state = {
        "messages": "messages",
        "size": {"type": "string", "schema": {"enum": ["S", "L"]}},
        "code": {"type": "string", "schema": {"pattern": "^[A-Z]{2}-[0-9]{3}$"}},
        "price": {"type": "number", "schema": {"exclusiveMinimum": 0}},
        "lines": {"type": "list", "schema": {"minItems": 1, "items": line}},
        "rush": "boolean",
    }
    reply = {"set": {"values": {"messages": "[{'role': 'assistant', 'content': 'Noted'}]"}}}
    flow = Published(
        server,
        workflow("START -> note", state=state, nodes={"note": reply}, input=[*state], output=["messages"]),
    )
    secrets = {
        "GRAPHWRIGHT_KEY": flow.add("keys")["secret"],
        "WEBHOOK_SECRET": flow.add("webhooks")["secret"],
    }
    Editor(page, server, flow.id)
    page.get_by_role("button", name="Versions").click()

    def runs():
        return server.ok("GET", f"/api/runs?workflow={flow.id}")["items"]

    def call(tab, *command, **variables):
        page.get_by_role("tab", name=tab, exact=True).click()
        code = page.get_by_role("dialog").locator("pre").inner_text()
        environment = {**os.environ, **secrets, **variables, "no_proxy": "*"}
        done = subprocess.run([*command, code], env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    page.get_by_role("tab", name="API keys").click()
    assert "Noted" in call("curl", "sh", "-c")
    assert "Noted" in call("Python", sys.executable, "-c")
    assert "succeeded" in call("JavaScript", "node", "--input-type=module", "-e")
    assert "Noted" in call("OpenAI", sys.executable, "-c")
    assert "run.succeeded" in call("Events", "sh", "-c", RUN_ID=runs()[0]["id"])
    page.get_by_role("tab", name="Webhooks").click()
    call("curl", "sh", "-c")
    call("curl", "sh", "-c")
    assert [server.ended(run)["status"] for run in runs()] == ["succeeded"] * 6


def test_triggers_show_their_faults_and_ending_them_is_told_first(page, server):
    flow = Published(server, greeter())
    key = bearer(flow.add("keys"))
    server.ok("POST", f"{flow.path}/schedules", {"cron": "0 9 1 1 *", "input": {"name": "Ann"}})
    nodes = {"fail": {"set": {"values": {"who": "who[99]"}}}}
    name = f"Greeter {flow.id}"
    flow.edit(
        workflow("START -> fail", name=name, state={"who": "string"}, nodes=nodes, input=["who"], output=[])
    )
    flow.publish()
    flow.start({"who": "Ann"}, headers=key)
    server.refusal("POST", f"{flow.path}/runs", {"input": {"name": "Ann"}}, headers=key)

    Editor(page, server, flow.id)
    page.get_by_role("button", name="Versions").click()
    page.get_by_role("tab", name="API keys").click()
    faults = page.get_by_role("list", name="The keys").get_by_role("alert")
    expect(faults).to_contain_text(["The last call was refused", "IndexError"])
    assert axe.faults(page) == []

    page.get_by_role("tab", name="Schedules").click()
    expect(page.get_by_role("alert")).to_contain_text("refuses this schedule’s input")
    press(page, "Edit the schedule")
    form = page.get_by_role("dialog", name="Edit the schedule")
    form.get_by_label("Cron expression").fill("0 10 1 1 *")
    press(form, "Save")
    expect(form.get_by_role("alert")).to_contain_text("name is none of the fields")
    form.get_by_label("Move the value of name to").select_option("who")
    press(form, "Save")
    expect(form).to_have_count(0)
    assert server.ok("GET", f"{flow.path}/schedules")["items"][0]["input"] == {"who": "Ann"}

    page.get_by_role("tab", name="Versions").click()
    press(page, "Actions for version 2")
    page.get_by_role("menuitem", name="Take offline").click()
    question = page.get_by_role("dialog", name="Take the workflow offline?")
    expect(question).to_contain_text("Calls with the API key “Shop” will be refused")
    assert server.ok("GET", flow.path)["live"] == 2
    press(question, "Take offline")
    expect(question).to_have_count(0)
    assert server.ok("GET", flow.path)["live"] is None

    page.goto("/")
    press(page, f"Actions for {name}")
    page.get_by_role("menuitem", name="Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 schedule will be deleted")


def test_a_schedule_saves_what_its_form_shows_and_a_stale_tab_overwrites_nothing(page, server):
    state = {"limit": "integer", "rate": {"type": "number", "default": 1.0}}
    flow = Published(server, workflow("START -> END", state=state, input=list(state), output=[]))
    path = f"{flow.path}/schedules"
    Editor(page, server, flow.id)
    page.get_by_role("button", name="Versions").click()
    page.get_by_role("tab", name="Schedules").click()
    press(page, "Add schedule")
    form = page.get_by_role("dialog", name="Add a schedule")
    press(form, "Edit as JSON")
    form.get_by_label("Input as JSON").fill('{"rate": 3.5}')
    press(form, "Save")
    expect(form.get_by_role("alert")).to_contain_text("is a required input")
    form.get_by_label("Input as JSON").fill('{"rate": 3.5, "limit": 9007199254740993}')
    press(form, "Save")
    expect(form).to_have_count(0)
    [made] = server.ok("GET", path)["items"]
    assert made["input"] == {"rate": 3.5, "limit": 9007199254740993}

    server.ok("PUT", f"{path}/{made['id']}", {"cron": "0 5 1 1 *", "input": {"limit": 7}})
    page.get_by_label("Switched on").click()
    expect(page.get_by_text("This schedule was changed somewhere else").first).to_be_visible()
    expect(page.get_by_role("list", name="The schedules")).to_contain_text("0 5 1 1 *")
    page.get_by_label("Switched on").click()
    expect(page.get_by_label("Switched on")).not_to_be_checked()
    [kept] = server.ok("GET", path)["items"]
    assert (kept["cron"], kept["input"], kept["enabled"]) == ("0 5 1 1 *", {"limit": 7}, False)


def test_renaming_a_chats_field_says_who_is_affected_and_keeps_the_conversation(page, server):
    reply = {"set": {"values": {"messages": "[{'role': 'assistant', 'content': 'Noted'}]"}}}
    lists = {"input": ["messages"], "output": ["messages"]}
    flow = Published(
        server, workflow("START -> note", state={"messages": "messages"}, nodes={"note": reply}, **lists)
    )
    editor = Editor(page, server, flow.id)
    said = page.get_by_role("log", name="Conversation").get_by_role("paragraph")

    def send(text):
        editor.setting("Message").fill(text)
        editor.button("Send").click()

    editor.tab("Chat")
    send("First")
    expect(said).to_have_text(["First", "Noted"])
    editor.tab("State")
    editor.panel.get_by_role("button", name="messages").first.click()
    editor.write("Name", "talk")
    editor.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Callers must send talk in place of messages")
    press(page.get_by_role("dialog"), "Rename")
    editor.tab("Chat")
    expect(said).to_have_text(["First", "Noted"])
    send("Second")
    expect(said).to_have_text(["First", "Noted", "Second", "Noted"])
