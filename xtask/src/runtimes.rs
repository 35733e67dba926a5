//! Packages the libraries that run models in the browser, so that only weights are downloaded.

use std::{fs, path::Path};

use anyhow::Result;

use crate::{
    build::EXTENSION,
    setup,
    shell::{Run, files_in, fingerprint, npm_tool, scratch, when_stale},
};

const SCRIPTS: [&str; 3] = ["host.js", "transformers.js", "webllm.js"];

/// Files of the npm packages that ship as they are, and their names in the extension.
const COPIES: [(&str, &str); 4] = [
    (
        "onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.mjs",
        "ort-wasm-simd-threaded.asyncify.mjs",
    ),
    (
        "onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm",
        "ort-wasm-simd-threaded.asyncify.wasm",
    ),
    ("@huggingface/transformers/LICENSE", "transformers.LICENSE.txt"),
    ("@mlc-ai/web-llm/LICENSE", "webllm.LICENSE.txt"),
];

pub fn bundle() -> Result<()> {
    let (root, output) = (Path::new("runtimes"), Path::new(EXTENSION).join("runtimes"));
    setup::npm_packages(root)?;
    // WebLLM's model libraries are in no package. Whoever builds may put some here.
    let libraries = files_in(&root.join("webllm")).unwrap_or_default();
    let libraries: Vec<_> = libraries.iter().map(|file| Path::new("webllm").join(file)).collect();

    let mut inputs = fingerprint(&root.join("package-lock.json"))? + include_str!("runtimes.rs");
    let sources = files_in(&root.join("src"))?.into_iter().map(|file| Path::new("src").join(file));
    for file in sources.chain(libraries.clone()) {
        inputs += &fingerprint(&root.join(file))?;
    }
    when_stale(&output, &scratch("runtimes.stamp"), &inputs, || {
        let _ = fs::remove_dir_all(&output);
        fs::create_dir_all(output.join("webllm"))?;
        npm_tool("esbuild")
            .args(SCRIPTS.map(|script| root.join("src").join(script)))
            .args(["--bundle", "--format=esm", "--minify-whitespace", "--log-level=warning"])
            .arg(format!("--outdir={}", output.display()))
            .run()?;
        for (file, name) in COPIES {
            fs::copy(root.join("node_modules").join(file), output.join(name))?;
        }
        for library in &libraries {
            fs::copy(root.join(library), output.join(library))?;
        }
        Ok(())
    })
}
