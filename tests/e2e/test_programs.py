"""A team's LangGraph program in the editor, from importing it to publishing it."""

from playwright.sync_api import expect

from tests.e2e import axe
from tests.e2e.editor_page import Editor

REVIEW = """
    import operator
    from datetime import date
    from typing import Annotated, Literal, TypedDict
    from langgraph.graph import START, StateGraph
    from langgraph.types import Command, interrupt

    class State(TypedDict):
        topic: str
        draft: str
        due: date
        feedback: Annotated[list, operator.add]
        post: str

    def write(state):
        return {"draft": f"On {state['topic']}: {state['feedback']}", "due": date(2030, 1, 1)}

    def review(state) -> Command[Literal["publish", "write"]]:
        answer = interrupt({"question": "Is it good?", "draft": state["draft"]})
        if answer is True:
            return Command(goto="publish")
        return Command(goto="write", update={"feedback": [answer]})

    def publish(state):
        return {"post": f"{state['draft']} in {state['due'].year}, after {state.get('post')}"}

    builder = StateGraph(State).add_sequence([write, review]).add_node(publish)
    graph = builder.add_edge(START, "write").compile()
"""

NESTED = """
    from typing import Literal, TypedDict
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langgraph.config import get_stream_writer
    from langgraph.graph import START, StateGraph
    from langgraph.types import interrupt
    from pydantic import BaseModel

    class State(TypedDict):
        got: str

    class Verdict(BaseModel):
        size: Literal["small", "large"]
        days: int | None = None

    def fetch(state):
        get_stream_writer()("page 1 of 1")
        GenericFakeChatModel(messages=iter(["Thinking aloud"])).invoke("")

    def ask(state):
        return {"got": repr(interrupt("Your verdict?", response_schema=Verdict))}

    inner = StateGraph(State).add_sequence([fetch, ask]).add_edge(START, "fetch").compile()
    graph = StateGraph(State).add_node("research", inner).add_edge(START, "research").compile()
"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def opened(page, server):
    page.wait_for_url("**/workflows/*")
    return Editor(page, server, page.url.rpartition("/")[2])


def test_a_program_is_imported_extended_run_debugged_and_published(open_page, project_server, project):
    module = project.module(REVIEW)
    page = open_page(project_server)
    dialog = page.get_by_role("dialog")
    page.goto("/")
    button(page, "Import a LangGraph program").click()
    dialog.get_by_role("radio", name=module).check()
    button(dialog, "Import").click()
    editor = opened(page, project_server)
    editor.expect_sound()
    expect(page.locator('[data-type="langgraph_node"]')).to_have_count(0)
    editor.select("review")
    expect(region(page, "Runs: review")).to_contain_text('interrupt({"question"')

    editor.drop("approval", editor.on_wire("review", "publish", "publish"))
    expect(editor.wire("approval", "publish", "approved")).to_be_attached()
    editor.select("publish")
    editor.press("b")
    editor.tab("Run")
    editor.setting("topic").fill("owls")
    button(page, "Start run").click()

    editor.setting("Your answer").fill("3")
    button(page, "Send answer").click()
    card = page.get_by_role("form", name="Approval")
    expect(card).to_contain_text("On owls: ['3']")
    card.get_by_role("radio", name="Yes/no").check()
    card.get_by_role("radio", name="Yes", exact=True).check()
    expect(card).to_contain_text("The program gets True.")
    assert axe.faults(page) == []
    button(page, "Send answer").click()
    button(page, "Approve").click()

    pause = page.get_by_role("form", name="Breakpoint")
    expect(pause).to_contain_text("2030-01-01 date")
    editor.button("Change due").click()
    editor.setting("due").fill("2031-05-06")
    editor.button("Continue").click()
    expect(region(page, "Output")).to_contain_text("On owls: ['3'] in 2031, after None")

    editor.card("publish").get_by_role("button", name="Breakpoint").click()
    button(page, "Timeline").click()
    region(page, "Timeline").get_by_role("button", name="Done publish").click()
    button(page, "Fork from here").click()
    dialog.get_by_role("button", name="Change draft").click()
    dialog.get_by_role("textbox", name="draft").fill("Another draft")
    button(page, "Start the fork").click()
    button(page, "Start the fork anyway").click()
    expect(region(page, "Output")).to_contain_text("Another draft in 2031")

    editor.tab("State")
    editor.button("feedback").first.click()
    expect(editor.panel).to_contain_text(f"that key\u2019s reducer in {module}:graph")
    editor.panel.get_by_label("Type", exact=True).select_option("any")
    field = editor.saved()["state"]["feedback"]
    assert (field["program_key"], field["reducer"]) == ("feedback", {"program": f"{module}:graph"})

    page.get_by_role("banner").get_by_role("button", name="Publish").click()
    button(dialog, "Publish").click()
    expect(page.get_by_role("banner")).to_contain_text("v1 live")


def test_a_program_that_stays_one_node_shows_what_happens_inside(open_page, project_server, project):
    module = project.module("import nothing_here")
    page = open_page(project_server)
    dialog = page.get_by_role("dialog")
    page.goto("/")
    button(page, "Import a LangGraph program").click()
    dialog.get_by_role("textbox", name="Program").fill(f"{module}:graph")
    dialog.get_by_role("switch", name="Keep it as one node").click()
    button(dialog, "Import").click()
    expect(dialog.get_by_role("alert")).to_contain_text(f"{module}.py, line 1")
    project.write(f"{module}.py", NESTED)
    button(dialog, "Import").click()
    editor = opened(page, project_server)
    editor.tab("Run")
    button(page, "Start run").click()

    inside = editor.panel.get_by_role("list", name="Inside the program")
    expect(inside.get_by_role("listitem")).to_contain_text(["research", "fetch", "page 1 of 1", "ask"])
    editor.panel.get_by_role("spinbutton", name="days").fill("2")
    button(page, "Send answer").click()
    expect(region(page, "Output")).to_contain_text("Verdict(size='small', days=2)")
    button(page, "Timeline").click()
    region(page, "Timeline").get_by_role("button", name="Done ask").click()
    expect(region(page, "Latest text from a model")).to_contain_text("Thinking aloud")
