// Loads the panel crate, whose start function mounts the side panel or the options page.

// The worker wakes, and reads the last chat, while this page is still starting.
if (document.body.dataset.page === "panel") chrome.runtime.connect({ name: "opening" });

// The module compiles while its bindings load.
const module = WebAssembly.compileStreaming(fetch(chrome.runtime.getURL("wasm/panel_bg.wasm")));
void import("./wasm/panel.js").then(({ default: init }) => init({ module_or_path: module }));
