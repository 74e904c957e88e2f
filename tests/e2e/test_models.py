from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.e2e.editor_page import Editor
from tests.support.agents import asking
from tests.support.media import HEIC, pdf
from tests.support.providers import STAND_INS, Reply


def test_a_provider_is_connected_and_its_step_shows_reasoning_and_marks(page, server, model):
    model.say({"status": 503})
    with STAND_INS["anthropic"]() as anthropic:
        page.goto("/connections")
        page.get_by_role("button", name="Add a model").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name", exact=True).fill("spare")
        dialog.get_by_role("button", name="Anthropic").click()
        dialog.get_by_label("Base URL").fill(anthropic.url)
        dialog.get_by_label("API key").fill(anthropic.api_key)
        dialog.get_by_role("button", name="Test").click()
        dialog.get_by_role("button", name=anthropic.models[0], exact=True).click()
        dialog.get_by_role("button", name="Test").click()
        expect(dialog).to_contain_text("Tools and structured output were not tried")
        dialog.get_by_role("button", name="Save").click()
        expect(dialog).to_be_hidden()

        anthropic.say(Reply("Green tea is", reasoning="They like tea.", finish="length"))
        editor = Editor.create(page, server, asking(fallback="spare", reasoning_effort="low"))
        editor.run()
        editor.button("Start run").click()
        step = editor.panel.get_by_role("region", name="Steps").get_by_role("listitem")
        expect(step).to_contain_text("cut short")
        expect(step).to_contain_text("fallback")
        step.get_by_role("button").click()
        expect(step).not_to_contain_text("They like tea.")
        step.get_by_role("button", name="Reasoning").click()
        expect(step.get_by_role("log", name="Reasoning")).to_have_text("They like tea.")
        assert faults(page) == []
        step.get_by_role("button", name="Inspect").click()
        expect(page.get_by_role("region", name="Asked the fallback")).to_contain_text("503")
        assert anthropic.refused == []


def test_a_connection_says_which_files_it_takes_and_a_step_says_what_changed(page, server, model):
    model.say("A red and a blue square.")
    page.goto("/connections")
    page.get_by_role("button", name="Edit").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Prices, headers, files and structured output").click()
    dialog.get_by_label("Files", exact=True).select_option("chosen")
    dialog.get_by_role("switch", name="Audio").click()
    assert faults(page) == []
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    assert server.ok("GET", "/api/connections")["items"][0]["accepts"] == ["image", "audio"]

    document = asking(attachments="given")
    given = [server.upload("receipt.heic", HEIC), server.upload("invoice.pdf", pdf("Due in March."))]
    document["state"]["given"] = {"type": "files", "default": given}
    editor = Editor.create(page, server, document)
    editor.run()
    editor.button("Start run").click()
    step = editor.panel.get_by_role("region", name="Steps").get_by_role("listitem").first
    expect(step).to_contain_text("image converted")
    expect(step).to_contain_text("PDF as text")
    step.get_by_role("button").first.click()
    step.get_by_role("button", name="Inspect").click()
    expect(page.get_by_role("region", name="Step ask").get_by_role("status").first).to_contain_text(
        "from HEIF to JPEG"
    )
