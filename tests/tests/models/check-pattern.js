// Checks which replies the pattern that constrains a model in the browser lets through.

import assert from "node:assert/strict";

import { pattern } from "../../../runtimes/src/pattern.js";

const step = (properties) => ({ type: "object", properties });
const schema = {
  anyOf: [
    step({ click: { enum: ["Pay (now) $5.00", "Star 🙂"] } }),
    step({ fill: { type: "string" }, lines: { type: "array", items: { type: "integer" } } }),
  ],
};
const allows = (reply) => new RegExp(`^${pattern(schema)}$`).test(reply);

for (const reply of [
  '{"click":"Pay (now) $5.00"}',
  String.raw`{"click":"Star \ud83d\ude42"}`,
  String.raw`{"fill":"Say \"hi\"\n","lines":[0,12]}`,
  '{"fill":"","lines":[]}',
]) {
  assert.ok(allows(reply) && JSON.parse(reply), reply);
}
for (const reply of [
  '{"click":"Pay (now) $5x00"}',
  '{"click":"Pay"}',
  '{"fill":"a"b","lines":[]}',
  '{"fill":"a","lines":[01]}',
  '{"fill":"a"}',
]) {
  assert.ok(!allows(reply), reply);
}
