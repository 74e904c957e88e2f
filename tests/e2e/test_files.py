import re

import pytest
from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.e2e.editor_page import Editor, download, drop_files, file_card, shown_page
from tests.e2e.inbox_page import PHONE, asking, open_approval
from tests.support.documents import workflow
from tests.support.media import pdf, picture

UPLOADS = re.compile(r"/api/files\?")
PASTE = """(target, name) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["pasted"], name));
    target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""

# As if the server had removed a file that the form remembers.
FORGET = """id => {
    for (const [key, kept] of Object.entries(sessionStorage))
        sessionStorage[key] = kept.replace(id, "0".repeat(64));
}"""


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def hold_uploads(page):
    held = []
    page.route(UPLOADS, lambda route: held.append(route))

    def next_upload():
        while not held:
            page.wait_for_timeout(20)
        return held.pop(0)

    return next_upload


def test_the_run_form_takes_files_and_waits_for_them(page, server, saved, tmp_path):
    state = {"note": "string", "invoice": "file", "more": "files"}
    editor = Editor.create(page, server, workflow("START -> END", state=state, input=list(state)))
    # Playwright takes a moment to begin catching the chooser, and a key press doesn't wait for that.
    page.on("filechooser", lambda chooser: None)
    editor.run()
    start, invoice = editor.button("Start run"), editor.panel.get_by_label("invoice", exact=True)
    start.click()
    expect(invoice).to_be_focused()

    next_upload = hold_uploads(page)
    with page.expect_file_chooser() as chooser:
        editor.press("Space")
    chooser.value.set_files(saved("März #1 & <b>.pdf", pdf("Total 20")))
    editor.setting("note").fill("typed meanwhile")
    expect(start).to_be_disabled()
    next_upload().abort()
    expect(editor.panel.get_by_role("alert")).to_contain_text("can’t be reached")
    editor.button("again").click()
    upload = next_upload()
    editor.tab("State")
    upload.continue_()
    editor.tab("Run")
    expect(file_card(editor.panel, "März #1 & _b_.pdf")).to_be_visible()

    more = editor.panel.get_by_label("more", exact=True)
    with (huge := tmp_path / "huge.zip").open("wb") as file:
        file.truncate(101 * 1024**2)
    drop_files(more.locator(".."), saved("first.txt", b"1"), huge, tmp_path)
    next_upload()
    for name in "cancelled.txt", "second.txt":
        more.focus()
        more.evaluate(PASTE, name)
    editor.button("Cancel the upload of cancelled.txt").click()
    page.unroute(UPLOADS)
    expect(editor.panel.get_by_role("alert")).to_contain_text(["limit for a file is 100 MB", "a folder"])
    expect(file_card(editor.panel, "second.txt")).to_be_visible()
    assert faults(page) == []
    for name in "huge.zip", tmp_path.name:
        editor.button(f"Remove {name}").click()

    drop_files(editor.canvas, huge)
    start.click()
    expect(editor.run_status).to_have_text("Succeeded")
    [run] = server.ok("GET", f"/api/runs?workflow={editor.id}")["items"]
    sent = server.ok("GET", f"/api/runs/{run['id']}")["input"]
    assert (sent["note"], [file["name"] for file in sent["more"]]) == (
        "typed meanwhile",
        ["first.txt", "second.txt"],
    )
    assert download(page.get_by_role("region", name="Output"), "März #1 & _b_.pdf") == pdf("Total 20")

    page.evaluate(FORGET, sent["invoice"]["id"])
    editor.button("New run and past runs").click()
    expect(editor.panel.get_by_role("alert")).to_contain_text("no longer on the server")


def test_a_chat_message_carries_files(page, server, saved):
    editor = Editor.create(page, server, workflow("START -> END", state={"talk": "messages"}))
    editor.tab("Chat")
    next_upload, log = hold_uploads(page), page.get_by_role("log")
    editor.setting("Message").fill("What is this?")
    drop_files(log, saved("photo.png", picture()))
    upload = next_upload()
    editor.setting("Message").press("Enter")
    expect(editor.button("Send")).to_be_disabled()
    expect(editor.setting("Message")).to_have_value("What is this?")
    upload.continue_()
    editor.button("Send").click()
    file_card(log, "photo.png").click()
    shown_page(page, "photo.png")
    [run] = server.ok("GET", f"/api/runs?workflow={editor.id}")["items"]
    [message] = server.ok("GET", f"/api/runs/{run['id']}")["input"]["talk"]
    assert (message["content"], server.download(message["attachments"][0])) == ("What is this?", picture())


def test_an_approver_reads_the_document_beside_the_table(open_page, server, saved):
    documents = [server.upload("long.pdf", pdf(*map(str, range(300)))), server.upload("a.png", picture())]
    state = {"documents": "files", "lines": "list", "proof": "file"}
    document = asking(state, show=["documents"], edit=["lines", "proof"])
    run = server.run(document, {"documents": documents, "lines": [{"item": "Pen", "price": 2}]})

    phone = open_page(server, **PHONE)
    form = open_approval(phone, run)
    assert shown_page(phone, "long.pdf").bounding_box()["y"] < form.bounding_box()["y"]
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    with phone.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Take a photo").tap()
    assert chooser.value.element.get_attribute("capture") == "environment"

    page, pictures = open_page(server), []
    page.on("request", lambda request: pictures.extend(re.findall(r"/pages/(\d+)", request.url)))
    form = open_approval(page, run)
    sheet = shown_page(page, "long.pdf").bounding_box()
    assert sheet["width"] > 595
    assert sheet["x"] + sheet["width"] < form.bounding_box()["x"]
    assert faults(page) == []
    page.get_by_role("textbox", name="Page").fill("250")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Zoom in").click()
    assert shown_page(page, "long.pdf", 250).bounding_box()["width"] > 1.4 * sheet["width"]
    assert len(set(pictures)) < 10
    file_card(form, "a.png").click()
    shown_page(page, "a.png")

    page.goto(f"/runs/{run['id']}")
    form.get_by_label("lines 1 price").fill("3")
    next_upload = hold_uploads(page)
    drop_files(form.get_by_text("Is this right?"), saved("proof.txt", b"Paid"))
    upload = next_upload()
    page.get_by_role("button", name="Review beside the files").click()
    shown_page(page, "long.pdf")
    expect(form.get_by_role("button", name="Reject")).to_be_disabled()
    upload.continue_()
    form.get_by_role("button", name="Approve").click()
    output = page.get_by_role("region", name="Output")
    assert download(output, "proof.txt") == b"Paid"
    expect(output.get_by_role("row", name="Pen")).to_contain_text("3")


def test_previews_run_nothing_and_load_only_what_is_seen(page, server):
    script = "<script>document.title = 'ran'</script>"
    files = {
        "page.html": f"<h1>Offer</h1>{script}<img src=x onerror=\"document.title='ran'\">",
        "logo.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{script}<circle r="5"/></svg>',
        "rows.csv": "item,price\nPen,2\n",
    }
    rows = [{"file": server.upload(name, text.encode()), "n": 1} for name, text in files.items()]
    photo = server.upload("photo.png", picture())
    many = [{**photo, "name": f"<i>{number}.png"} for number in range(500)]
    run = server.run(
        workflow("START -> END", state={"rows": "list", "many": "files"}), {"rows": rows, "many": many}
    )
    page.goto(f"/runs/{run['id']}")
    output, dialog = page.get_by_role("region", name="Output"), page.get_by_role("dialog")
    expect(file_card(output, "<i>0.png")).to_contain_text("<i>0.png")
    expect(output.get_by_role("button", name="Show more (450 left)")).to_be_attached()

    file_card(output, "page.html").click()
    expect(dialog.get_by_role("heading", name="Offer")).to_be_visible()
    page.keyboard.press("Escape")
    expect(file_card(output, "page.html")).to_be_focused()
    file_card(output, "logo.svg").click()
    expect(shown_page(page, "logo.svg")).to_have_attribute("src", re.compile("^data:"))
    page.keyboard.press("Escape")
    file_card(output, "rows.csv").click()
    expect(dialog.get_by_role("row")).to_have_text(["itemprice", "Pen2"])
    assert page.title() != "ran"
