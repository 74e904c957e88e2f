from playwright.sync_api import expect

from tests.e2e.editor_page import Editor
from tests.support.agents import agent
from tests.support.documents import workflow

SOURCE = '''
def {name}(order: int, amount: float, reason: str = "late"):
    """Pay an order back.

    Args:
        amount: In euros.
    """
    print("Refunding", order)
    raise ValueError("Ask a manager")
'''


def test_a_function_is_added_filled_in_run_and_followed_after_an_edit(open_page, project_server, project):
    module = project.module(SOURCE.format(name="pay_back"))
    broken = project.module("def broken(:")
    page = open_page(project_server)
    document = workflow("START -> END", state={"order": {"type": "integer", "default": 7}}, input=[])
    editor = Editor.create(page, project_server, document)
    page.locator("[data-type=python]").click()
    expect(page.get_by_role("list", name="Files that can’t be read")).to_contain_text(f"{broken}.py, line 1")
    editor.choose("pay_back")
    amount = editor.panel.get_by_role("group", name="Inputs: amount")
    expect(amount).to_contain_text("In euros.")
    expect(amount).to_contain_text("needs a value")
    editor.write("Value of amount", "9.5")
    editor.expect_sound()
    inputs = {"order": "order", "amount": "9.5"}
    assert editor.saved_node("pay_back")["config"] == {"function": f"{module}:pay_back", "inputs": inputs}
    editor.panel.get_by_text("Source", exact=True).click()
    expect(editor.setting(f"Source in {module}.py")).to_contain_text("Ask a manager")

    project.write(f"{module}.py", SOURCE.format(name="pay_back").replace("amount", "euros"))
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect(amount).to_contain_text("has no parameter")
    editor.button("Remove amount").click()
    editor.write("Value of euros", "1")
    editor.expect_sound()
    editor.run()
    editor.expect_status("pay_back", "failed")
    expect(editor.panel).to_contain_text(f"Ask a manager ({module}.py, line 8)")


def test_a_function_becomes_an_agents_tool(open_page, project_server, project):
    module = project.module(SOURCE.format(name="give_back"))
    page = open_page(project_server)
    editor = Editor.create(page, project_server, agent())
    editor.select("helper")
    editor.button("Add tool").click()
    page.get_by_role("menuitem", name="Python function").click()
    editor.button("Function: Choose a function").click()
    editor.choose("give_back")
    expect(editor.panel).to_contain_text("Pay an order back.")
    tool = {"kind": "python", "name": "give_back", "function": f"{module}:give_back"}
    assert editor.saved_node("helper")["config"]["tools"] == [tool]
