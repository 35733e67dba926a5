//! `install` and `uninstall`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::terminal::print;
use crate::{home::Home, install};

pub fn extension_id(text: &str) -> Result<String, &'static str> {
    let is_id = text.len() == 32 && text.chars().all(|c| matches!(c, 'a'..='p'));
    is_id.then(|| text.into()).ok_or("an id is 32 letters from a to p; see chrome://extensions")
}

pub fn install(home: &Home, user_data: &[PathBuf], other_id: Option<&str>) -> Result<()> {
    let program = std::env::current_exe()?;
    for done in install::install(home, &program, user_data, other_id)? {
        print(&format!("Registered with {}: {}", done.browser, done.manifest.display()))?;
    }
    let command = program.to_string_lossy();
    let quoted =
        if cfg!(windows) { format!("\"{command}\"").into() } else { shlex::try_quote(&command)? };
    let server =
        |name| json!({"type": "stdio", "command": command, "args": ["mcp", "--client", name]});
    let cursor = json!({"mcpServers": {"outrigger": server("Cursor")}});
    let code = json!({"servers": {"outrigger": server("VS Code")}});
    Ok(print(&format!(
        "
Claude Code, in a terminal:
  claude mcp add --scope user outrigger -- {quoted} mcp --client \"Claude Code\"
Cursor, in ~/.cursor/mcp.json:
  {cursor}
VS Code, in .vscode/mcp.json:
  {code}

Open the Outrigger panel in your browser, then check with `outrigger doctor`.
If you move this program, run `outrigger install` again."
    ))?)
}

/// Saved screenshots and rows are the user's, and stay.
pub fn uninstall(home: &Home) -> Result<()> {
    let removed = install::uninstall(home)?;
    for gone in &removed {
        print(&format!("Removed from {}: {}", gone.browser, gone.manifest.display()))?;
    }
    home.clear()?;
    Ok(print(if removed.is_empty() { "It was not installed." } else { "Uninstalled." })?)
}
