from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.support.documents import workflow
from tests.support.people import payment

NOTE = workflow("START -> note", marks=["note"], state={"customer": "string"}, name="Notes")


def test_erasing_asks_first_and_clears_another_tab(page, server):
    saved = server.create(NOTE)
    first, later = (server.run(saved, {"customer": name}, thread="ana") for name in ("Ana Lima", "Ana L."))
    server.ok("POST", f"/api/workflows/{saved['id']}/tests", {"run": first["id"], "name": "Her first order"})
    other = page.context.new_page()
    other.goto(f"/runs/{later['id']}")
    expect(other.get_by_text("Ana L.").first).to_be_visible()

    page.goto(f"/runs/{first['id']}")
    page.get_by_role("button", name="Erase this run").click()
    dialog = page.get_by_role("dialog")
    test = "Saved test “Her first order”"
    expect(dialog.get_by_role("link")).to_have_text([test, f"Later run {later['id'][-6:]} of this thread"])
    assert faults(page) == []
    dialog.get_by_text("The whole thread").click()
    expect(dialog.get_by_role("link")).to_have_text([test])
    dialog.get_by_role("button", name="Erase 2 runs").click()

    expect(page.get_by_text("2 runs are erased. One run or test still holds a copy.").first).to_be_visible()
    assert server.ok("GET", f"/api/runs?workflow={saved['id']}")["items"] == []
    expect(other.get_by_text("There is no such run")).to_be_visible()
    expect(other.get_by_text("Ana L.")).to_have_count(0)


def test_an_admin_filters_and_exports_the_records(page, server):
    run = server.run(payment())
    server.answer(*run["approvals"], values={"amount": 120})
    server.ok("DELETE", f"/api/runs/{run['id']}")
    page.goto("/people")
    page.get_by_role("link", name="Audit log").click()
    page.get_by_label("Workflow").select_option(run["workflow"])
    records = page.get_by_role("list", name="Records").get_by_role("listitem")
    expect(records).to_contain_text(["Erased a run", "Decided an approval"])
    assert faults(page) == []
    page.get_by_label("About").select_option("approval")
    expect(records).to_have_count(1)

    page.get_by_role("tab", name="Approvals").click()
    expect(records).to_contain_text(["owner: Approved"])
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="As CSV").click()
    assert download.value.suggested_filename.startswith("approval-records-")
    [_, row] = download.value.path().read_text("utf-8-sig").splitlines()
    assert run["id"] in row
