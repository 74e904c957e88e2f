"""Two people on one approval, each in a browser of their own."""

from playwright.sync_api import expect

from graphwright.examples import gallery
from tests.e2e.axe import faults
from tests.e2e.inbox_page import PHONE
from tests.support.documents import workflow
from tests.support.people import PASSWORD
from tests.support.saved_tests import changed


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_each_sees_the_others_edit_and_neither_undoes_it(open_page, team, hire):
    name = hire("approver").name
    expense = changed(gallery()["expense-approval"], "review", assignees=["owner", name], required=2)
    run = team.run(expense)
    link = f"/inbox/{run['approvals'][0]['id']}"
    owner, ann = open_page(team), open_page(team, signed_in=False, **PHONE)
    owner.goto(link)
    ann.goto(link)
    ann.get_by_label("Name").fill(name)
    ann.get_by_label("Password").fill(PASSWORD)
    press(ann, "Sign in")
    mine, hers = owner.get_by_role("form"), ann.get_by_role("form")

    hers.get_by_label("items 2 amount").fill("300")
    owner.route("**/preview", lambda route: route.abort())
    mine.get_by_label("items 1 amount").fill("3000")
    expect(mine).to_contain_text("The question above was written before the edit")
    owner.unroute_all()
    mine.get_by_label("items 1 amount").fill("3030.25")
    expect(mine).to_contain_text("Approve 3,426.75 for")
    press(mine, "Approve")
    expect(hers).to_contain_text("Approve 3,426.75 for")
    expect(hers).to_contain_text("owner edited items")
    press(hers, "I have read them")
    expect(hers.get_by_label("items 1 amount")).to_have_value("3030.25")
    expect(hers.locator("details").filter(has_text="Your unsent edit")).to_contain_text("300")
    assert faults(ann) == []
    hers.get_by_label("items 2 amount").fill("300")
    press(hers, "Approve")

    expect(owner.get_by_role("link", name="Changed: answer again")).to_be_visible()
    owner.goto(link)
    expect(mine).to_contain_text("Your answer no longer counts")
    press(mine, "Approve")
    assert team.ended(run)["output"]["total"] == 3416.75
    owner.goto(link)
    expect(owner.get_by_role("article")).to_contain_text("Approve 3,416.75 for")
    owner.get_by_text("As first asked").click()
    expect(owner.locator("details")).to_contain_text("636.50")


def test_an_invalid_edit_blocks_no_refusal_and_a_card_says_who_is_missing(page, server):
    state = {"count": {"type": "integer", "default": 2, "schema": {"multipleOf": 2}}}
    for typed, choice in ("2.5", "rejected"), ("3", "rejected"), ("3", "later"):
        ask = {"approval": {"message": "Go?", "edit": ["count"], "choices": ["approved", choice]}}
        run = server.run(workflow("START -> ask", state=state, nodes={"ask": ask}))
        page.goto(f"/inbox/{run['approvals'][0]['id']}")
        page.get_by_label("count", exact=True).fill(typed)
        press(page, "Reject" if choice == "rejected" else "Later")
        if choice == "later":
            press(page, "Answer “Later” without my edits")
        expect(page.get_by_text("Your edits weren’t valid").first).to_be_visible()
        assert server.ended(run)["output"] == {"count": 2}

    run = server.run(gallery()["two-sign-offs"])
    page.goto(f"/inbox/{run['approvals'][0]['id']}")
    expect(page.get_by_role("form")).to_contain_text("Too few people can answer this")
    assert faults(page) == []
    server.act(run, "cancel")
