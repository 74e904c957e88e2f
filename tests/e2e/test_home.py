import json

from playwright.sync_api import expect

from tests.support.documents import workflow


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def test_a_newcomer_gets_from_the_link_to_an_approved_run_in_three_clicks(open_page, server):
    page = open_page(server, signed_in=False)
    page.goto(server.link)
    button(page, "Expense approval").click()
    button(page, "Start run").click()
    button(page, "Approve").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("Approved for payment")


def test_signing_in_and_out(open_page, server):
    page = open_page(server, signed_in=False)
    page.goto("/runs#signin=stale")
    expect(page.get_by_text("That link no longer works")).to_be_visible()
    assert page.url == f"{server.url}/runs"

    page.get_by_label("API token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("token is wrong")
    page.get_by_label("API token").fill(f" {server.token} ")
    button(page, "Sign in").click()
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()

    page.get_by_role("button", name="account and theme").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="account and theme").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_label("API token")).to_be_visible()
    assert page.request.get("/api/workflows").status == 401


def test_a_workflow_is_imported_renamed_copied_exported_and_deleted(page, tmp_path):
    document = workflow("START -> a -> END", name="Café 工作流", marks=["a"])
    file = tmp_path / "saved.json"
    page.goto("/")

    def act(name, action):
        button(page, f"Actions for {name}").click()
        page.get_by_role("menuitem", name=action, exact=True).click()

    def upload(text):
        file.write_text(text, encoding="utf-8-sig")
        with page.expect_file_chooser() as chooser:
            button(page, "Import a file").click()
        chooser.value.set_files(file)

    upload('{"format": 1,')
    expect(page.get_by_role("alert").filter(has_text="saved.json")).to_contain_text("JSON")
    upload(json.dumps(document, ensure_ascii=False))

    act("Café 工作流", "Rename")
    page.get_by_role("textbox", name="Name").fill("Renamed")
    page.keyboard.press("Enter")
    act("Renamed", "Duplicate")
    with page.expect_download() as download:
        act("Renamed (copy)", "Export JSON")
    assert json.loads(download.value.path().read_text()) == {**document, "name": "Renamed (copy)"}
    with page.expect_download() as download:
        act("Renamed (copy)", "Export YAML")
    assert download.value.suggested_filename == "Renamed (copy).yaml"
    upload(download.value.path().read_text().replace("name: Renamed (copy)", "name: From YAML"))
    expect(page.get_by_role("link", name="From YAML")).to_be_visible()

    act("Renamed", "Delete")
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_role("link", name="Renamed")).to_have_text(["Renamed (copy)"])

    button(page, "New workflow").click()
    expect(page.get_by_role("region", name="Canvas")).to_be_visible()
