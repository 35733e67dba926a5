// Fails unless its argument is an OTLP trace request, by OpenTelemetry's own schema, in which every
// span attribute is one that Langfuse's own package names.

import assert from "node:assert/strict";

import { LangfuseOtelSpanAttributes } from "@langfuse/core";
import root from "@opentelemetry/otlp-transformer/build/src/generated/root.js";

const Request = root.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
const names = Object.values(LangfuseOtelSpanAttributes);
const metadata = `${LangfuseOtelSpanAttributes.OBSERVATION_METADATA}.`;
/** @type {Record<string, number>} OTLP's JSON writes these in hex, where protobuf's has Base64. */
const ID_DIGITS = { traceId: 32, spanId: 16, parentSpanId: 16 };

const sent = JSON.parse(process.argv[2], (key, value) => {
  if (!(key in ID_DIGITS)) return value;
  assert.match(value, new RegExp(`^[0-9a-f]{${ID_DIGITS[key]}}$`));
  return Buffer.from(value, "hex").toString("base64");
});
// A field that the schema lacks, or one of another type, does not survive the round trip.
const decoded = Request.decode(Request.encode(Request.fromObject(sent)).finish());
assert.deepEqual(Request.toObject(decoded, { longs: String, bytes: String }), sent);

for (const span of sent.resourceSpans[0].scopeSpans[0].spans) {
  assert.ok(BigInt(span.startTimeUnixNano) <= BigInt(span.endTimeUnixNano));
  for (const { key } of span.attributes)
    assert.ok(names.includes(key) || key.startsWith(metadata), key);
}
