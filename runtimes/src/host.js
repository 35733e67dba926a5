// Runs in the offscreen document. It starts a runtime's worker when a job needs one, and stops a
// job by ending that worker, since a model that is computing hears no message.

import * as builtIn from "./built-in.js";
import { answer, SUCCESS } from "./jobs.js";
import { discard, filesOf, installed, isInstalled, markInstalled } from "./shelf.js";

/** @import { Answer, Handler } from "./jobs.js" */

/** A loaded model holds gigabytes, so it is let go after this long without work. */
const IDLE_MS = 5 * 60 * 1000;

const channel = new BroadcastChannel("models");
/** @type {Map<string, AbortController>} */
const running = new Map();
/** @type {{model: string, worker: Worker, idle?: ReturnType<typeof setTimeout>} | undefined} */
let resident;
/** @type {Promise<unknown>} The one loaded model answers one chat at a time. */
let queue = Promise.resolve();

channel.onmessage = async ({ data }) => {
  const { job, abort } = JSON.parse(data);
  for (const [id, controller] of running) {
    if (abort === id || abort === "all") controller.abort();
  }
  if (!job) return;
  const controller = new AbortController();
  running.set(job.id, controller);
  const handler = job.runtime === "chrome" ? builtIn.handle : handle;
  await answer(handler, job, (line) => channel.postMessage(line), controller.signal);
  running.delete(job.id);
};

/** @type {Handler} */
async function handle(job, emit, signal) {
  if (job.route === "/api/tags") return { models: await installed(job.runtime) };
  if (job.route === "/api/chat") {
    const turn = queue.then(() => chat(job, emit, signal));
    queue = turn.catch(() => {});
    return turn;
  }
  if (job.route === "/api/delete") await discard(job);
  const worker = new Worker(`runtimes/${job.runtime}.js`, { type: "module" });
  await relay(worker, job, emit, signal).finally(() => worker.terminate());
  if (job.route === "/api/pull") await markInstalled(job);
  return SUCCESS;
}

/** @type {Handler} */
async function chat(job, emit, signal) {
  if (!(await isInstalled(job))) {
    throw new Error(`${job.model} is not installed yet. Install it from the model picker.`);
  }
  signal.throwIfAborted();
  if (resident?.model !== filesOf(job)) unload();
  resident ??= {
    model: filesOf(job),
    worker: new Worker(`runtimes/${job.runtime}.js`, { type: "module" }),
  };
  clearTimeout(resident.idle);
  try {
    const last = await relay(resident.worker, job, emit, signal);
    resident.idle = setTimeout(unload, IDLE_MS);
    return last;
  } catch (error) {
    unload();
    throw error;
  }
}

function unload() {
  clearTimeout(resident?.idle);
  resident?.worker.terminate();
  resident = undefined;
}

/**
 * @param {Worker} worker
 * @param {Parameters<Handler>} args
 * @returns {Promise<object>} The last line.
 */
function relay(worker, ...[job, emit, signal]) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.onabort = () => reject(signal.reason);
    worker.onerror = (error) => reject(new Error(error.message ?? "The runtime did not start."));
    worker.onmessage = (/** @type {MessageEvent<Answer>} */ { data: { event, last } }) => {
      if ("error" in event) reject(new Error(String(event.error)));
      else if (last) resolve(event);
      else emit(event);
    };
    worker.postMessage(job);
  });
}
