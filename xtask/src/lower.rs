//! Lowers a WebAssembly module to one classic script.
//!
//! A page whose CSP lacks `wasm-unsafe-eval` forbids its content scripts to compile WebAssembly
//! too, and many sites that people log in to send such a policy.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    build::Profile,
    shell::{Run, npm_tool},
};

/// wasm2js cannot translate reference types or multiple return values.
pub const RUSTFLAGS: &str = "-Ctarget-cpu=mvp";

/// What the precompiled standard library uses whatever our flags say.
const FEATURES: [&str; 4] = [
    "--enable-bulk-memory",
    "--enable-sign-ext",
    "--enable-nontrapping-float-to-int",
    "--enable-mutable-globals",
];

pub fn to_script(module: &Path, scratch: &Path, output: &Path, profile: Profile) -> Result<()> {
    fs::create_dir_all(scratch)?;
    // Seeing the standard library's features listed, wasm-bindgen would add a second table.
    let stripped = scratch.join("stripped.wasm");
    npm_tool("wasm-opt")
        .arg(module)
        // wasm2js cannot translate a saturating cast to 64 bits.
        .arg("--llvm-nontrapping-fptoint-lowering")
        .args(["--strip-target-features", "-o"])
        .arg(&stripped)
        .run()?;
    Bindgen::new().input_path(&stripped).out_name("module").bundler(true)?.generate(scratch)?;

    let lowered =
        npm_tool("wasm2js").arg(scratch.join("module_bg.wasm")).arg("-O2").args(FEATURES).read()?;
    fs::write(scratch.join("lowered.js"), decode_natively(&grow_in_place(&lowered)?)?)?;

    let entry = scratch.join("module.js");
    let source = replace_once(&fs::read_to_string(&entry)?, "./module_bg.wasm", "./lowered.js")?;
    fs::write(&entry, source)?;

    let mut esbuild = npm_tool("esbuild");
    esbuild.arg(entry).args(["--bundle", "--format=iife", "--log-level=warning"]);
    esbuild.arg(if profile == Profile::Release { "--minify" } else { "--minify-whitespace" });
    esbuild.arg(format!("--outfile={}", output.display())).run()
}

/// Hands out pages from a buffer that grows by half each time. wasm2js copies the whole buffer for
/// every page, which costs the square of a large page's size.
const GROW: &str = "var usedPages;
function __wasm_memory_grow(wanted) {
  var held = __wasm_memory_size(), before = usedPages ?? held;
  usedPages = before + wanted;
  if (usedPages > held) growBuffer(Math.max(usedPages - held, held >> 1));
  return before;
}
function growBuffer";

/// Also makes growing the memory detach the old buffer, as it does in WebAssembly. That is how
/// wasm-bindgen notices that its cached views are stale; wasm2js only copies.
fn grow_in_place(script: &str) -> Result<String> {
    let start = script
        .find("function __wasm_memory_grow")
        .context("cannot find where the generated script grows its memory")?;
    let (before, grow) = script.split_at(start);
    let grow = replace_once(
        grow,
        "newBuffer = new ArrayBuffer(",
        "newBuffer = buffer.transferToFixedLength(",
    )?;
    let grow = replace_once(&grow, "newHEAP8.set(HEAP8);", "")?;
    Ok(before.to_owned() + &replace_once(&grow, "function __wasm_memory_grow", GROW)?)
}

/// Has the browser decode the module's data, which wasm2js does in a loop on every page.
fn decode_natively(script: &str) -> Result<String> {
    let head = "function base64DecodeToExistingUint8Array(uint8Array, offset, b64) {";
    replace_once(
        script,
        head,
        &format!("{head} return uint8Array.subarray(offset).setFromBase64(b64);"),
    )
}

fn replace_once(text: &str, old: &str, new: &str) -> Result<String> {
    let count = text.matches(old).count();
    ensure!(count == 1, "expected `{old}` once in the generated script, found it {count} times");
    Ok(text.replacen(old, new, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_that_cannot_be_rewritten_fails_the_build() {
        let script = "var buffer = new ArrayBuffer(1);
            function __wasm_memory_grow(pages) { var bigger = new ArrayBuffer(pages); }";
        assert!(grow_in_place(script).is_err());
    }
}
