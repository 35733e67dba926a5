//! Every check and test, the cheapest first.

use std::{env, path::Path, thread, time::Instant};

use anyhow::Result;

use crate::{
    build::{self, MODULES, Profile, WASM},
    setup,
    shell::{Run, cargo, npm_tool},
};

/// Each browser test is a whole browser, so more at once than this only makes them all slow.
const MOST_TEST_THREADS: usize = 6;

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub fn all(filter: Option<&str>) -> Result<()> {
    let browser = stage("Set-up", setup::for_tests)?;
    if filter.is_none() {
        stage("rustfmt", || cargo(&["fmt", "--all", "--check"]).run())?;
        stage("oxlint", || npm_tool("oxlint").arg("--deny-warnings").run())?;
        stage("clippy", clippy)?;
    }
    stage("Build", || build::all(Profile::Quick))?;
    if filter.is_none() {
        // This follows the build, which declares the types of the modules that the loaders import.
        for project in ["tsconfig.json", "runtimes/tsconfig.json"] {
            stage("tsc", || npm_tool("tsc").args(["--project", project]).run())?;
        }
    }
    stage("Tests", || tests(filter, &browser))
}

fn clippy() -> Result<()> {
    cargo(&["clippy", "--workspace", "--all-targets", "--all-features"])
        .args(DENY_WARNINGS)
        .run()?;
    let modules = MODULES.map(|(name, _)| format!("--package=outrigger-{name}"));
    cargo(&["clippy", "--target", WASM]).args(modules).args(DENY_WARNINGS).run()
}

fn tests(filter: Option<&str>, browser: &Path) -> Result<()> {
    let mut command = cargo(&["test", "--workspace", "--no-fail-fast"]);
    if env::var_os("RUST_TEST_THREADS").is_none() {
        let threads = thread::available_parallelism()?.get().min(MOST_TEST_THREADS);
        command.env("RUST_TEST_THREADS", threads.to_string());
    }
    command.args(filter).env("OUTRIGGER_BROWSER", browser).run()
}

fn stage<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {name}");
    let start = Instant::now();
    let value = work()?;
    eprintln!("==> {name} passed in {:.1?}", start.elapsed());
    Ok(value)
}
