"""The gallery's invoice example, from the run form to the spreadsheet."""

import pytest
from playwright.sync_api import expect

from tests.e2e.editor_page import Editor, download, file_card, shown_page
from tests.support import invoices
from tests.support.cluster import Cluster
from tests.support.people import PASSWORD, Colleague
from tests.support.saved_tests import changed


@pytest.fixture(params=["SQLite and a folder", "PostgreSQL and S3"])
def deployment(request, tmp_path):
    if request.param.startswith("SQLite"):
        yield request.getfixturevalue("fresh_server")
        return
    with Cluster(tmp_path, request.getfixturevalue("database_url")) as cluster:
        cluster.environment |= request.getfixturevalue("s3").environment()
        cluster.worker()
        yield cluster.server()


def test_two_documents_become_an_approved_spreadsheet(open_page, deployment, service, tmp_path):
    deployment.ok("PUT", "/api/connections/default", service.connection)
    service.script |= {"model": [invoices.REPLY], "/archive": [{"json": {}}]}
    invoice, receipt = tmp_path / "R-2041.pdf", tmp_path / "IMG_0412.jpg"
    invoice.write_bytes(invoices.invoice())
    receipt.write_bytes(invoices.receipt())

    page = open_page(deployment)
    page.goto("/")
    page.get_by_role("button", name="Invoice to spreadsheet").click()
    page.wait_for_url("**/workflows/*")
    editor = Editor(page, deployment, page.url.rpartition("/")[2])
    approver, path = Colleague(deployment, "approver"), f"/api/workflows/{editor.id}"
    saved = deployment.ok("GET", path)
    assigned = changed(saved["document"], "review", assignees=[approver.name])
    deployment.ok("PUT", path, {"document": assigned, "revision": saved["revision"]})
    page.reload()
    editor.expect_sound()
    editor.run()
    editor.attach("invoice", invoice)
    editor.attach("receipt", receipt)
    editor.setting("archive_url").fill(f"{service.url}/archive")
    editor.button("Start run").click()
    editor.expect_status("review", "waiting")
    [asked] = service.requests["model"]
    parts = asked["json"]["messages"][-1]["content"]
    assert "| Toner, black | 2 | 184.00 |" in "".join(part.get("text", "") for part in parts)
    assert [part["image_url"]["url"][:22] for part in parts if "image_url" in part] == [
        "data:image/jpeg;base64"
    ]

    deployment.kill()
    deployment.start()
    inbox = open_page(deployment, signed_in=False)
    inbox.goto("/inbox")
    inbox.get_by_label("Name").fill(approver.name)
    inbox.get_by_label("Password").fill(PASSWORD)
    inbox.get_by_role("button", name="Sign in", exact=True).click()
    form, sheet = (
        inbox.get_by_role("form", name="Check the lines"),
        shown_page(inbox, invoice.name).bounding_box(),
    )
    assert sheet["x"] + sheet["width"] < form.bounding_box()["x"]
    file_card(form, receipt.name).click()
    photo = shown_page(inbox, receipt.name).bounding_box()
    assert photo["height"] > photo["width"]
    form.get_by_label("lines 2 amount").fill("184")
    expect(form).to_contain_text("add up to 240.50")
    form.get_by_role("button", name="Approve").click()

    expect(editor.run_status).to_have_text("Succeeded")
    output = page.get_by_role("region", name="Output")
    assert invoices.rows_of(download(output, "R-2041.xlsx")) == invoices.APPROVED
    [posted] = service.requests["/archive"]
    sent = ("R-2041.pdf", "application/pdf", invoice.read_bytes())
    assert invoices.form_of(posted) == {"total": "240.5", "file": sent}
