// Chrome's built-in model, through the Prompt API, which workers do not have.

import { ending, SUCCESS, text } from "./jobs.js";

/** @import { Handler } from "./jobs.js" */

const UNAVAILABLE =
  "This browser has no built-in model. Google Chrome offers one with 22 GB of free disk, and either a GPU with over 4 GB or 16 GB of memory.";
const POLL_MS = 1000;

/** @returns {Promise<Availability>} */
const availability = async () =>
  "LanguageModel" in self ? LanguageModel.availability() : "unavailable";

/** @type {Handler} */
export async function handle(job, emit, signal) {
  if (job.route === "/api/delete") throw new Error("Only Chrome can remove its built-in model.");
  const state = await availability();
  if (job.route === "/api/tags")
    return { models: state === "available" ? [{ name: "built-in" }] : [] };
  if (state === "unavailable") throw new Error(UNAVAILABLE);
  if (job.route === "/api/pull") return followDownload(job, emit, signal);
  if (state !== "available") throw new Error("Chrome has not downloaded its model yet.");
  return chat(job, emit, signal);
}

/**
 * Only a click can start the download, so the page with the button does that.
 * @type {Handler}
 */
async function followDownload(_job, emit, signal) {
  for (let state = await availability(); state !== "available";) {
    emit({ status: "Chrome is downloading it" });
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    signal.throwIfAborted();
    state = await availability();
    if (state === "unavailable") throw new Error(UNAVAILABLE);
    if (state === "downloadable") throw new Error("Chrome did not start the download. Try again.");
  }
  return SUCCESS;
}

/** @type {Handler} */
async function chat({ chat: { messages, format } }, emit, signal) {
  const initialPrompts = /** @type {LanguageModelMessage[]} */ (messages.slice(0, -1));
  const session = await LanguageModel.create({ initialPrompts, signal });
  try {
    const prompt = messages.at(-1)?.content ?? "";
    // The prompt already explains the reply, and the schema would fill the window.
    const options = format ? { responseConstraint: format, omitResponseConstraintInput: true } : {};
    const read = session.contextUsage + (await session.measureContextUsage(prompt, options));
    if (read >= session.contextWindow) throw new Error("The prompt exceeds the context window.");
    for await (const piece of session.promptStreaming(prompt, { ...options, signal })) {
      emit(text(piece));
    }
    return ending(read, Math.max(session.contextUsage - read, 0), false);
  } finally {
    session.destroy();
  }
}
