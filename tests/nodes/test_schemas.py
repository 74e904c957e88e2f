"""No schema makes the check of a value cost much."""

import pytest

from graphwright_nodes.core.schemas import misfit, schema_errors, schema_fault
from graphwright_nodes.support.models.shapes import repaired
from tests.support.costly import RECURSIVE_SCHEMA, alone, nested_lists, sets
from tests.support.exports import load

UNPLACED = "too large or too deep to say which"
SELF = {"$ref": "#"}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def doubling(keyword, levels=16):
    parts = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": {**parts, f"d{levels}": {"type": "integer"}}, "$ref": "#/$defs/d0"}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (RECURSIVE_SCHEMA, nested_lists(16, "x")),
        ({"oneOf": RECURSIVE_SCHEMA["anyOf"]}, nested_lists(16, "x")),
        ({"type": "array", "allOf": [{"items": SELF}, {"items": SELF}]}, nested_lists(17, "x")),
        ({"anyOf": [{"items": {"type": "string"}}, {"type": "null"}]}, [1] * 100_000),
        ({"anyOf": RECURSIVE_SCHEMA["anyOf"][:2]}, nested_lists(50, "x" * 10**6)),
    ],
    ids=["anyOf", "oneOf", "allOf", "many errors", "large errors"],
)
def test_errors_are_not_listed_where_that_would_cost_much(schema, value):
    assert UNPLACED in misfit(value, schema)
    assert schema_errors(value, schema) == []
    assert repaired(value, schema) is value


def test_a_deep_value_that_fits_is_taken():
    assert misfit(nested_lists(90, 1), RECURSIVE_SCHEMA) is None


def test_the_wrong_row_of_a_long_list_is_named():
    row = {"properties": {"a": {"anyOf": [{"type": "integer"}, {"type": "null"}]}}}
    schema = {"$defs": {"row": row}, "items": {"$ref": "#/$defs/row"}}
    assert misfit([{"a": 1}] * 5000 + [{"a": "x"}], schema).startswith("at 5000.a, ")


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf", "allOf"])
def test_references_that_multiply_are_refused(keyword):
    assert "20,000 rules" in schema_fault(doubling(keyword))
    assert "20,000 rules" in misfit(1, doubling(keyword))
    assert schema_fault(doubling(keyword, 8)) is None


def test_classes_that_all_hold_each_other_count_once():
    child = {"anyOf": [{"$ref": f"#/$defs/c{n}"} for n in range(40)]}
    classes = {
        f"c{n}": {"properties": {"kind": {"const": n}, "children": {"items": child}}} for n in range(40)
    }
    schema = {"$defs": classes, "$ref": "#/$defs/c0"}
    assert misfit({"kind": 0, "children": [{"kind": 3, "children": [{"kind": 39}]}] * 5000}, schema) is None
    assert misfit({"kind": 0, "children": [{"kind": 40}]}, schema)


def test_references_that_multiply_are_refused_inside_recursion_too():
    schema = doubling("allOf")
    schema["$defs"]["d16"] = {"items": {"$ref": "#/$defs/d0"}}
    assert "20,000 rules" in schema_fault(schema)


def test_a_wide_rule_is_refused_only_where_it_meets_many_values():
    wide = {"oneOf": [{"const": n} for n in range(9000)]}
    assert "50,000,000 checks" in misfit([1] * 60_000, {"items": wide})
    assert misfit({"one": 1, "many": [1] * 60_000}, {"properties": {"one": wide}}) is None


def test_a_deep_reply_loses_the_nulls_that_its_schema_refuses_and_keeps_the_others():
    keys = {"args": {"items": SELF}, "note": {"type": "string"}, "at": {"type": ["string", "null"]}}
    schema = {"anyOf": [{"properties": {"op": {"const": op}, **keys}} for op in "abcdef"]}

    def tree(depth, **more):
        return {"op": "a", "at": None, **more, "args": [tree(depth - 1, **more)] if depth else []}

    assert repaired(tree(8, note=None), schema) == tree(8)


def test_references_under_different_keys_do_not_multiply():
    parts = {
        f"d{n}": {"properties": {key: {"$ref": f"#/$defs/d{n + 1}"} for key in "abc"}} for n in range(50)
    }
    assert schema_fault({"$defs": {**parts, "d50": {}}, "$ref": "#/$defs/d0"}) is None


@pytest.mark.parametrize(
    "schema",
    [
        {"$schema": DRAFT_7, "properties": {"x": {"$ref": DRAFT_7}}},
        {"properties": {"x": {"$ref": "#n"}}, "$defs": {"n": {"$anchor": "n", "type": "null"}}},
        {"properties": {"x": {"$id": "urn:x", "$ref": "#/$defs/n", "$defs": {"n": {"type": "null"}}}}},
    ],
)
def test_each_kind_of_reference_is_followed(schema):
    assert misfit({"x": 1}, schema).startswith("at x, ")


def test_the_server_and_an_export_refuse_such_a_value(server):
    value, field = nested_lists(16, "x"), {"type": "any", "schema": RECURSIVE_SCHEMA}
    document = alone(sets(x=repr(value)), x=field)
    saved = server.create(document)
    refusal = server.refusal("POST", f"/api/workflows/{saved['id']}/runs", {"input": {"x": value}})
    assert refusal == (422, "bad-input")
    error = server.run(saved)["error"]
    assert (error["code"], UNPLACED in error["message"]) == ("bad-write", True)
    with pytest.raises(Exception, match=UNPLACED):
        load(document).graph.invoke({})
