// Makes calls through a relay with an official TypeScript client, and prints what it saw as JSON.
// It accepts every approval that it is offered.
//
//   RELAY_TOKEN=... node client.js REVISION URL '[[TOOL, ARGUMENTS], ...]'

import * as current from "@modelcontextprotocol/client";
import * as earlier from "@modelcontextprotocol/sdk/client/index.js";
import * as earlierHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [revision = "", address = "", calls = "[]"] = process.argv.slice(2);
const isCurrent = revision !== "2025-11-25";
const info = { name: "Driver", version: "1.0.0" };
const capabilities = { elicitation: { form: {} } };
const requestInit = { headers: { authorization: `Bearer ${process.env.RELAY_TOKEN}` } };

const client = isCurrent
  ? new current.Client(info, { capabilities, versionNegotiation: { mode: { pin: revision } } })
  : new earlier.Client(info, { capabilities });
let questions = 0;
client.setRequestHandler(isCurrent ? "elicitation/create" : ElicitRequestSchema, () => {
  questions += 1;
  return { action: "accept", content: {} };
});
const { StreamableHTTPClientTransport } = isCurrent ? current : earlierHttp;
await client.connect(new StreamableHTTPClientTransport(new URL(address), { requestInit }));

const { tools } = await client.listTools();
const results = [];
for (const [name, given] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: given }));
}
await client.close();
console.log(JSON.stringify({ tools: tools.length, results, questions }));
