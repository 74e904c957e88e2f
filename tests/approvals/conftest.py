import pytest

from tests.support.people import Colleague
from tests.support.server import eventually


@pytest.fixture(scope="session")
def staff(shared_team):
    """Three people who are hired once, because hashing a password is slow."""
    return [Colleague(shared_team, role) for role in ("approver", "member", "approver")]


@pytest.fixture
def announced(team, service):
    """Waits for an announcement of a type, and gives it."""
    service.script["/hook"] = [{"json": {}}]
    team.ok("PUT", "/api/approval-webhook", {"url": f"{service.url}/hook"})

    def of_type(type):
        return [request["json"] for request in service.requests["/hook"] if request["json"]["type"] == type]

    yield lambda type: eventually(lambda: of_type(type))[0]
    team.ok("DELETE", "/api/approval-webhook")
