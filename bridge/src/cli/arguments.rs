//! The commands, and the options that several of them share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use super::{connection::Connection, jobs};
use crate::{artifacts::Artifacts, home::Home, launch::Launch, mcp::ToolSet, uploads::Uploads};

#[derive(Parser)]
#[command(name = "outrigger", version, about)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Register with your browsers, and print the set-up for MCP clients
    Install {
        /// Register only with the browser that uses this data folder
        #[arg(long, value_name = "DIR")]
        user_data_dir: Vec<PathBuf>,
        /// Also serve the copy of the extension that a store has given this id
        #[arg(long, value_name = "ID", value_parser = super::setup::extension_id)]
        extension_id: Option<String>,
    },
    /// Undo `install`, and forget profiles and pairing secrets
    Uninstall,
    /// Test each link to the extension, and name the broken one
    Doctor {
        /// The profile that must answer, instead of the default one
        #[arg(long, value_name = "NAME", env = "OUTRIGGER_PROFILE")]
        profile: Option<String>,
    },
    /// List your browser profiles
    Profiles {
        /// Use this one when no --profile is given
        #[arg(long, value_name = "NAME")]
        default: Option<String>,
        /// Drop one that no longer exists
        #[arg(long, value_name = "NAME")]
        forget: Option<String>,
    },
    /// Serve MCP on standard input and output
    Mcp {
        /// Which tools to offer
        #[arg(long, value_enum, default_value_t = ToolSet::All)]
        tools: ToolSet,
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        connection: Connection,
    },
    /// Call one tool; successive calls share their tabs and refs
    Call(jobs::Call),
    /// List the tools, or show one's arguments
    Tools { tool: Option<String> },
    /// Give a task to the browser's own agent
    Run(jobs::Run),
    /// Replay a procedure
    Replay(jobs::Replay),
    /// Keep a private browser open for other commands, until Ctrl-C
    Launch {
        /// Other commands reach it with --profile NAME
        #[arg(long, default_value = "private")]
        name: String,
        #[command(flatten)]
        launch: Launch,
    },
    /// Host a relay, through which remote agents reach signed-in browsers
    Relay(super::relay::Relay),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Saving {
    /// Where to save screenshots and rows [default: ~/.outrigger/output]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

impl Saving {
    pub fn artifacts(&self, home: &Home) -> Artifacts {
        Artifacts { home: home.clone(), chosen: self.output_dir.clone() }
    }
}

#[derive(Args)]
pub struct Files {
    /// Let `upload` steps read from this folder, besides the working one
    #[arg(long, value_name = "DIR")]
    allow_files: Vec<PathBuf>,
    #[command(flatten)]
    pub saving: Saving,
}

impl Files {
    pub fn uploads(&self, home: &Home) -> Result<Uploads> {
        Ok(Uploads::new(&std::env::current_dir()?, &self.allow_files, home)?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commands_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
