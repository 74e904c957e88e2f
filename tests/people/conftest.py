import pytest

from tests.support.people import Colleague
from tests.support.server import Server


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """A server apart from the shared one, whose tests count on its owner being alone."""
    with Server(tmp_path_factory.mktemp("team")) as running:
        yield running


@pytest.fixture
def hire(team):
    return lambda role, name=None: Colleague(team, role, name)
