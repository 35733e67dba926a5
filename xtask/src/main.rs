//! Builds, runs, tests and measures the project.

mod build;
mod lower;
mod setup;
mod shell;

use anyhow::Result;
use clap::Parser;

use crate::build::Profile;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Builds dist/extension and dist/outrigger.
    Build {
        /// Skips optimisation, for daily work.
        #[arg(long)]
        quick: bool,
    },
}

fn main() -> Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(shell::root())?;
    match task {
        Task::Build { quick } => build::all(Profile::new(quick)),
    }
}
