// Loads the documents crate, and reads one document with it.

import init, { read } from "./wasm/documents.js";

onmessage = async ({ data: { kind, bytes } }) => {
  try {
    await init({ module_or_path: "wasm/documents_bg.wasm" });
    postMessage({ json: read(kind, bytes) });
  } catch (error) {
    const panicked = error instanceof WebAssembly.RuntimeError;
    postMessage({ error: panicked ? "it is damaged, or of an unsupported kind" : String(error) });
  }
};
