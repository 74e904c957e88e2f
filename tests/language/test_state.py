import pytest

from graphwright.language.state import read_all
from graphwright.runtime.frame import after_writes, checked_write, opening_values
from graphwright_nodes.kit import NodeError, StateField, Write


def after(definition, *writes):
    fields, values = {"f": StateField.model_validate(definition)}, {}
    for write in writes:
        values = after_writes(fields, values, [checked_write(fields, Write("f", write))], None)
    return read_all(fields, values)["f"]


@pytest.mark.parametrize(
    ("definition", "writes", "value"),
    [
        ({"type": "number"}, [], 0),
        ({"type": "string", "nullable": True}, [], None),
        ({"type": "number"}, [3], 3),
        ({"type": "number"}, [3.0], 3.0),
        ({"type": "integer", "reducer": "add"}, [3.0, 2**64 - 4], 2**64 - 1),
        ({"type": "integer", "reducer": "min"}, [5, 7], 5),
        ({"type": "string", "reducer": "min"}, ["b", "c"], "b"),
        ({"type": "integer", "reducer": "multiply"}, [0, 7], 0),
        ({"type": "list", "reducer": "add", "nullable": True}, [[1], None, [2]], [1, 2]),
        ({"type": "integer", "nullable": True, "schema": {"type": "integer"}}, [1, None], None),
        ({"type": "list", "keep_last": 2}, [[1, 2, 3]], [2, 3]),
        ({"type": "object", "reducer": "merge"}, [{"a": {"x": 1}}, {"a": {"y": 2}}], {"a": {"y": 2}}),
        ({"type": "string"}, ["a\0b"], "a\0b"),
    ],
)
def test_writes_give_the_value(definition, writes, value):
    assert repr(after(definition, *writes)) == repr(value)


@pytest.mark.parametrize(
    ("definition", "writes"),
    [
        ({"type": "integer"}, [True]),
        ({"type": "integer"}, [1.5]),
        ({"type": "number"}, [float("nan")]),
        ({"type": "any"}, [[float("inf")]]),
        ({"type": "any"}, [2**64]),
        ({"type": "string"}, [None]),
        ({"type": "integer", "reducer": "add"}, [2**63, 2**63]),
        ({"type": "number", "reducer": "multiply"}, [1e308, 10]),
        ({"type": "any", "reducer": "multiply"}, ["a", 10**12]),
        ({"type": "any", "reducer": "add"}, [1, "a"]),
        ({"type": "list", "reducer": "add", "schema": {"maxItems": 1}}, [[1], [2]]),
        ({"type": "messages"}, [{"role": "robot", "content": "Hi"}]),
        ({"type": "messages"}, [{"role": "user"}]),
    ],
)
def test_a_value_that_does_not_fit_is_refused(definition, writes):
    with pytest.raises(NodeError) as raised:
        after(definition, *writes)
    assert (raised.value.code, raised.value.about) == ("bad-write", {"field": "f"})


def test_a_known_message_id_replaces_in_place_and_a_missing_one_is_made_up():
    first, second = after(
        {"type": "messages"},
        [{"role": "assistant", "content": "a", "id": "1"}, "b"],
        {"role": "assistant", "content": "c", "id": "1"},
    )
    assert first == {"role": "assistant", "content": "c", "id": "1"}
    assert second == {"role": "user", "content": "b", "id": second["id"]}


def test_input_replaces_a_default_on_a_new_thread_and_is_a_write_on_an_old_one():
    fields = {
        "sum": StateField(type="integer", reducer="add", default=10),
        "fresh": StateField(type="integer", reducer="add", default=10, reset=True),
    }
    assert opening_values(fields, {"sum": 1}, None, None) == {"sum": 1, "fresh": 10}
    assert opening_values(fields, {"sum": 1, "fresh": 1}, {"sum": 5, "fresh": 5}, None) == {
        "sum": 6,
        "fresh": 1,
    }


def test_a_thread_whose_field_changed_type_says_so_and_takes_a_new_value():
    fields = {"f": StateField(type="list", reducer="add")}
    with pytest.raises(NodeError, match="earlier on this thread"):
        opening_values(fields, {}, {"f": "text"}, None)
    assert opening_values(fields, {"f": [1]}, {"f": "text"}, None) == {"f": [1]}
