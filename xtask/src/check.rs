//! Every check and test, the cheapest first.

use std::{env, path::Path, thread, time::Instant};

use anyhow::Result;

use crate::{
    build::{self, NATIVE, Profile},
    setup,
    shell::{Run, cargo, npm_tool},
};

/// Each browser test is a whole browser, so more at once than this only makes them all slow.
const MOST_TEST_THREADS: usize = 6;

pub fn all(filter: Option<&str>) -> Result<()> {
    let browser = stage("Set-up", setup::for_tests)?;
    if filter.is_none() {
        stage("rustfmt", || cargo(&["fmt", "--all", "--check"]).run())?;
        stage("oxlint", || npm_tool("oxlint").arg("--deny-warnings").run())?;
        stage("clippy and tests of xtask", || {
            Profile::Linted.cargo("test").arg("--package=xtask").run()
        })?;
    }
    let profile = if filter.is_none() { Profile::Linted } else { Profile::Quick };
    stage("Build, with clippy unless filtered", || build::all(profile))?;
    if filter.is_none() {
        // This follows the build, which declares the types of the modules that the loaders import.
        for project in ["tsconfig.json", "runtimes/tsconfig.json"] {
            stage("tsc", || npm_tool("tsc").args(["--project", project]).run())?;
        }
    }
    stage("Tests", || tests(profile, filter, &browser))
}

fn tests(profile: Profile, filter: Option<&str>, browser: &Path) -> Result<()> {
    let mut command = profile.cargo("test");
    command.args(NATIVE).arg("--no-fail-fast");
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
