import pytest


@pytest.fixture
def call(parts):
    """Calls a code node's source."""

    def call(source, state=None, *, printed=print, seconds=30, moment=None):
        inputs = {"_state": state or {}, "_params": {}, "_run": {"id": "r", "thread": "t"}}
        return parts.loop.run(parts.sandbox.call(source, inputs, seconds, printed, moment))

    return call


@pytest.fixture
def run_lines(call):
    """Calls a `run` that has these lines."""
    return lambda *lines, **options: call("\n    ".join(["def run(state):", *lines]), **options)
