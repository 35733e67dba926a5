// Turns a reply's schema into a regular expression. Given a schema with `anyOf`, transformers.js
// checks a listed value only when it ends, so a model can start a reply that cannot be finished.

/**
 * @typedef {object} Schema
 * @property {string} [type]
 * @property {unknown[]} [enum]
 * @property {Schema[]} [anyOf]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 */

const TEXT = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\nt])*"`;
/** @type {Record<string, string>} */
const SCALARS = { boolean: "(?:true|false)", integer: "(?:0|[1-9][0-9]*)" };

/**
 * The library's expressions garble the halves of an emoji, so those are written as JSON escapes.
 * @param {unknown} value
 */
function exactly(value) {
  return JSON.stringify(value)
    .replace(/[\ud800-\udfff]/g, (half) => `\\u${half.charCodeAt(0).toString(16)}`)
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** @param {string[]} patterns */
const either = (patterns) => `(?:${patterns.join("|")})`;

/**
 * Matches compact JSON that has all of an object's properties, in order.
 * @param {Schema} schema
 * @returns {string}
 */
export function pattern(schema) {
  if (schema.anyOf) return either(schema.anyOf.map(pattern));
  if (schema.enum) return either(schema.enum.map(exactly));
  if (schema.items) return `\\[(?:${pattern(schema.items)}(?:,${pattern(schema.items)})*)?\\]`;
  if (!schema.properties) return SCALARS[schema.type ?? ""] ?? TEXT;
  const members = Object.entries(schema.properties);
  return `\\{${members.map(([name, value]) => `${exactly(name)}:${pattern(value)}`).join(",")}\\}`;
}
