import re

from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.e2e.inbox_page import PHONE
from tests.support.people import PASSWORD, Colleague, payment
from tests.support.workspaces import Workspace


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def switcher(page):
    return page.get_by_role("button", name=re.compile("^Workspace: "))


def test_an_admin_sets_up_a_workspace_and_works_in_two_at_once(open_page, company):
    ann, saved = Colleague(company, "approver"), company.create({**payment(), "name": "Travelling"})
    page = open_page(company)
    page.goto("/people")
    press(page, "New workspace")
    page.get_by_label("Name", exact=True).fill("Finance")
    press(page, "Create")
    page.get_by_role("region", name="Workspaces").get_by_text("Finance").locator("../..").get_by_role(
        "button", name="Set roles"
    ).click()
    expect(switcher(page)).to_have_text("Finance")
    page.get_by_label(f"Role of {ann.name}").select_option("Builder")
    press(page, "Make builder")
    expect(page.get_by_label(f"Role of {ann.name}")).to_have_value("builder")
    assert [each["role"] for each in ann.ok("GET", "/api/workspaces")["items"]] == ["approver", "builder"]
    assert faults(page) == []

    other = page.context.new_page()
    other.goto("/")
    press(other, "Actions for Travelling")
    other.get_by_role("menuitem", name="Copy to another workspace").click()
    page.get_by_role("link", name="Workflows").click()
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.get_by_role("link", name="Travelling")).to_have_count(0)
    other.get_by_label("Workspace", exact=True).select_option("Finance")
    press(other, "Copy and open")
    expect(other.get_by_role("link", name="Finance")).to_be_visible()
    press(other, "Run")
    expect(other.get_by_role("form", name="Approval")).to_be_visible()
    assert re.search(r"/w/\w+/workflows/\w+\?.*run=", other.url)
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox1")

    # The workflow decides, whichever workspace the link names.
    other.goto(other.url.partition("/workflows/")[0] + f"/workflows/{saved['id']}")
    expect(other.get_by_role("link", name="Default")).to_be_visible()
    assert other.url == f"{company.url}/workflows/{saved['id']}"


def test_a_member_has_an_inbox_and_hears_of_their_other_workspaces(open_page, company):
    first, second = Workspace(company), Workspace(company)
    ann, page = first.hire("member"), open_page(company, signed_in=False, **PHONE)
    assert page.request.post("/api/session", data={"name": ann.name, "password": PASSWORD}).ok
    page.goto("/runs")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Inbox"])
    expect(switcher(page)).to_have_count(0)
    page.goto(f"/w/{second.id}/inbox")
    expect(page.get_by_text("This workspace can’t be opened")).to_be_visible()

    second.admit(ann, "member")
    page.goto("/")
    expect(switcher(page)).to_have_text(first.name)
    run = second.run(payment(assignees=[ann.name]))
    expect(switcher(page)).to_have_text(f"{first.name}1")
    switcher(page).click()
    page.get_by_role("menuitemradio", name=second.name).click()
    page.get_by_role("link", name="Payment").click()
    page.get_by_role("button", name="Approve").click()
    assert second.ended(run)["status"] == "succeeded"
