// Loads the panel crate, whose start function mounts the side panel or the options page.

// The module compiles while its bindings load.
const module = WebAssembly.compileStreaming(fetch(chrome.runtime.getURL("wasm/panel_bg.wasm")));
void import("./wasm/panel.js").then(({ default: init }) => init({ module_or_path: module }));
