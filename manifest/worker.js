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

/**
 * Asks for the side panel. That needs the click's gesture, which would not outlast `ready`.
 * @param {{windowId: number}} [tab]
 * @returns {Promise<boolean>} Whether the browser refused, or has no side panel.
 */
async function openPanel(tab) {
  try {
    const windowId = tab && tab.windowId >= 0 ? tab.windowId : chrome.windows.WINDOW_ID_CURRENT;
    await chrome.sidePanel.open({ windowId });
    return false;
  } catch {
    return true;
  }
}

chrome.runtime.onConnect.addListener(forward("runtime.onConnect"));
chrome.runtime.onInstalled.addListener(forward("runtime.onInstalled"));
chrome.runtime.onStartup.addListener(forward("runtime.onStartup"));
chrome.runtime.onMessage.addListener((message, sender) =>
  forward("runtime.onMessage")({ message, sender }),
);
chrome.alarms.onAlarm.addListener(forward("alarms.onAlarm"));
chrome.action.onClicked.addListener((tab) => openPanel(tab).then(forward("action.onClicked")));
chrome.notifications.onClicked.addListener(async (notification) =>
  forward("notifications.onClicked")({ notification, refused: await openPanel() }),
);
chrome.contextMenus.onClicked.addListener(async (info, tab) => {
  const refused = info.menuItemId === "ask" && (await openPanel(tab));
  forward("contextMenus.onClicked")({ info, tab, refused });
});
