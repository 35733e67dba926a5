// Loads the panel crate, whose start function mounts the side panel or the options page.

import init from "./wasm/panel.js";

await init({ module_or_path: chrome.runtime.getURL("wasm/panel_bg.wasm") });
