import pytest

from tests.support.server import Server
from tests.support.stress import Stress


@pytest.fixture
def stress(request, tmp_path):
    """A new server under a memory cap. `@pytest.mark.stress(MAX_SOCKETS=10)` gives it settings."""
    settings = request.node.get_closest_marker("stress").kwargs
    environment = {f"GRAPHWRIGHT_{name}": str(value) for name, value in settings.items()}
    with Server(tmp_path / "server", environment=environment) as server:
        with Stress(server) as watched:
            yield watched
        print(watched.report())
        watched.require_unhurt()
