// The page's end of the harness's port to the worker. It connects on demand, and again after the
// worker has died.

function installPort(name) {
  const events = [];
  const pending = new Map();
  let connection;

  const connect = () =>
    new Promise((greeted, refused) => {
      const port = chrome.runtime.connect({ name });
      port.onMessage.addListener(function greeting() {
        port.onMessage.removeListener(greeting);
        port.onMessage.addListener((text) => {
          const event = JSON.parse(text);
          if (event.type !== "reply") return void events.push(text);
          pending.get(event.id)?.resolve(text);
          pending.delete(event.id);
        });
        greeted(port);
      });
      port.onDisconnect.addListener(() => {
        const error = new Error(chrome.runtime.lastError?.message ?? "The port closed.");
        connection = undefined;
        refused(error);
        for (const { reject } of pending.values()) reject(error);
        pending.clear();
      });
    });

  const request = async (id, text) => {
    const port = await (connection ??= connect());
    return new Promise((resolve, reject) => {
      pending.set(id, { resolve, reject });
      port.postMessage(text);
    });
  };

  const disconnect = async () => {
    (await connection)?.disconnect();
    connection = undefined;
  };

  globalThis.harnessPort = { events, request, disconnect };
}
