//! The command line.

mod arguments;
mod connection;
mod doctor;
mod jobs;
mod relay;
mod setup;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use arguments::{Cli, Command};
use clap::{CommandFactory, Parser};

use crate::{home::Home, host, install, mcp, wording};

pub fn main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.expect("the system allows an event loop");
    let outcome = runtime.block_on(run());
    // A read of standard input cannot be interrupted, and would hold up an orderly shutdown.
    runtime.shutdown_background();
    outcome.unwrap_or_else(|error| {
        eprintln!("outrigger: {}", wording::printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

async fn run() -> Result<ExitCode> {
    // The browser passes a host the origin of the extension that asked for it.
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if first.to_string_lossy().starts_with(install::ORIGIN_START) {
        return host::run().await.map(|()| ExitCode::SUCCESS);
    }
    let command = Cli::parse().command;
    let home = Home::of_user()?;
    match command {
        Command::Mcp { tools, connection, files } => {
            let (uploads, artifacts) = (files.uploads(&home)?, files.saving.artifacts(&home));
            let serve = async |caller| mcp::serve(caller, tools, uploads, artifacts).await;
            return connection.with(&home, serve).await;
        }
        Command::Call(call) => return call.run(&home).await,
        Command::Run(run) => return run.run(&home).await,
        Command::Replay(replay) => return replay.run(&home).await,
        Command::Launch { name, launch } => return connection::keep(&home, &name, &launch).await,
        Command::Relay(relay) => relay.run(&home).await?,
        Command::Doctor { profile } => return doctor::run(&home, profile.as_deref()).await,
        Command::Install { user_data_dir, extension_id } => {
            setup::install(&home, &user_data_dir, extension_id.as_deref())?
        }
        Command::Uninstall => setup::uninstall(&home)?,
        Command::Profiles { default, forget } => doctor::profiles(&home, default, forget).await?,
        Command::Tools { tool } => jobs::describe(tool.as_deref())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "outrigger", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
