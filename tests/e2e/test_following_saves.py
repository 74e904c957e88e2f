"""An open canvas follows what a coding agent saves."""

import json
from itertools import pairwise

from playwright.sync_api import expect

from tests.e2e import axe
from tests.e2e.editor_page import Editor
from tests.support.documents import workflow
from tests.support.mcp_client import agent_of
from tests.support.server import eventually


def test_the_canvas_follows_an_agent_and_keeps_the_selection_the_camera_and_unsaved_edits(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> END", empty=["a"]))
    editor.select("a")
    viewport = page.locator(".react-flow__viewport")
    camera = viewport.get_attribute("style")

    def expect_in_a_row(*keys):
        expect(editor.wire(keys[-2], keys[-1])).to_be_attached()
        boxes = [editor.card(key).bounding_box() for key in keys]
        assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))

    with agent_of(server) as agent:

        def save(*ids):
            document = workflow(" -> ".join(["START", *ids, "END"]), empty=ids)
            agent.ok("save_workflow", id=editor.id, revision=editor.stored()["revision"], document=document)

        save("a", "b")
        expect_in_a_row("START", "a", "b", "END")
        editor.setting("Title").fill("Placed")
        editor.saved()

        page.route(
            "**/api/workflows/*",
            lambda route: route.abort() if route.request.method == "PUT" else route.fallback(),
        )
        page.get_by_label("Workflow name").fill("Mine")
        editor.press("Enter")
        expect(editor.save_status).to_contain_text("Offline")
        save("a", "b", "c")
        expect_in_a_row("START", "a", "b", "c", "END")
        expect(page.get_by_text("Your edits were merged").first).to_be_visible()

    page.unroute_all()
    editor.press("ControlOrMeta+s")
    stored = editor.saved()
    assert (stored["name"], [node["id"] for node in stored["nodes"]]) == ("Mine", ["a", "b", "c"])
    expect(editor.card("a")).to_contain_class("selected")
    assert viewport.get_attribute("style") == camera

    page.goto("/account")
    config = json.loads(page.get_by_role("region", name="Connect a coding agent").locator("pre").inner_text())
    assert config["mcpServers"]["graphwright"]["url"] == f"{server.url}/mcp"
    assert axe.faults(page) == []


def test_a_text_that_is_being_typed_does_not_overwrite_a_newer_save(page, server):
    nodes = {"a": {"llm": {"prompt": "Old"}, "position": [0, 0]}}
    note = {"id": "n", "text": "Old", "position": [0, 200]}
    editor = Editor.create(page, server, workflow("START -> a -> END", nodes=nodes, notes=[note]))

    def save(change):
        stored = editor.stored()
        change(stored["document"])
        body = {"document": stored["document"], "revision": stored["revision"]}
        server.ok("PUT", f"/api/workflows/{editor.id}", body)

    editor.card("note:n").dblclick()
    box = page.get_by_role("textbox", name="Note")
    box.fill("Mine")
    editor.saved()
    save(lambda document: document["notes"][0].update(text="Theirs"))
    expect(box).to_have_value("Theirs")

    editor.select("a")
    editor.setting("Prompt").click()
    composition = {"text": "ni", "selectionStart": 2, "selectionEnd": 2}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", composition)
    eventually(lambda: "ni" in editor.saved_node("a")["config"]["prompt"])
    save(lambda document: document["nodes"][0]["config"].update(prompt="Theirs"))
    expect(editor.setting("Prompt")).to_have_text("Theirs")
