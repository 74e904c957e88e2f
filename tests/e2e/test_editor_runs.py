import threading

from playwright.sync_api import expect

from tests.e2e.editor_page import Editor, edges_of
from tests.support.documents import workflow


def taken(wire):
    return wire.locator("[data-state=taken]")


def last_output(editor):
    return editor.server.ok("GET", f"/api/runs?workflow={editor.id}")["items"][0]["output"]


def test_a_workflow_is_drawn_run_watched_and_approved(page, server, model):
    rest = threading.Event()
    model.say({"text": "Tides rise and tides fall.", "hold": rest})
    editor = Editor.create(page, server, workflow())

    editor.drop("llm", editor.spot(0.35, 0.5))
    editor.button("Save the reply to").click()
    editor.choose("draft")
    editor.write("Prompt", "Write about {{ topic }}.")
    editor.panel.locator("[data-code=unknown-field]").get_by_role("button", name="Create").click()
    expect(editor.card("llm")).to_contain_text("Write about topic.")

    editor.drop("approval", editor.spot(0.68, 0.3))
    editor.write("Message", "Publish this?")
    editor.button("Add: Let them edit").click()
    editor.choose("draft")
    expect(editor.card("approval")).to_contain_text("draft")
    editor.connect("START", "llm")
    editor.connect("llm", "approval")
    editor.connect("approval", "END", port="approved")
    editor.connect("approval", "llm", port="rejected")
    editor.expect_sound()

    editor.run()
    editor.panel.get_by_label("topic").fill("tides")
    editor.button("Start run").click()
    expect(editor.card("llm").locator("[data-stream]")).to_contain_text("Tides rise")
    editor.expect_status("llm", "running")
    rest.set()

    editor.expect_status("approval", "waiting")
    expect(taken(editor.wire("llm", "approval"))).to_be_attached()
    editor.panel.get_by_role("button", name="Approve", exact=True).click()
    expect(editor.run_status).to_have_text("Succeeded")
    expect(taken(editor.wire("approval", "END", "approved"))).to_be_attached()
    expect(taken(editor.wire("approval", "llm", "rejected"))).to_have_count(0)
    assert model.requests["model"][0]["json"]["messages"][0]["content"] == "Write about tides."
    assert last_output(editor)["draft"] == "Tides rise and tides fall."


def test_a_workflow_is_switched_to_independent_branches_after_a_look_at_what_changes(page, server):
    marks = ["short", "long", "longer", "meet"]
    document = workflow("START -> short -> meet -> END", "START -> long -> longer -> meet", marks=marks)
    editor, dialog = Editor.create(page, server, document), page.get_by_role("dialog")
    independent = editor.panel.get_by_role("radio", name="Independent")

    editor.panel.get_by_text("Independent", exact=True).click()
    expect(dialog).to_contain_text("meet will run once")
    dialog.get_by_role("button", name="Switch").click()
    expect(independent).to_be_checked()
    editor.expect_sound()
    assert editor.saved()["branches"] == "independent"

    page.get_by_role("button", name="Undo").first.click()
    expect(independent).not_to_be_checked()
    assert "branches" not in editor.saved()

    page.keyboard.press("ControlOrMeta+k")
    page.keyboard.type("branches independent")
    page.get_by_role("option", name="Make branches independent").click()
    dialog.get_by_role("button", name="Switch").click()
    expect(independent).to_be_checked()


def test_uneven_branches_get_a_warning_whose_fix_makes_them_meet_once(page, server):
    positions = {"short": [160, 0], "long": [160, 160], "longer": [448, 160], "meet": [736, 0]}
    document = workflow("START -> short", "meet -> END", marks=list(positions), input=[])
    for node in document["nodes"]:
        node["position"] = positions[node["id"]]
    editor = Editor.create(page, server, document)
    for source, target in [("START", "long"), ("long", "longer"), ("short", "meet"), ("longer", "meet")]:
        editor.connect(source, target)
    expect(editor.card("meet").locator("[data-problem=warning]")).to_be_visible()

    page.get_by_role("button", name="1 warning").click()
    editor.problems.locator("[data-code=runs-twice]").get_by_role("button", name="join").last.click()
    editor.expect_sound()
    saved = editor.saved()
    [join] = [item for item in saved["nodes"] if item["type"] == "join"]
    assert {f"short>{join['id']}", f"longer>{join['id']}", f"{join['id']}>meet"} < edges_of(saved)
    assert 448 + 224 < join["position"][0] < editor.saved_node("meet")["position"][0] - 224

    editor.run()
    expect(editor.run_status).to_have_text("Succeeded")
    assert last_output(editor)["log"].count("meet") == 1


def test_a_breakpoint_set_on_the_canvas_outlives_a_reload_and_pauses_the_run(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> b -> END", marks=["a", "b"], input=[]))
    editor.card("b").get_by_role("button", name="Breakpoint").click()
    page.reload()
    editor.run()
    editor.expect_status("b", "paused")
    editor.expect_status("a", "done")
    editor.button("Continue").click()
    editor.expect_status("b", "done")


def test_a_past_run_is_replayed_on_the_document_that_it_used(page, server):
    editor = Editor.create(page, server, workflow("START -> a -> b -> END", marks=["a", "b"], input=[]))
    editor.run()
    expect(editor.run_status).to_have_text("Succeeded")
    editor.select("b")
    editor.press("Shift+Delete")
    expect(editor.card("b")).to_have_count(0)

    editor.canvas.get_by_role("button", name="Show what ran").click()
    editor.expect_status("b", "done")
    editor.select("a")
    editor.press("Delete")
    expect(editor.setting("Title")).not_to_be_editable()
    editor.canvas.get_by_role("button", name="Back to editing").click()
    expect(editor.card("b")).to_have_count(0)
    assert edges_of(editor.saved()) == {"START>a", "a>END"}


def test_the_loop_that_hits_the_step_limit_is_highlighted(page, server):
    check = {"router": {"cases": [{"port": "again", "when": "len(log) < 99"}]}}
    document = workflow(
        "START -> first -> a -> check.again -> a",
        "check.else -> END",
        marks=["a"],
        nodes={"check": check},
        empty=["first"],
        input=[],
        max_steps=6,
    )
    editor = Editor.create(page, server, document)
    editor.run()
    expect(editor.canvas.locator("[data-looping]")).to_have_count(2)
    expect(editor.card("first").locator("[data-looping]")).to_have_count(0)
    expect(editor.wire("check", "a", "again").locator("[data-state=looping]")).to_be_attached()


def test_retries_and_cache_hits_show_on_the_card(page, server, service):
    second_try = threading.Event()
    service.script["/flaky"] = [{"status": 503}, {"json": 1, "gate": second_try}]
    get = {
        "http": {"url": f"{service.url}/flaky"},
        "retry": {"initial_interval": 0.01},
        "cache": {"ttl": 600},
    }
    editor = Editor.create(page, server, workflow("START -> get -> END", nodes={"get": get}))
    editor.run()
    expect(editor.card("get")).to_contain_text("attempt 2")
    second_try.set()
    expect(editor.run_status).to_have_text("Succeeded")
    editor.run()
    expect(editor.card("get")).to_contain_text("cached")


def test_a_map_is_watched_item_by_item(page, server):
    graph = {
        "state": {"n": "integer"},
        "nodes": {"size": {"router": {"cases": [{"port": "big", "when": "n > 5"}]}}},
        "empty": ["large", "small"],
        "edges": ["START -> size.big -> large", "size.else -> small"],
    }
    each = {"map": {"over": "[1, 9]", "inputs": {"n": "item"}, "graph": graph}}
    editor = Editor.create(page, server, workflow("START -> each -> END", nodes={"each": each}))
    editor.run()
    expect(editor.card("each")).to_contain_text("2 of 2 items")
    editor.card("each").dblclick()
    editor.expect_status("small", "done")
    page.get_by_role("button", name="Next item").click()
    editor.expect_status("large", "done")
    expect(editor.card("small").locator("[data-status]")).to_have_count(0)


def test_a_saved_workflow_opens_read_only_and_shows_its_run(page, server):
    shared = server.create(workflow("START -> inner -> END", marks=["inner"], input=[], name="Shared"))
    editor = Editor.create(
        page, server, workflow("START -> use -> END", nodes={"use": {"subgraph": {"workflow": shared["id"]}}})
    )
    editor.run()
    expect(editor.run_status).to_have_text("Succeeded")
    editor.card("use").dblclick()
    editor.expect_status("inner", "done")
    expect(editor.card("inner")).to_contain_text("log = ['inner']")
    expect(page.get_by_role("button", name="Add a node")).to_be_disabled()
    editor.canvas.get_by_role("link", name="Edit it").click()
    expect(page.get_by_label("Workflow name")).to_have_value("Shared")
