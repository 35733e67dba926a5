//! Builds, runs, tests and measures the project.

mod build;
mod check;
mod demo;
mod lower;
mod package;
mod run;
mod runtimes;
mod setup;
mod shell;

use std::ffi::OsString;

use anyhow::Result;
use clap::{Args, Parser};

use crate::{build::Profile, shell::Run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Builds dist/extension and dist/outrigger
    Build(Quick),
    /// Opens a browser with the extension, its panel and a demo site
    Run {
        /// Shows no window
        #[arg(long)]
        headless: bool,
    },
    /// Runs every check and test
    Test {
        /// Runs only the tests with this in their name, and no checks
        filter: Option<String>,
    },
    /// Measures speed beside the peers, on a release build unless given --quick
    Bench(Passed),
    /// Measures task success with a real model, on a release build unless given --quick
    Eval(Passed),
    /// Measures how much of a page the snapshots cover
    Coverage(Passed),
    /// Generates the tool reference
    Docs(Passed),
    /// Makes the Web Store zip and this system's archive in dist
    Package(Quick),
}

#[derive(Args)]
struct Quick {
    /// Skips optimisation, for daily work
    #[arg(long)]
    quick: bool,
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Passed {
    /// Passed on to the program
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(shell::root())?;
    match task {
        Task::Build(Quick { quick }) => build::all(Profile::new(quick)),
        Task::Run { headless } => run::run(headless),
        Task::Test { filter } => check::all(filter.as_deref()),
        Task::Bench(passed) => test_program("bench", Profile::Release, passed),
        Task::Eval(passed) => test_program("eval", Profile::Release, passed),
        Task::Coverage(passed) => test_program("coverage", Profile::Quick, passed),
        Task::Docs(passed) => test_program("tool_reference", Profile::Quick, passed),
        Task::Package(Quick { quick }) => package::all(Profile::new(quick)),
    }
}

/// Builds the product and runs one of the programs in `tests/src/bin` on it.
fn test_program(name: &str, usual: Profile, passed: Passed) -> Result<()> {
    let (quick, arguments): (Vec<_>, Vec<_>) =
        passed.arguments.into_iter().partition(|argument| argument == "--quick");
    let profile = if quick.is_empty() { usual } else { Profile::Quick };
    let browser = setup::for_tests()?;
    build::all(profile)?;
    let mut command = profile.cargo("run");
    command.args(["--package", "outrigger-tests", "--bin", name]);
    if matches!(name, "bench" | "eval") {
        // What only they need is behind a feature, to keep it out of the tests' build.
        command.args(["--features", name]);
    }
    command.arg("--").args(arguments);
    command.env("OUTRIGGER_BROWSER", browser).run()
}
