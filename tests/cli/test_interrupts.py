from types import SimpleNamespace

import pytest

from graphwright.cli.interrupts import read_answer
from graphwright.language.document import BadDocument


def answer(*typed, schema=None):
    lines = list(typed)
    value = read_answer(SimpleNamespace(fields={"answer": {"schema": schema}}), lambda _: lines.pop(0))
    assert lines == []
    return value


@pytest.mark.parametrize(
    ("typed", "schema", "expected"),
    [
        (["", "no"], None, "no"),
        (["text", "3"], None, "3"),
        (["y", " No"], None, False),
        (["number", "3"], None, 3),
        (["JSON", '{"a": [null]}'], None, {"a": [None]}),
        (["true"], {"type": "string"}, "true"),
        (["yes"], {"type": "boolean"}, True),
        (['"a"'], {"enum": ["a", 1]}, "a"),
    ],
)
def test_an_answer_has_the_type_that_was_chosen_or_that_the_schema_names(typed, schema, expected):
    assert repr(answer(*typed, schema=schema)) == repr(expected)


@pytest.mark.parametrize("typed", [["no"], ["yes"], ["yes/no", "maybe"], ["number", "true"], ["json", "{"]])
def test_an_answer_is_never_guessed(typed):
    with pytest.raises(BadDocument):
        answer(*typed)
