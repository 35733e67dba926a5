//! Runs other programs, and remembers which work is already done. Paths are relative to the root.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    // The value at run time stays right when a checkout is moved with its target folder.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask is inside the workspace").to_owned()
}

pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A place for our own intermediate files.
pub fn scratch(name: &str) -> PathBuf {
    target_folder().join("xtask").join(name)
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts that watch these would rerun whenever cargo is used with and without xtask.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command.args(arguments);
    command
}

/// A program of Node's, which on Windows is a batch file.
pub fn node_program(path: impl AsRef<Path>) -> Command {
    Command::new(path.as_ref().with_extension(if cfg!(windows) { "cmd" } else { "" }))
}

/// A program from the root's npm packages.
pub fn npm_tool(name: &str) -> Command {
    node_program(root().join("node_modules").join(".bin").join(name))
}

pub trait Run {
    /// Fails unless the program succeeds.
    fn run(&mut self) -> Result<()>;
    /// The same, and returns its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdin(Stdio::inherit()).stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let program = self.get_program().display().to_string();
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot start `{program}`; is it installed?"))?;
        let arguments: Vec<_> = self.get_args().map(|a| a.to_string_lossy()).collect();
        ensure!(output.status.success(), "`{program} {}` failed", arguments.join(" "));
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// Tells whether a file has changed, without reading it.
pub fn fingerprint(file: &Path) -> Result<String> {
    let facts = file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
    Ok(format!("{} {} {:?}\n", file.display(), facts.len(), facts.modified()?))
}

/// Does `work` unless it last succeeded with the same `inputs` and its `output` is still there.
pub fn when_stale(
    output: &Path,
    stamp: &Path,
    inputs: &str,
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if output.exists() && fs::read_to_string(stamp).is_ok_and(|last| last == inputs) {
        return Ok(());
    }
    // Work that is interrupted must not pass for what was there before.
    let _ = fs::remove_file(stamp);
    let start = Instant::now();
    work()?;
    eprintln!("{:>12} {} in {:.1?}", "Made", output.display(), start.elapsed());
    write(stamp, inputs)
}

/// Writes a file, making its folder if need be.
pub fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(file.parent().context("a file needs a folder")?)?;
    fs::write(file, contents).with_context(|| format!("cannot write {}", file.display()))
}

/// The files at any depth in a folder, relative to it and in order.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}
