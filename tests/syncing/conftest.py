import pytest

from tests.support.git import Space


@pytest.fixture
def space(team):
    yield (made := Space(team))
    made.remove()


@pytest.fixture
def other_space(team):
    yield (made := Space(team))
    made.remove()
