import { expect, test } from "vitest";
import { ANY, changedValues, emptyValue, rowShape, shapeOfField } from "@/model/values";

const columns = (shape) => shape?.properties.map(([name, { kind }]) => `${name}: ${kind}`);

test("a new object has its required and defaulted keys only", () => {
  const properties = {
    size: { enum: ["S", "M"] },
    count: { type: "integer", minimum: 1 },
    gift: { type: "boolean", default: true },
    note: { type: "string" },
  };
  expect(
    emptyValue({ type: "object", schema: { properties, required: ["size", "count"] } }),
  ).toEqual({ size: "S", count: 1, gift: true });
  expect(emptyValue({ type: "string", nullable: true })).toBeNull();
});

test("a table's columns come from the schema, and from keys that only the rows have", () => {
  const list = shapeOfField({
    type: "list",
    schema: { items: { properties: { qty: { type: "integer" } } } },
  });
  expect(columns(rowShape(list, []))).toEqual(["qty: integer"]);
  expect(columns(rowShape(list, [{ qty: 1, note: null }, { note: "x" }]))).toEqual([
    "qty: integer",
    "note: string",
  ]);
});

test.each([[[]], [[{ a: 1 }, "text"]], [[{ a: 1 }, { a: "1" }]], [[{ a: [1] }]]])(
  "%j is no table",
  (rows) => {
    expect(rowShape(ANY, rows)).toBeNull();
  },
);

test("only values that really differ count as changed", () => {
  expect(changedValues({ a: { x: 1, y: 2 }, b: 0 }, { a: { y: 2, x: 1 }, b: false })).toEqual({
    b: false,
  });
});

test("data is compared as data, whatever its keys are called", () => {
  const odd = () => ({ v: { valueOf: 1, toString: "x", constructor: { a: 1 } } });
  expect(changedValues(odd(), odd())).toEqual({});
});
