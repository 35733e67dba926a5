// Gives each document a worker of its own, which a service worker cannot start. A parser that
// panics or hangs then takes nothing else with it.

const LIMIT_MS = 25_000;
const channel = new BroadcastChannel("documents");

channel.onmessage = ({ data: { id, kind, bytes } }) => {
  const worker = new Worker("documents-worker.js", { type: "module" });
  /** @param {{ json?: string, error?: string }} outcome */
  const finish = (outcome) => {
    clearTimeout(timer);
    worker.terminate();
    channel.postMessage({ id, ...outcome });
  };
  const timer = setTimeout(finish, LIMIT_MS, { error: "it takes too long to read" });
  worker.onmessage = ({ data }) => finish(data);
  worker.onerror = () => finish({ error: "its reader did not start" });
  worker.postMessage({ kind, bytes }, [bytes.buffer]);
};
