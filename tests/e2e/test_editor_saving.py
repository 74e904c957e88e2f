import json

from playwright.sync_api import expect

from tests.e2e.editor_page import Editor
from tests.support.documents import workflow

SAVES = "**/api/workflows/*"
# A page saves once more as it closes, and Playwright's routes may miss that request.
FAILING_SAVES = """
    const send = fetch;
    window.fetch = (...given) =>
        (given[1] ?? given[0]).method === "PUT" && document.cookie.includes("offline=")
            ? Promise.reject(new TypeError("Failed to fetch"))
            : send(...given);
"""


def retitle(editor, key, title):
    editor.select(key)
    editor.setting("Title").fill(title)


def titles(document):
    return [item.get("title") for item in document["nodes"]]


def two_tabs_in_conflict(page, server):
    first = Editor.create(page, server, workflow("START -> a -> b", empty=["a", "b"]))
    second = Editor(page.context.new_page(), server, first.id)
    second.page.route(SAVES, lambda route: route.abort())
    retitle(second, "a", "Second")
    expect(second.save_status).to_contain_text("Offline")
    retitle(first, "a", "First")
    first.saved()
    second.page.unroute(SAVES)
    second.press("ControlOrMeta+s")
    expect(second.page.get_by_role("alert")).to_contain_text("changed somewhere else")
    assert titles(first.saved()) == ["First", None]
    return first, second


def test_looking_at_a_workflow_does_not_change_it(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> END", empty=["a"]))
    editor.select("a")
    editor.press("ControlOrMeta+s")
    assert editor.saved() == workflow("START -> a -> END", empty=["a"])


def test_a_tab_without_edits_follows_the_other(page, server):
    first = Editor.create(page, server, workflow("START -> a -> b", empty=["a", "b"]))
    second = Editor(page.context.new_page(), server, first.id)
    retitle(first, "a", "First")
    expect(second.card("a")).to_contain_text("First")
    retitle(second, "b", "Second")
    assert titles(second.saved()) == ["First", "Second"]


def test_a_conflict_ends_by_loading_the_newest_other_version(page, server):
    first, second = two_tabs_in_conflict(page, server)
    retitle(first, "a", "Newest")
    first.saved()
    second.page.get_by_role("button", name="Load the other version").click()
    expect(second.card("a")).to_contain_text("Newest")
    assert titles(second.saved()) == ["Newest", None]


def test_a_conflict_outlives_a_reload_and_ends_in_a_copy(page, server):
    first, second = two_tabs_in_conflict(page, server)
    server.ok(
        "POST", f"/api/workflows/{first.id}/tests", {"run": server.run(first.stored())["id"], "name": "Kept"}
    )
    second.page.reload()
    second.page.get_by_role("button", name="Save mine as a copy").dblclick()
    expect(second.page.get_by_label("Workflow name")).to_have_value("Test (copy)")
    second.id = second.page.url.rsplit("/", 1)[1]
    assert (titles(first.saved()), titles(second.saved())) == (["First", None], ["Second", None])
    assert [test["name"] for test in server.ok("GET", f"/api/workflows/{second.id}/tests")["items"]] == [
        "Kept"
    ]


def test_offline_edits_are_not_called_sound_and_are_sent_after_the_editor_is_left(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> END", empty=["a"], name="Left offline"))
    editor.expect_sound()
    page.route(
        "**/api/**", lambda route: route.continue_() if route.request.method == "GET" else route.abort()
    )
    retitle(editor, "a", "Offline")
    expect(page.get_by_role("button", name="Not checked")).to_be_visible()
    page.get_by_role("banner").get_by_role("link").first.click()

    def export():
        page.get_by_role("button", name="Actions for Left offline").click()
        page.get_by_role("menuitem", name="Export JSON", exact=True).click()

    expect(page.get_by_text("Unsaved edits", exact=True)).to_be_visible()
    export()
    expect(page.get_by_text("edits to this workflow that aren’t saved").first).to_be_visible()
    page.unroute_all()
    expect(page.get_by_text("Unsaved edits", exact=True)).to_be_hidden()
    with page.expect_download() as download:
        export()
    assert titles(json.loads(download.value.path().read_text())) == ["Offline"]


def test_what_cannot_be_loaded_offline_leaves_the_page_working_and_its_edits_are_sent(page, server):
    editor = Editor.create(page, server, workflow("START -> a", empty=["a"], state={"messages": "messages"}))
    editor.select("a")
    page.context.set_offline(True)
    editor.setting("Title").fill("Offline")
    page.get_by_role("banner").get_by_role("button", name="Publish").click()
    expect(page.get_by_text("This couldn’t be opened").first).to_be_visible()
    editor.tab("Chat")
    expect(editor.panel).to_contain_text("This couldn’t be loaded")
    expect(editor.card("a")).to_contain_text("Offline")
    page.get_by_role("banner").get_by_role("link").first.click()
    expect(editor.canvas).to_have_count(0)
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.context.set_offline(False)
    assert titles(editor.stored()["document"]) == ["Offline"]


def test_two_offline_tabs_keep_their_own_edits_even_if_one_is_a_duplicate(page, server):
    page.context.add_init_script(FAILING_SAVES)
    first = Editor.create(page, server, workflow("START -> a -> b", empty=["a", "b"]))
    page.context.add_cookies([{"name": "offline", "value": "1", "url": server.url}])
    retitle(first, "a", "First")
    expect(first.save_status).to_contain_text("Offline")
    with page.expect_popup() as popup:
        page.evaluate("window.open('/')")
    second = Editor(popup.value, server, first.id)
    expect(second.card("a")).not_to_contain_text("First")
    retitle(second, "b", "Second")
    expect(second.save_status).to_contain_text("Offline")
    second.page.close()

    page.reload()
    expect(first.card("a")).to_contain_text("First")
    page.goto("about:blank")
    page.context.clear_cookies(name="offline")
    first = Editor(page, server, first.id)
    assert titles(first.saved()) == ["First", None]
    page.get_by_role("button", name="Save them as a copy").click()
    expect(page.get_by_label("Workflow name")).to_have_value("Test (copy)")
    assert titles(Editor(page, server, page.url.rsplit("/", 1)[1]).saved()) == [None, "Second"]


def test_a_save_whose_answer_was_lost_is_no_conflict(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> b", empty=["a", "b"]))

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route(SAVES, lose_the_answer)
    retitle(editor, "a", "One")
    expect(editor.save_status).to_contain_text("Offline")
    retitle(editor, "b", "Two")
    page.unroute_all(behavior="wait")
    assert titles(editor.saved()) == ["One", "Two"]


def test_edits_made_while_the_server_is_down_survive_a_reload(open_page, fresh_server):
    page = open_page(fresh_server)
    editor = Editor.create(page, fresh_server, workflow("START -> a -> END", empty=["a"]))
    fresh_server.kill()
    retitle(editor, "a", "Made offline")
    page.locator('[data-type="wait"]').click()
    expect(editor.save_status).to_contain_text("Offline")
    address = page.url
    page.goto("about:blank")

    fresh_server.start()
    assert titles(editor.stored()["document"]) == [None]
    page.goto(address)
    expect(editor.card("a")).to_contain_text("Made offline")
    assert titles(editor.saved()) == ["Made offline", None]


def test_composing_with_an_input_method_outlasts_autosave_and_fires_no_shortcut(page, server):
    editor = Editor.create(
        page, server, workflow("START -> ask", nodes={"ask": {"approval": {"message": "?"}}})
    )
    browser = page.context.new_cdp_session(page)
    editor.select("ask")

    def compose(text):
        browser.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        )

    def press_while_composing(key, modifiers=0):
        event = {"key": key, "code": key, "windowsVirtualKeyCode": 229, "modifiers": modifiers}
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **event})

    for label in ["Title", "Message", "Node id"]:
        box = editor.setting(label)
        box.click()
        editor.press("ControlOrMeta+a")
        compose("shen")
        editor.saved()
        for key, modifiers in [("Enter", 0), ("Backspace", 0), ("Escape", 0), ("Enter", 2)]:
            press_while_composing(key, modifiers)
        compose("shenpi")
        browser.send("Input.insertText", {"text": "审批"})
        expect(box).to_be_focused()

    editor.press("Enter")
    expect(editor.card("审批")).to_be_visible()
    saved = editor.saved_node("审批")
    assert (saved["title"], saved["config"]["message"]) == ("审批", "审批")
    assert server.ok("GET", f"/api/runs?workflow={editor.id}")["items"] == []
