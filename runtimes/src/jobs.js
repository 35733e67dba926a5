// What the service worker asks of a runtime, and the lines of the answer. Both follow Ollama's API.

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"transformers" | "webllm" | "chrome"} runtime
 * @property {"/api/chat" | "/api/pull" | "/api/delete" | "/api/tags"} route
 * @property {string} model
 * @property {string} hub Where weights are downloaded from.
 * @property {boolean} needsGpu
 * @property {Chat} chat
 *
 * @typedef {object} Chat
 * @property {{role: "system" | "user" | "assistant", content: string}[]} messages
 * @property {Record<string, unknown>} [format] The JSON Schema that the reply must follow.
 * @property {{num_ctx: number, num_predict: number}} options
 *
 * @typedef {(event: object) => void} Emit
 * @typedef {{id: string, event: object, last: boolean}} Answer
 * @typedef {(job: Job, emit: Emit, signal: AbortSignal) => Promise<object>} Handler
 */

export const SUCCESS = { status: "success" };

/** @param {string} content */
export const text = (content) => ({ message: { content } });

/**
 * @param {number} read Tokens of the prompt.
 * @param {number} written Tokens of the reply.
 * @param {boolean} cutShort
 */
export function ending(read, written, cutShort) {
  const done_reason = cutShort ? "length" : "stop";
  return { done: true, done_reason, prompt_eval_count: read, eval_count: written };
}

/**
 * @param {number} completed
 * @param {number} total
 */
export function progress(completed, total) {
  const status = completed < total ? "downloading" : "loading";
  return { status, digest: "all", completed: Math.round(completed), total };
}

/**
 * Runs a job to its last line, which is its result or its error.
 * @param {Handler} handle
 * @param {Job} job
 * @param {(answer: Answer) => void} post
 */
export async function answer(handle, job, post, signal = new AbortController().signal) {
  const event = await handle(
    job,
    (event) => post({ id: job.id, event, last: false }),
    signal,
  ).catch((error) => ({ error: String(error?.message ?? error) }));
  post({ id: job.id, event, last: true });
}

/**
 * Makes this worker answer the host's jobs.
 * @param {Handler} handle
 */
export function serve(handle) {
  self.onmessage = ({ data }) => answer(handle, data, (line) => self.postMessage(line));
}

/** @returns {Promise<{features: Set<string>} | null>} */
export async function gpuAdapter() {
  return (await /** @type {any} */ (navigator).gpu?.requestAdapter()) ?? null;
}

export const NO_GPU =
  "This model needs WebGPU with 16-bit floats, which this browser lacks. Choose Qwen3 0.6B, or use Ollama.";
