//! Installing and starting the peers.

use std::{env::consts, fs, path::PathBuf, process::Stdio};

use anyhow::{Result, ensure};
use outrigger_tests::{
    client::{Mcp, User},
    paths,
};
use serde_json::{Value, json};
use tokio::process::Command;

/// The version of the one peer that does not come from npm.
const BROWSER_USE: &str = "0.13.14";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Outrigger,
    Playwright,
    DevTools,
    AgentBrowser,
    BrowserUse,
}

impl Kind {
    pub async fn end(self, server: Mcp) {
        // browser-use outlives its input, and is killed when it is dropped.
        if self != Self::BrowserUse {
            server.close().await;
        }
    }

    pub fn label(self) -> Result<String> {
        let package = match self {
            Self::Outrigger => return Ok("Outrigger".into()),
            Self::BrowserUse => return Ok(format!("browser-use {BROWSER_USE}")),
            Self::Playwright => "@playwright/mcp",
            Self::DevTools => "chrome-devtools-mcp",
            Self::AgentBrowser => "agent-browser",
        };
        let manifest: Value = fs::read_to_string(module(package).join("package.json"))?.parse()?;
        Ok(format!("{package} {}", manifest["version"].as_str().unwrap_or_default()))
    }
}

fn module(path: &str) -> PathBuf {
    paths::root().join("tests/bench/node_modules").join(path)
}

/// The native program, as a global install links it, without Node's start-up before it.
fn agent_browser() -> PathBuf {
    let system = consts::OS.replace("macos", "darwin");
    let processor = consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    module(&format!("agent-browser/bin/agent-browser-{system}-{processor}"))
}

pub async fn install_from_npm() -> Result<()> {
    let mut npm = Command::new("npm");
    npm.args(["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--include=dev", "--silent"]);
    ensure!(
        npm.current_dir(paths::root().join("tests/bench")).status().await?.success(),
        "npm ci failed"
    );
    // Its install script would do this.
    #[cfg(unix)]
    fs::set_permissions(agent_browser(), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

fn python_environment() -> PathBuf {
    paths::root().join("target/browser-use")
}

pub async fn install_browser_use() -> Result<()> {
    let mut create = Command::new("python3");
    create.args(["-m", "venv"]).arg(python_environment());
    let mut pip = Command::new(python_environment().join("bin/pip"));
    pip.args(["install", "--quiet", &format!("browser-use=={BROWSER_USE}")]);
    for mut command in [create, pip] {
        ensure!(command.status().await?.success(), "{:?} failed", command.as_std());
    }
    Ok(())
}

/// A peer's MCP server for the browser at a debugging `port`, with no telemetry or update check.
pub fn server(kind: Kind, user: &User, port: &str) -> Command {
    let address = format!("http://127.0.0.1:{port}");
    let (program, arguments) = match kind {
        Kind::Playwright => (module(".bin/playwright-mcp"), vec!["--cdp-endpoint", &address]),
        Kind::DevTools => (
            module(".bin/chrome-devtools-mcp"),
            vec!["--browserUrl", &address, "--no-usage-statistics", "--no-performance-crux"],
        ),
        Kind::BrowserUse => (python_environment().join("bin/browser-use"), vec!["--mcp"]),
        _ => (agent_browser(), vec!["mcp"]),
    };
    let mut command = user.program(program);
    command.args(arguments).stderr(Stdio::null());
    command.env("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1");
    command.env("AGENT_BROWSER_CDP", port).env("AGENT_BROWSER_SOCKET_DIR", user.path("tmp"));
    command.env("AGENT_BROWSER_IDLE_TIMEOUT_MS", "300000");
    if kind == Kind::BrowserUse {
        let profile = json!({"id": "bench", "default": true, "cdp_url": address});
        let settings = json!({"browser_profile": {"bench": profile}, "llm": {}, "agent": {}});
        fs::write(user.path("browser-use.json"), settings.to_string()).expect("its home is open");
        command.env("BROWSER_USE_CONFIG_PATH", user.path("browser-use.json"));
        for switch in
            ["ANONYMIZED_TELEMETRY", "BROWSER_USE_CLOUD_SYNC", "BROWSER_USE_VERSION_CHECK"]
        {
            command.env(switch, "false");
        }
    }
    command
}
