"""An admin sets up groups, a manager comes in through the provider by a deep link, and hands over."""

from playwright.sync_api import expect

from tests.e2e.axe import faults
from tests.e2e.editor_page import Editor
from tests.support.identity_provider import sign_on
from tests.support.people import payment


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_a_manager_signs_on_by_a_deep_link_and_hands_over(open_page, sign_on_server, identity_provider):
    server, provider = sign_on_server, identity_provider
    server.ok("PUT", "/api/single-sign-on", {"mappings": []})
    admin = open_page(server)
    admin.goto("/people")
    press(admin, "Add a group")
    admin.get_by_role("dialog").get_by_label("Name").fill("Managers")
    assert faults(admin) == []
    press(admin, "Save")
    expect(admin.get_by_role("region", name="Groups")).to_contain_text("@managers")
    press(admin, "Edit the mappings")
    press(admin, "Add a mapping")
    admin.get_by_label("Provider’s group", exact=True).fill("leads")
    admin.get_by_label("Group here").select_option("@managers")
    press(admin, "Save")
    expect(admin.get_by_role("region", name="Single sign-on")).to_contain_text("@managers")
    assert faults(admin) == []
    mia, noah = provider.employ("leads"), provider.employ("leads")
    for login in mia, noah:
        assert sign_on(server, provider, login).status_code == 200

    document = payment()
    document["state"]["manager_email"] = {"type": "string", "default": f"{mia}@Example.com"}
    editor = Editor.create(admin, server, document)
    editor.select("review")
    editor.panel.get_by_text("From the run").click()
    expect(editor.panel).to_contain_text("This expression is invalid")
    editor.panel.get_by_role("textbox", name="Assignees").fill("manager_email")
    editor.run()
    expect(editor.panel).to_contain_text(f"Assigned to: {mia}@example.com")
    approval = server.ok("GET", "/api/approvals?status=pending")["items"][-1]

    phone = open_page(server, signed_in=False, also=provider.issuer, viewport={"width": 390, "height": 800})
    phone.goto(f"/inbox/{approval['id']}")
    press(phone, "Continue with single sign-on")
    press(phone, "Cancel")
    expect(phone.get_by_text("The person cancelled")).to_be_visible()
    assert faults(phone) == []
    press(phone, "Try again")
    phone.get_by_label("Login").fill(mia)
    press(phone, "Continue")
    press(phone, "Hand over…")
    assert phone.url == f"{server.url}/inbox/{approval['id']}"
    assert {cookie["sameSite"] for cookie in phone.context.cookies(server.url)} == {"Strict"}
    phone.get_by_role("dialog").get_by_label("To", exact=True).fill(f"{noah}@example.com")
    phone.get_by_label("Reason").fill("I am away this week.")
    assert faults(phone) == []
    press(phone, "Hand over")
    expect(phone.get_by_text("This approval isn’t in your inbox")).to_be_visible()
    expect(editor.panel.get_by_role("region", name="Handed over")).to_contain_text("I am away this week.")
