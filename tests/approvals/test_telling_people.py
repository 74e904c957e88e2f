"""Nobody waits in ignorance: of an approval that can't be decided, or of an answer that no longer counts."""

from tests.support.people import payment


def now(team, approval):
    return team.ok("GET", f"/api/approvals/{approval['id']}")


def test_an_approval_says_from_the_start_that_people_are_missing(team, hire, announced):
    [approval] = team.run(payment(assignees=["owner", "newcomer"], required=2, bar_starter=True))["approvals"]
    assert (approval["missing"], approval["without_account"]) == (2, ["newcomer"])
    assert "too few people" in announced("approval.requested")["text"]
    hire("approver", "newcomer")
    assert (now(team, approval)["missing"], now(team, approval)["without_account"]) == (1, [])


def test_removing_a_person_whose_vote_is_needed_is_announced(team, hire, announced):
    ann, bob = hire("approver"), hire("approver")
    [approval] = team.run(payment(assignees=[ann.name, bob.name], required=2))["approvals"]
    ann.answer(approval)
    team.ok("DELETE", f"/api/people/{ann.name}")
    assert now(team, approval)["missing"] == 0
    hire("approver", ann.name)
    team.ok("DELETE", f"/api/people/{bob.name}")
    assert now(team, approval)["missing"] == announced("approval.stuck")["approval"]["missing"] == 1


def test_an_edit_tells_whose_answer_it_voids_and_may_need_a_removed_person_again(team, hire, announced):
    ann, bob, cleo = (hire("approver") for _ in range(3))
    [approval] = team.run(payment(assignees=[ann.name, bob.name, cleo.name], required=3))["approvals"]
    ann.answer(approval)
    edited = bob.answer(approval, values={"amount": 80})
    assert [vote["voided_by"] for vote in edited["votes"]] == ["edit", None]
    assert f"so {ann.name} must answer again" in announced("approval.edited")["text"]
    team.ok("DELETE", f"/api/people/{bob.name}")
    assert cleo.answer(approval, values={"amount": 70}, revision=1)["missing"] == 1
    assert announced("approval.stuck")["approval"]["id"] == approval["id"]
