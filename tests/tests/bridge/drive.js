// Drives `outrigger mcp` with an official TypeScript client, and prints what it saw as JSON.
//
//   node drive.js REVISION FORM_URL MESSAGE_URL [options of `outrigger mcp`]

import * as current from "@modelcontextprotocol/client";
import * as currentStdio from "@modelcontextprotocol/client/stdio";
import * as earlier from "@modelcontextprotocol/sdk/client/index.js";
import * as earlierStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [revision = "", form, message, ...options] = process.argv.slice(2);
const info = { name: "Driver", version: "1.0.0" };
const capabilities = { elicitation: { form: {} } };
const server = { command: "outrigger", args: ["mcp", ...options] };

/** @type {string[]} */
const questions = [];
/** @type {(string | undefined)[]} */
const progress = [];
const watch = {
  /** @param {{message?: string}} update */
  onprogress: (update) => void progress.push(update.message),
};

/**
 * Declines the first question and accepts the second.
 * @param {{params: {message: string}}} request
 * @returns {{action: "decline" | "accept", content?: Record<string, boolean>}}
 */
function answer(request) {
  const count = questions.push(request.params.message);
  return count === 1 ? { action: "decline" } : { action: "accept", content: {} };
}

/** @typedef {{name: string, arguments: Record<string, unknown>}} Call */

async function connectCurrent() {
  const versionNegotiation = { mode: { pin: revision } };
  const client = new current.Client(info, { capabilities, versionNegotiation });
  client.setRequestHandler("elicitation/create", answer);
  await client.connect(new currentStdio.StdioClientTransport(server));
  return { client, call: (/** @type {Call} */ call) => client.callTool(call, watch) };
}

async function connectEarlier() {
  const client = new earlier.Client(info, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, answer);
  await client.connect(new earlierStdio.StdioClientTransport(server));
  return { client, call: (/** @type {Call} */ call) => client.callTool(call, undefined, watch) };
}

const { client, call } = await (revision === "2025-11-25" ? connectEarlier() : connectCurrent());
const open = (/** @type {unknown} */ url) => call({ name: "navigate", arguments: { url } });
const act = (/** @type {object[]} */ ...steps) => call({ name: "act", arguments: { steps } });

const { tools } = await client.listTools();
await open(form);
const filled = await act(
  { action: "fill", target: "Name", value: "Zoë Example" },
  { action: "click", target: "Save" },
);
const picture = await call({ name: "screenshot", arguments: { format: "png" } });
await open(message);
const declined = await act({ action: "click", target: "Send" });
const accepted = await act({ action: "click", target: "Send" });
const instructions = client.getInstructions();
await client.close();

const seen = { instructions, tools, filled, picture, declined, accepted, questions, progress };
console.log(JSON.stringify(seen));
