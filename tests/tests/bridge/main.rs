//! The built `outrigger` program against real Chromium. The tests look at processes in `/proc`.
#![cfg(target_os = "linux")]

mod clients;
mod fixtures;
mod install;
mod launch;
mod mcp;
mod processes;
mod profiles;
mod recovery;
mod sdks;
mod terminal;
