import threading

from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.e2e.editor_page import Editor
from tests.support.documents import workflow
from tests.support.knowledge import MANUAL, Base, connect_embeddings, pdf

DROPPED_FILE = """() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["Refunds take an hour."], "terms.md"));
    return transfer;
}"""


def files(contents):
    return [{"name": name, "mimeType": "", "buffer": data} for name, data in contents.items()]


def test_a_base_is_made_from_the_inspector_filled_tried_and_mended(page, server, service):
    connect_embeddings(server, service)
    look = {"retrieve": {"knowledge": "", "query": "refund", "output": "found"}}
    editor = Editor.create(
        page, server, workflow("START -> look", nodes={"look": look}, state={"found": "list"})
    )
    editor.card("look").click()
    editor.panel.get_by_label("Knowledge base").select_option(label="New knowledge base…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("店铺 policies")
    dialog.get_by_label("Embeddings").select_option("embedder")
    dialog.get_by_label("Embedding model").fill("topics")
    dialog.get_by_role("button", name="Create").click()
    editor.panel.get_by_role("link", name="Add files").click()

    service.script["embeddings"] = [lambda request: {**service.embeddings(request), "gate": gate}]
    gate = threading.Event()
    uploads = {
        "terms.pdf": pdf("Welcome", "<b>Refunds</b> take a week."),
        "scan.pdf": pdf(None),
        "huge.txt": b"a" * (11 * 1024**2),
    }
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add files").click()
    chooser.value.set_files(files(uploads))
    rows = page.get_by_role("region", name="Documents").get_by_role("listitem")
    terms = rows.filter(has_text="terms.")
    expect(terms.get_by_role("progressbar")).to_be_visible()
    gate.set()
    expect(rows.filter(has_text="scan.pdf").get_by_role("alert")).to_contain_text("This PDF is scanned")
    expect(rows.filter(has_text="huge.txt")).to_contain_text("the limit is 10 MB")

    terms.get_by_role("button", name="terms.pdf", exact=True).click()
    expect(dialog.get_by_role("paragraph").last).to_have_text("<b>Refunds</b> take a week.")
    dialog.get_by_role("button", name="Close").click()
    page.get_by_label("Query", exact=True).fill("my money back")
    page.keyboard.press("Enter")
    best = page.get_by_role("list", name="Passages").get_by_role("listitem").first
    expect(best).to_contain_text("terms.pdfpage 2")
    assert faults(page) == []

    terms.get_by_role("button", name="Actions").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("menuitem", name="Replace").click()
    chooser.value.set_files(files({"terms.md": b"Refunds take a day."}))
    expect(best).to_contain_text("Refunds take a day.")

    dropped = page.evaluate_handle(DROPPED_FILE)
    page.get_by_role("region", name="Documents").dispatch_event("drop", {"dataTransfer": dropped})
    rows.filter(has_text="already").get_by_role("button", name="Replace").click()
    expect(best).to_contain_text("Refunds take an hour.")
    [passage] = server.run(server.ok("GET", f"/api/workflows/{editor.id}"))["output"]["found"]
    assert passage["source"] == "terms.md"

    terms.get_by_role("button", name="Actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()

    page.get_by_role("button", name="Search settings").click()
    dialog.get_by_label("Embeddings").select_option(index=0)
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Searched by keywords")).to_be_visible()
    page.get_by_role("button", name="Delete this knowledge base").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Knowledge", exact=True)).to_be_visible()
    expect(page.get_by_role("link", name="店铺 policies")).to_have_count(0)


def test_the_example_opens_with_its_sample_and_shows_each_answers_sources(page, server, model):
    server.call("DELETE", "/api/knowledge/Sample shop")
    search, reply = '{"choice": "search"}', '{"choice": "reply"}'
    model.say(
        reply, "Hello.", search, "helmet seal", "Not once opened [1].", search, "batteries", "2 years [1]."
    )
    page.goto("/")
    page.get_by_role("region", name="Example").get_by_role("button", name="Answers from your").click()
    page.wait_for_url("**/workflows/*")
    assert server.ok("GET", "/api/knowledge/Sample shop")["documents"] == 3
    log = page.get_by_role("log", name="Conversation")
    sources = log.get_by_role("list", name="Sources")

    def ask(text):
        page.get_by_label("Message", exact=True).fill(text)
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        page.keyboard.press("Enter")

    ask("Hi")
    expect(log).to_contain_text("Hello.")
    ask("Can I send this helmet back?")
    sources.get_by_text("Refunds.md").click()
    expect(sources.get_by_text("once their seal is broken")).to_be_visible()
    assert "[1] Refunds.md\n# Refunds" in model.requests["model"][-1]["json"]["messages"][0]["content"]

    # Whoever imports the example's file has no sample yet.
    server.ok("DELETE", "/api/knowledge/Sample shop")
    ask("And how long is the battery covered?")
    log.get_by_role("button", name="Add the sample").click()
    page.get_by_role("dialog").get_by_role("button", name="Resume").click()
    expect(sources.locator("summary")).to_have_text(["1Refunds.md", "1Warranty.md"])
    page.reload()
    expect(sources.locator("summary")).to_have_text(["1Refunds.md", "1Warranty.md"])


def test_a_citation_after_two_searches_leads_to_its_passage_in_the_chat_and_the_step(page, server, model):
    base = Base(server)
    base.add("manual.md", MANUAL)
    nodes = {
        name: {
            "retrieve": {
                "knowledge": base.name,
                "query": f"{name} warranty",
                "output": "found",
                "text_to": "text",
                "limit": 1,
            }
        }
        for name in ("kettle", "toaster")
    }
    nodes["say"] = {"llm": {"system": "{{ text }}", "history": "chat", "output": "chat"}}
    state = {"chat": "messages", "found": "list", "text": {"type": "string", "reducer": "add"}}
    model.say("The toaster has six months [2], and the kettle has two years [1].")
    editor = Editor.create(
        page, server, workflow("START -> kettle -> toaster -> say", nodes=nodes, state=state, input=["chat"])
    )
    editor.tab("Chat")
    page.get_by_label("Message", exact=True).fill("How long are the warranties?")
    page.get_by_role("button", name="Send").click()
    sources = page.get_by_role("list", name="Sources").locator("summary")
    expect(sources).to_have_text(["1manual.mdKitchen manual › Kettle", "2manual.mdKitchen manual › Toaster"])
    assert (
        "[2] manual.md > Kitchen manual > Toaster"
        in model.requests["model"][0]["json"]["messages"][0]["content"]
    )
    assert faults(page) == []

    page.get_by_role("button", name="Timeline", exact=True).click()
    page.get_by_role("region", name="Timeline").get_by_role("button", name="Done toaster").click()
    expect(page.get_by_role("list", name="Passages")).to_contain_text("2manual.mdKitchen manual › Toaster")


def test_a_file_that_is_not_unicode_is_previewed_and_read_in_the_chosen_encoding(page, server):
    base = Base(server)
    base.add("Preise.csv", "Artikel;Größe\nTür;2 m²\nSchloß;5 €".encode("cp1252"))
    page.goto(f"{server.url}{base.path.removeprefix('/api')}")
    page.get_by_role("button", name="Choose the encoding").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Preview")).to_contain_text("Tür;2 m²")
    dialog.get_by_role("combobox").select_option("euc-jp")
    expect(dialog.get_by_role("button", name="Read the file")).to_be_disabled()
    dialog.get_by_role("combobox").select_option("windows-1252")
    expect(dialog.get_by_role("button", name="Read the file")).to_be_enabled()
    assert faults(page) == []
    dialog.get_by_role("button", name="Read the file").click()
    page.get_by_role("button", name="Preise.csv", exact=True).click()
    expect(dialog).to_contain_text("Größe: 2 m²")
