//! Installs what the tasks need, when it is missing.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{
    build::WASM,
    shell::{self, Run, node_program, scratch, when_stale},
};

/// Where tests and examples keep npm packages of their own.
const NPM_AREAS: [&str; 3] = ["tests/tests", "models", "examples"];

/// Google's installer of Chrome for Testing, in the last major version that runs on Node 20.
const BROWSER_INSTALLER: &str = "@puppeteer/browsers@2.13.2";

/// Installs everything that tests use, and returns the browser's executable.
pub fn for_tests() -> Result<PathBuf> {
    wasm_target()?;
    npm_packages(Path::new("."))?;
    for area in NPM_AREAS.into_iter().filter(|area| Path::new(area).exists()) {
        for entry in
            WalkDir::new(area).into_iter().filter_entry(|e| e.file_name() != "node_modules")
        {
            let folder = entry?.into_path();
            if folder.join("package-lock.json").exists() {
                npm_packages(&folder)?;
            }
        }
    }
    python_environments()?;
    browser()
}

/// A test of the Python client makes a virtual environment, which Debian packages apart.
fn python_environments() -> Result<()> {
    let probe = Command::new("python3").args(["-c", "import ensurepip, venv"]).output();
    if probe.is_ok_and(|output| output.status.success()) || !can_install_debian_packages() {
        return Ok(());
    }
    apt_install(&["python3-venv"])
}

/// rustup normally adds the target from `rust-toolchain.toml`, but not when that is overridden.
pub fn wasm_target() -> Result<()> {
    let libraries =
        Command::new("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
    if Path::new(libraries.trim()).exists() {
        return Ok(());
    }
    Command::new("rustup").args(["target", "add", WASM]).run()
}

/// Installs a folder's npm packages if its lock file has changed.
pub fn npm_packages(folder: &Path) -> Result<()> {
    let lock = fs::read_to_string(folder.join("package-lock.json"))?;
    let modules = folder.join("node_modules");
    when_stale(&modules, &modules.join(".installed-lock"), &lock, || {
        let arguments = ["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--include=dev"];
        node_program("npm").args(arguments).current_dir(folder).run()
    })
}

/// Finds a browser's executable, or installs one.
pub fn browser() -> Result<PathBuf> {
    match launcher::find_browser() {
        Err(launcher::Error::NoBrowser) => {}
        found => return Ok(found?),
    }
    let note = scratch("browser/executable.txt");
    if let Some(installed) = fs::read_to_string(&note).ok().filter(|path| Path::new(path).exists())
    {
        return Ok(installed.into());
    }
    if can_install_debian_packages() {
        eprintln!("No browser was found. Installing Debian's chromium.");
        apt_install(&["chromium", "chromium-sandbox", "fonts-liberation"])?;
        return Ok(launcher::find_browser()?);
    }
    eprintln!("No browser was found. Downloading Chrome for Testing.");
    let printed = node_program("npx")
        .args(["--yes", BROWSER_INSTALLER, "install", "chrome@stable", "--format", "{{path}}"])
        .arg("--path")
        .arg(scratch("browser"))
        .read()
        .context("cannot get a browser; install Chrome or Chromium, or set OUTRIGGER_BROWSER")?;
    let executable = printed.lines().last().context("the installer named no browser")?;
    shell::write(&note, executable)?;
    Ok(executable.into())
}

/// Ubuntu has apt too, but its chromium is a snap, which cannot read a profile in `/tmp`.
fn can_install_debian_packages() -> bool {
    let system = fs::read_to_string("/etc/os-release").unwrap_or_default();
    system.lines().any(|line| line == "ID=debian") && apt_command().arg("--version").read().is_ok()
}

fn apt_install(packages: &[&str]) -> Result<()> {
    apt_command().args(["--quiet", "update"]).run()?;
    apt_command()
        .args(["--quiet", "install", "--yes", "--no-install-recommends"])
        .args(packages)
        .run()
}

fn apt_command() -> Command {
    let mut command = Command::new(if launcher::is_root() { "env" } else { "sudo" });
    if !launcher::is_root() {
        command.args(["--non-interactive", "env"]);
    }
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    command
}
