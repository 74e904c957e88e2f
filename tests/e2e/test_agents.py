import threading

from playwright.sync_api import expect

from graphwright.examples import gallery
from tests.e2e.axe import faults
from tests.e2e.editor_page import Editor
from tests.support import mcp_server
from tests.support.agents import agent, told
from tests.support.services import call


def refund(order, amount):
    return call("refund", {"order": order, "amount": amount, "reason": "Broken"})


def test_the_support_agent_refunds_only_what_a_person_approves(page, server, model):
    model.say(
        {"text": "Let me check.", "calls": [call("look_up_order", {"order": "A-1001"})]},
        {"calls": [refund("A-1001", 42.5), refund("A-1002", 18)]},
        "I refunded $40 for the teapot.",
    )
    editor = Editor.create(page, server, gallery()["support-agent"])
    editor.expect_sound()
    editor.tab("Chat")
    editor.setting("Message").fill("Refund both of my orders.")
    editor.button("Send").click()
    log = page.get_by_role("log", name="Conversation")
    cards = log.get_by_role("form", name="Approval: Help the customer · refund")
    expect(cards).to_have_count(2)
    assert faults(page) == []
    expect(log).to_contain_text("Result of look_up_order")

    cards.nth(1).get_by_label("Note to the model").fill("The cups are still on their way.")
    cards.nth(1).get_by_role("button", name="Reject").click()
    expect(cards).to_have_count(1)
    cards.get_by_label("arguments amount").fill("40")
    cards.get_by_role("button", name="Approve").click()
    expect(log).to_contain_text("I refunded $40 for the teapot.")
    _, approved, rejected = told(model)
    assert approved.endswith("Refunded $40.00 for order A-1001.")
    assert rejected.endswith("The cups are still on their way.")

    editor.tab("Run")
    editor.button("Help the customer").click()
    calls = editor.panel.get_by_role("list", name="Tool calls").get_by_role("listitem")
    expect(calls).to_contain_text(["look_up_order", "edited", "rejected"])


def test_the_supervisor_shows_its_specialists_at_work_and_what_they_cost(page, server, model):
    prices = {"scripted": {"input": 100, "output": 200}}
    server.ok("PUT", "/api/connections/default", {**model.connection, "prices": prices})
    hold = threading.Event()
    model.say(
        {"calls": [call("analyst", {"question": "How did 120, 135, 160, 210 grow?"})]},
        {"calls": [call("describe_series", {"values": [120, 135, 160, 210]})]},
        lambda request: request["json"]["messages"][-1]["content"],
        {"calls": [call("writer", {"brief": "Sales grew by 75%."})]},
        {"text": "Well done: sales are up 75%.", "hold": hold},
        "Well done: sales are up 75%.",
    )
    editor = Editor.create(page, server, gallery()["supervisor"])
    editor.expect_sound()
    editor.run()
    editor.button("Start run").click()
    expect(page.get_by_role("log", name="Text from Write it up")).to_have_text("Well done: sal")
    assert '"growth_percent": 75.0' in model.requests["model"][3]["json"]["messages"][-1]["content"]
    hold.set()
    expect(editor.panel.get_by_role("region", name="Output")).to_contain_text("sales are up 75%")
    expect(editor.panel.get_by_role("region", name="Steps")).to_contain_text("72 tokens · $0.01")

    editor.button("Lead the team").click()
    editor.button("Inspect").click()
    timeline = page.get_by_role("region", name="Timeline")
    for name in ("analyst", "describe_series", "writer", "Write it up"):
        expect(timeline.get_by_role("button", name=f"Done {name}")).to_be_visible()
    expect(page.get_by_role("region", name="Result of call 1")).to_contain_text("growth_percent")
    timeline.get_by_role("button", name="Done Work out the figures").click()
    editor.expect_status("analyse", "done")


def test_tools_and_a_budget_are_set_up_without_json(page, server, model):
    editor = Editor.create(page, server, agent())
    editor.panel.get_by_text("Budget", exact=True).click()
    editor.panel.get_by_label("Token limit").fill("5000")
    editor.select("helper")

    def add(kind):
        editor.button("Add tool").click()
        page.get_by_role("menuitem", name=kind).click()

    add("Code")
    editor.setting("Name").fill("echo")
    editor.panel.get_by_role("switch", name="Ask a person first").click()
    add("MCP server")
    with mcp_server.serving([]) as connection:
        editor.panel.get_by_label("Server", exact=True).select_option(label="New connection…")
        dialog = page.get_by_role("dialog", name="Connect an MCP server")
        dialog.get_by_label("Name", exact=True).fill("jottings")
        dialog.get_by_label("URL").fill(connection["base_url"])
        dialog.get_by_role("button", name="Add header").click()
        dialog.get_by_label("Header 1 name").fill("Authorization")
        dialog.get_by_label("Header 1 value").fill(mcp_server.KEY)
        dialog.get_by_role("button", name="Save").click()
        editor.panel.get_by_role("checkbox", name="notes.save").check()
    editor.expect_sound()
    assert faults(page) == []
    saved = editor.saved()
    echo, served = saved["nodes"][0]["config"]["tools"]
    assert (saved["budget"], echo["name"], echo["approval"]) == ({"tokens": 5000}, "echo", True)
    assert served == {"kind": "mcp", "connection": "jottings", "only": ["notes.save"]}


def test_prices_and_structured_output_are_saved_with_a_connection(page, server, model):
    page.goto("/connections")
    page.get_by_role("button", name="Edit default").click()
    page.get_by_role("button", name="Prices, headers, files and structured output").click()
    page.get_by_role("button", name="Add a price").click()
    page.get_by_label("Price 1 input").fill("0.4")
    page.get_by_label("Price 1 output").fill("1.6")
    page.get_by_label("Structured output", exact=True).select_option("prompt")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    [saved] = [c for c in server.ok("GET", "/api/connections")["items"] if c["name"] == "default"]
    assert saved["prices"] == {"scripted": {"input": 0.4, "output": 1.6}}
    assert (saved["structured_output"], saved["has_key"]) == ("prompt", True)
