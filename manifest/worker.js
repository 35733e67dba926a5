// Loads the background crate. Chrome wakes a worker only for listeners that were added in its
// first turn, before a module can be compiled, so they are added here and forwarded in order.

import init, * as background from "./wasm/background.js";

const ready = init({ module_or_path: chrome.runtime.getURL("wasm/background_bg.wasm") });

/**
 * Makes a listener that hands its event to the crate once that is ready.
 * @param {string} name
 * @returns {(argument?: unknown) => void}
 */
function forward(name) {
  return (argument) => void ready.then(() => background.on_event(name, argument));
}

chrome.runtime.onConnect.addListener(forward("runtime.onConnect"));
chrome.runtime.onInstalled.addListener(forward("runtime.onInstalled"));
chrome.runtime.onStartup.addListener(forward("runtime.onStartup"));
chrome.runtime.onMessage.addListener((message, sender) =>
  forward("runtime.onMessage")({ message, sender }),
);
chrome.alarms.onAlarm.addListener(forward("alarms.onAlarm"));
chrome.notifications.onClicked.addListener(forward("notifications.onClicked"));
