"""Approvals in the inbox."""

from tests.support.documents import workflow

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}


def asking(state, name="Test", **approval):
    nodes = {"review": {"approval": {"message": "Is this right?", **approval}}}
    return workflow("START -> review.approved -> END", name=name, state=state, nodes=nodes)


def open_approval(page, run):
    page.goto(f"/inbox/{run['approvals'][0]['id']}")
    return page.get_by_role("form", name="Approval")
