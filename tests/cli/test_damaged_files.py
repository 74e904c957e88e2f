import pytest

from tests.support.server import Server


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("graphwright.sqlite", b"\xff" * 5000),
        ("secret.key", b"\xff\0" * 22),
        ("token", b"\xff" * 40),
        ("token", b"\0" * 40),
        ("token", b""),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_named(tmp_path, name, content):
    server = Server(tmp_path)
    del server.environment["GRAPHWRIGHT_TOKEN"]
    server.data.mkdir()
    (server.data / name).write_bytes(content)
    assert f"{server.data / name} is damaged" in server.refusal_to_start()
