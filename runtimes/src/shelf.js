// The browser's caches, in which each model has its files and a mark that they are all there.

/** @import { Job } from "./jobs.js" */

/** A cache takes only web addresses as keys. */
const MARK = "https://outrigger.invalid/installed";

/** @param {Job} job */
export const filesOf = (job) => `${job.runtime} ${job.model}`;
/** @param {Job} job */
export const piecesOf = (job) => `pieces ${filesOf(job)}`;

/** @param {string} cacheName */
const isMarked = async (cacheName) => (await caches.match(MARK, { cacheName })) !== undefined;

/** @param {Job} job */
export const isInstalled = (job) => isMarked(filesOf(job));

/** @param {Job} job */
export async function markInstalled(job) {
  await (await caches.open(filesOf(job))).put(MARK, new Response());
  await caches.delete(piecesOf(job));
}

/** @param {Job} job */
export async function discard(job) {
  await Promise.all([caches.delete(filesOf(job)), caches.delete(piecesOf(job))]);
}

/** @param {Job["runtime"]} runtime */
export async function installed(runtime) {
  const models = [];
  for (const name of await caches.keys()) {
    if (name.startsWith(`${runtime} `) && (await isMarked(name))) {
      models.push({ name: name.slice(runtime.length + 1) });
    }
  }
  return models;
}
