import secrets

import pytest

from tests.support.git import Space


@pytest.fixture
def space(team):
    return Space(team)


@pytest.fixture
def other_space(team):
    return Space(team, f"Équipe {secrets.token_hex(3)}")
