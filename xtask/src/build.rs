//! Builds `dist/extension` and `dist/outrigger`, redoing only what is stale.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    lower, runtimes, setup,
    shell::{self, Run, cargo, fingerprint, scratch, target_folder, when_stale},
};

pub const WASM: &str = "wasm32-unknown-unknown";
pub const EXTENSION: &str = "dist/extension";
const TYPES: &str = "dist/types/wasm";

/// Each name is a crate, `outrigger-NAME`, that ships in the extension.
pub const MODULES: [(&str, Form); 4] = [
    ("background", Form::Wasm),
    ("documents", Form::Wasm),
    ("panel", Form::Wasm),
    ("content", Form::Script),
];

/// Selects the crates that are tested natively. The others run only in the browser, but for xtask,
/// whose libraries are already built with features of their own.
pub const NATIVE: [&str; 6] = [
    "--workspace",
    "--all-features",
    "--exclude=outrigger-background",
    "--exclude=outrigger-content",
    "--exclude=outrigger-documents",
    "--exclude=xtask",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `wasm/NAME.js`, an ES module that loads `wasm/NAME_bg.wasm`.
    Wasm,
    /// `NAME.js`, a classic script with no WebAssembly in it, which runs under any page's CSP.
    Script,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Quick,
    /// Quick, with clippy as the compiler of our own crates and its warnings denied. A separate
    /// `cargo clippy` would go through every library a second time.
    Linted,
    Release,
}

impl Profile {
    pub fn new(quick: bool) -> Self {
        if quick { Profile::Quick } else { Profile::Release }
    }

    fn folder(self) -> &'static str {
        match self {
            Profile::Quick | Profile::Linted => "debug",
            Profile::Release => "release",
        }
    }

    pub fn cargo(self, subcommand: &str) -> Command {
        match self {
            Profile::Quick => cargo(&[subcommand]),
            Profile::Linted => {
                let mut command = cargo(&[subcommand]);
                command
                    .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
                    .env("CLIPPY_ARGS", "-Dwarnings");
                command
            }
            Profile::Release => cargo(&[subcommand, "--release"]),
        }
    }
}

pub fn all(profile: Profile) -> Result<()> {
    extension(profile)?;
    program(profile)
}

pub fn extension(profile: Profile) -> Result<()> {
    setup::wasm_target()?;
    setup::npm_packages(Path::new("."))?;
    copy_static_files()?;
    runtimes::bundle()?;
    let compiled = |form| {
        let names: Vec<_> = MODULES.iter().filter(|m| m.1 == form).map(|m| m.0).collect();
        let folder = compile(&names, form, profile)?;
        anyhow::Ok(move || {
            let module = |name| folder.join(format!("outrigger_{name}.wasm"));
            names.into_iter().try_for_each(|name| finish(name, &module(name), form, profile))
        })
    };
    // Lowering uses one core, which leaves the others to the compiler.
    thread::scope(|scope| {
        let lowering = scope.spawn(compiled(Form::Script)?);
        compiled(Form::Wasm)?()?;
        lowering.join().expect("lowering does not panic")
    })
}

pub fn program_name() -> String {
    format!("outrigger{}", env::consts::EXE_SUFFIX)
}

fn program(profile: Profile) -> Result<()> {
    let mut command = profile.cargo("build");
    match profile {
        Profile::Release => command.args(["--package", "outrigger"]),
        // With the same features as the tests ask for, each library is compiled once for both.
        Profile::Quick => {
            command.args(["--package=outrigger", "--package=outrigger-tests", "--bin=outrigger"])
        }
        Profile::Linted => command.args(NATIVE).args(["--bins", "--tests"]),
    };
    command.run()?;
    let built = target_folder().join(profile.folder()).join(program_name());
    let output = Path::new("dist").join(program_name());
    when_stale(&output, &scratch("program.stamp"), &fingerprint(&built)?, || {
        // A program that is running cannot be overwritten, but it can be unlinked.
        let _ = fs::remove_file(&output);
        Ok(fs::copy(&built, &output).map(drop)?)
    })
}

/// Compiles crates to WebAssembly and returns the folder that has the modules.
fn compile(names: &[&str], form: Form, profile: Profile) -> Result<PathBuf> {
    let mut command = profile.cargo("build");
    command.args(["--target", WASM]);
    command.args(names.iter().map(|name| format!("--package=outrigger-{name}")));
    // A module is loaded often and then mostly waits for the browser, so its size is its speed.
    for setting in ["opt-level='s'", "lto=true", "codegen-units=1"] {
        command.arg("--config").arg(format!("profile.release.{setting}"));
    }
    let mut folder = target_folder();
    if form == Form::Script {
        // Sharing the folder of intermediate files saves compiling every macro a second time.
        command.env("CARGO_BUILD_BUILD_DIR", &folder);
        folder.push("lowered");
        command.arg("--target-dir").arg(&folder).env("RUSTFLAGS", lower::RUSTFLAGS);
        // Unoptimised code makes a script that is slow both to produce and to inject.
        command.args(["--config", "profile.dev.opt-level='s'"]);
        command.args(["--config", "profile.dev.debug-assertions=false"]);
    }
    command.run()?;
    Ok(folder.join(WASM).join(profile.folder()))
}

/// Turns a compiled module into the files that the extension loads.
fn finish(name: &str, module: &Path, form: Form, profile: Profile) -> Result<()> {
    let output = Path::new(EXTENSION).join(match form {
        Form::Wasm => format!("wasm/{name}_bg.wasm"),
        Form::Script => format!("{name}.js"),
    });
    let inputs = fingerprint(module)? + &fingerprint(&env::current_exe()?)?;
    when_stale(&output, &scratch(&format!("{name}.stamp")), &inputs, || match form {
        Form::Wasm => bind(name, module, profile),
        Form::Script => lower::to_script(module, &scratch(name), &output, profile),
    })
}

fn bind(name: &str, module: &Path, profile: Profile) -> Result<()> {
    let folder = Path::new(EXTENSION).join("wasm");
    Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(profile != Profile::Quick)
        .generate(&folder)?;
    // The loaders are checked against these declarations, which do not ship.
    fs::create_dir_all(TYPES)?;
    for file in [format!("{name}.d.ts"), format!("{name}_bg.wasm.d.ts")] {
        fs::rename(folder.join(&file), Path::new(TYPES).join(&file))?;
    }

    Ok(())
}

/// Copies `manifest/`, starting afresh if a file has left it since the last build.
fn copy_static_files() -> Result<()> {
    let mut files = shell::files_in(Path::new("manifest"))?;
    let shipped = ["json", "js", "html", "css", "png", "svg"];
    files.retain(|file| file.extension().is_some_and(|e| shipped.iter().any(|kind| e == *kind)));
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();

    let list = scratch("static-files.txt");
    let previous = fs::read_to_string(&list).unwrap_or_default();
    if previous.lines().any(|old| !names.contains(&old.into())) {
        let _ = fs::remove_dir_all(EXTENSION);
    }
    for file in &files {
        let contents = fs::read(Path::new("manifest").join(file))?;
        shell::write(&Path::new(EXTENSION).join(file), contents)?;
    }
    shell::write(&list, names.join("\n"))
}
