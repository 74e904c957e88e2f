import pytest

from tests.support.cluster import Cluster


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def server(request, server, tmp_path_factory):
    if request.param == "sqlite":
        yield server
    else:
        url = request.getfixturevalue("postgres").database()
        with Cluster(tmp_path_factory.mktemp("cluster"), url) as cluster:
            yield cluster.server(works=True)
