// Reads each mock's stream with its provider's own SDK, and prints what each SDK made of it.
// The arguments are the key, then one address for each reader below.

import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Ollama } from "ollama";
import OpenAI from "openai";

/** @typedef {{ text: string, calls: unknown[][], output: number | undefined }} Reading */
/** @typedef {(address: string) => Promise<Reading>} Reader */

const [apiKey, ...addresses] = process.argv.slice(2);
const model = "m";

/** @type {Reader} */
async function anthropic(baseURL) {
  const { content, usage } = await new Anthropic({ apiKey, baseURL }).messages
    .stream({
      model,
      max_tokens: 9,
      messages: [{ role: "user", content: [{ type: "text", text: "Hello" }] }],
    })
    .finalMessage();
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    calls: content.filter((block) => block.type === "tool_use").map((call) => [call.name, call.input]),
    output: usage.output_tokens,
  };
}

/** @type {Reader} */
async function responses(address) {
  const { output, usage } = await new OpenAI({ apiKey, baseURL: `${address}/v1` }).responses
    .stream({ model, store: false, input: "Hello" })
    .finalResponse();
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  return {
    text: parts.map((part) => (part.type === "output_text" ? part.text : "")).join(""),
    calls: output
      .filter((item) => item.type === "function_call")
      .map((call) => [call.name, JSON.parse(call.arguments)]),
    output: usage?.output_tokens,
  };
}

/** @type {Reader} */
async function gemini(baseUrl) {
  const client = new GoogleGenAI({ apiKey, httpOptions: { baseUrl, apiVersion: "v1beta" } });
  const chunks = await all(await client.models.generateContentStream({ model, contents: "Hello" }));
  const usage = chunks.at(-1)?.usageMetadata;
  return {
    text: chunks.map((chunk) => chunk.text ?? "").join(""),
    calls: chunks.flatMap((chunk) => chunk.functionCalls ?? []).map((call) => [call.name, call.args]),
    output: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
  };
}

/** @type {Reader} */
async function ollama(host) {
  const client = new Ollama({ host, headers: { Authorization: `Bearer ${apiKey}` } });
  const messages = [{ role: "user", content: "Hello" }];
  const chunks = await all(await client.chat({ model, messages, stream: true }));
  return {
    text: chunks.map((chunk) => chunk.message.content).join(""),
    calls: chunks
      .flatMap((chunk) => chunk.message.tool_calls ?? [])
      .map((call) => [call.function.name, call.function.arguments]),
    output: chunks.at(-1)?.eval_count,
  };
}

/** @type {Reader} */
async function chat(baseURL) {
  const { choices, usage } = await new OpenAI({ apiKey, baseURL }).chat.completions
    .stream({ model, messages: [{ role: "user", content: "Hello" }] })
    .finalChatCompletion();
  const message = choices[0]?.message;
  return {
    text: message?.content ?? "",
    calls: (message?.tool_calls ?? [])
      .filter((call) => call.type === "function")
      .map((call) => [call.function.name, JSON.parse(call.function.arguments)]),
    output: usage?.completion_tokens,
  };
}

/**
 * @template T
 * @param {AsyncIterable<T>} stream
 */
async function all(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return chunks;
}

const readings = [anthropic, responses, gemini, ollama, chat].map((read, at) => {
  const address = addresses[at];
  // Without an address, an SDK would call the real service.
  if (!address) throw new Error(`No address was given for ${read.name}.`);
  return read(address);
});
console.log(JSON.stringify(await Promise.all(readings)));
