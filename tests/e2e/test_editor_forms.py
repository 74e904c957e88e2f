from playwright.sync_api import expect

from tests.e2e.editor_page import Editor, edges_of
from tests.support.documents import workflow


def counting():
    return workflow(
        "START -> bump -> check.more -> bump",
        "check.else -> say.approved -> END",
        nodes={
            "bump": {"set": {"values": {"count": "count + 1"}}},
            "check": {"router": {"cases": [{"port": "more", "when": "count < 3"}]}},
            "say": {"approval": {"message": "The count is {{ count }}", "show": ["count"]}},
        },
        state={"count": {"type": "integer", "default": 1}},
        output=["count"],
    )


def test_renaming_a_field_a_node_and_a_port_updates_what_uses_them(page, server):
    editor = Editor.create(page, server, counting())
    editor.tab("State")
    editor.button("count").first.click()
    expect(editor.card("bump")).to_contain_text("reads and writes")
    editor.write("Name", "total")
    editor.press("Enter")
    expect(editor.card("check")).to_contain_text("total < 3")

    editor.select("check")
    editor.write("Port", "again")
    editor.press("Enter")
    editor.write("Node id", "decide")
    editor.press("Enter")
    expect(editor.card("decide")).to_be_visible()
    expect(editor.setting("Node id")).to_have_value("decide")

    saved = editor.saved()
    assert {"bump>decide", "decide.again>bump", "decide.else>say"} < edges_of(saved)
    assert saved["output"] == ["total"]
    assert editor.saved_node("bump")["config"] == {"values": {"total": "total + 1"}}
    assert editor.saved_node("say")["config"] == {"message": "The count is {{ total }}", "show": ["total"]}


def test_a_name_that_cannot_be_used_is_refused_with_the_reason(page, server):
    editor = Editor.create(page, server, counting())
    editor.select("bump")
    for name, reason in [
        ("say", "already in use"),
        ("for", "Python keyword"),
        ("2nd", "start with a letter"),
    ]:
        editor.write("Node id", name)
        editor.press("Enter")
        expect(editor.panel.get_by_role("alert")).to_contain_text(reason)
    assert editor.stored()["revision"] == 1


def test_an_expression_completes_previews_and_shows_its_fault_with_a_fix(page, server):
    editor = Editor.create(page, server, counting())
    editor.select("bump")
    editor.write("Value of count", "40 + cou")
    page.get_by_role("option", name="count").click()
    expect(editor.panel.locator("[data-preview] p")).to_have_text("41")

    editor.write("Value of count", "cuont * 2")
    expect(editor.card("bump").locator("[data-problem=error]")).to_be_visible()
    fault = editor.panel.locator('[data-setting="config/values/count"] [data-code=unknown-field]')
    fault.get_by_role("button").filter(has_text="count").click()
    expect(editor.setting("Value of count")).to_have_text("count * 2")


def test_a_field_is_defined_in_plain_words(page, server):
    editor = Editor.create(page, server, workflow("START -> END"))
    editor.tab("State")
    panel = editor.panel
    editor.write("Name of a new field", "line items")
    panel.get_by_label("Type of the new field").select_option("List")
    editor.button("Add").first.click()
    panel.get_by_label("When a node writes to it").select_option("Append the items")
    panel.get_by_role("switch", name="Input of the run").click()
    panel.get_by_text("Limits and memory").click()
    panel.get_by_label("Keep only the last").fill("5")
    panel.get_by_role("switch", name="Reset on every run").click()
    panel.get_by_label("Type of each item").select_option("Object")
    editor.button("Add a property").click()
    page.keyboard.type("unit\n")
    panel.get_by_label("Type of unit").select_option("One of a few")
    editor.write("New choice for unit", "kg\nbox\n")

    saved = editor.saved()
    item = {
        "type": "object",
        "properties": {"unit": {"type": "string", "enum": ["kg", "box"]}},
        "required": ["unit"],
    }
    schema = {"type": "array", "items": item}
    assert saved["state"] == {
        "line_items": {"type": "list", "reducer": "add", "keep_last": 5, "reset": True, "schema": schema}
    }
    assert saved["input"] == ["line_items"]
    editor.expect_sound()


def test_policies_are_set_from_choices(page, server):
    editor = Editor.create(
        page, server, workflow("START -> get -> END", nodes={"get": {"http": {"url": server.url}}})
    )
    editor.select("get")
    panel = editor.panel
    panel.get_by_text("Errors and caching").click()
    panel.get_by_role("switch", name="Try again").click()
    panel.get_by_label("Retry on").select_option("Rate limits only (429)")
    panel.get_by_label("Total attempts").fill("5")
    panel.get_by_label("Time limit").fill("-1")
    expect(panel.get_by_role("alert")).to_be_visible()
    panel.get_by_label("Time limit").fill("2.5")
    editor.button("Save the error to").click()
    editor.choose("fault")
    panel.get_by_role("switch", name="Reuse an earlier result").click()
    panel.get_by_text("Then write").click()
    editor.button("Then write").click()
    editor.choose("fault")
    editor.setting("Value of fault").fill("id")
    expect(panel.get_by_role("group", name="Then write: fault")).to_contain_text("There is no field id")
    editor.setting("Value of fault").fill("dict()")

    saved = editor.saved_node("get")
    assert saved["retry"] == {"max_attempts": 5, "when": "error['status'] == 429"}
    assert (saved["timeout"], saved["cache"], saved["error_to"]) == (2.5, {"ttl": 3600}, "fault")
    assert saved["then"] == {"fault": "dict()"}
    assert editor.saved()["state"] == {"fault": {"type": "object"}}
    editor.expect_sound()


def test_every_node_type_opens_a_form_with_each_of_its_settings(page, server):
    editor = Editor.create(page, server, workflow())
    for info in server.ok("GET", "/api/node-types")["items"]:
        if info["type"] == "langgraph_node":  # Only importing makes one.
            continue
        page.locator(f'[data-type="{info["type"]}"]').click()
        expect(editor.setting("Node id")).to_have_value(info["type"])
        for name, schema in info["schema"]["properties"].items():
            is_about_inner_state = "inner" in str(schema)
            # These show once a subgraph takes its graph from a document, which has tests of its own.
            is_planned = info["type"] == "subgraph" and name in ("document", "allow", "exits")
            if not (schema.get("x-advanced") or is_about_inner_state or is_planned):
                expect(editor.panel.locator(f'[data-setting="config/{name}"]')).to_be_visible()
        editor.press("ControlOrMeta+z")


def test_an_unknown_node_and_wrong_edges_are_flagged_and_kept(page, server):
    nodes = {
        "odd": {"acme.teleport": {"where": {"deep": [1, None]}}, "position": [200, 0]},
        "a": {"set": {"values": {}}, "position": [520, 0]},
    }
    document = workflow("START -> odd.far -> a.nowhere -> END", nodes=nodes)
    document["edges"].append({"source": "a", "target": "gone"})
    editor = Editor.create(page, server, document)
    expect(editor.card("odd")).to_contain_text("Unknown type")
    expect(editor.card("gone")).to_be_visible()
    expect(editor.wire("a", "END", "nowhere").locator("[data-state=error]")).to_be_attached()
    editor.press("p")
    for code in ["unknown-type", "unknown-port", "unknown-node"]:
        expect(editor.problems.locator(f"[data-code={code}]")).to_have_count(1)

    editor.select("odd")
    editor.write("Title", "Still here")
    saved = editor.saved()
    assert saved["nodes"][0] == document["nodes"][0] | {"title": "Still here"}
    assert saved["edges"] == document["edges"]
