//! An MCP server under test, with a browser of its own that is already running.

use std::fs;

use anyhow::{Context, Result, ensure};
use launcher::{Options, Profile};
use outrigger_tests::{
    Browser,
    client::{Mcp, User, text_of},
    eventually,
};
use protocol::text::clip;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::peers::{self, Kind};

const NAME: &str = "Benchmark";

enum Engine {
    Ours(Box<Browser>),
    /// The peers attach to a plain browser's debugging port, on loopback.
    Plain {
        browser: launcher::Browser,
        port: String,
    },
}

impl Engine {
    async fn plain() -> Result<Self> {
        let mut options = Options::new("", Profile::throwaway()?);
        (options.extension, options.headless, options.loopback_only) = (None, true, true);
        let screen = ["--window-size=1280,720", "--screen-info={1280x720}", "--disable-gpu"];
        options.args =
            screen.into_iter().chain(["--remote-debugging-port=0"]).map(Into::into).collect();
        let browser = launcher::Browser::launch(&options).await?;
        let file = options.profile.path().join("DevToolsActivePort");
        let read = async || Some(fs::read_to_string(&file).ok()?.split_once('\n')?.0.to_owned());
        Ok(Self::Plain { browser, port: eventually("the debugging port", read).await })
    }

    fn server(&self, kind: Kind, user: &User) -> Command {
        let Self::Plain { port, .. } = self else {
            return user.outrigger(&["mcp", "--client", NAME]);
        };
        peers::server(kind, user, port)
    }
}

pub struct Contender {
    pub kind: Kind,
    /// The text of each result since it was last cleared.
    pub results: Vec<String>,
    verbose: bool,
    mcp: Mcp,
    engine: Engine,
    user: User,
}

impl Contender {
    /// Outrigger is installed and paired, so its gate and log work as they do for users.
    pub async fn start(kind: Kind, verbose: bool) -> Result<Self> {
        let user = User::default();
        let (engine, mcp) = if kind == Kind::Outrigger {
            let web_mcp = "--enable-blink-features=WebMCP".into();
            let browser = user.browser_with(|options| options.args.push(web_mcp)).await;
            let mcp = user.paired_mcp(&browser, NAME, &["--client", NAME]).await;
            (Engine::Ours(Box::new(browser)), mcp)
        } else {
            let engine = Engine::plain().await?;
            let mut server = engine.server(kind, &user);
            if kind == Kind::AgentBrowser {
                // Its batch tool, which is its fastest way, is not among its default tools.
                server.args(["--tools", "all"]);
            }
            (engine, Mcp::start(&mut server, NAME).await)
        };
        Ok(Self { kind, results: Vec::new(), verbose, mcp, engine, user })
    }

    /// Starts one more server on the same browser, with its default tools.
    pub async fn another_server(&self, options: &[&str]) -> Mcp {
        Mcp::start(self.engine.server(self.kind, &self.user).args(options), NAME).await
    }

    pub async fn raw_call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let result = self.mcp.call(tool, arguments).await;
        if self.verbose {
            eprintln!("--- {:?} {tool}\n{}", self.kind, clip(&text_of(&result), 1500));
        }
        ensure!(result["content"].is_array() && result["isError"] != true, "{tool}: {result}");
        Ok(result)
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let text = text_of(&self.raw_call(tool, arguments).await?);
        self.results.push(text.clone());
        Ok(text)
    }

    /// Runs `outrigger call` as the client that is already paired.
    pub async fn call_from_terminal(&self, tool: &str, arguments: &Value) -> Result<String> {
        let done = self.user.run(&["call", tool, &arguments.to_string(), "--client", NAME]).await;
        ensure!(done.code == Some(0), "{tool}: {}{}", done.stdout, done.stderr);
        Ok(done.stdout)
    }

    /// Outrigger's browser, in which its user would answer a card.
    pub fn browser(&self) -> &Browser {
        let Engine::Ours(browser) = &self.engine else { panic!("{:?} has no panel", self.kind) };
        browser
    }

    /// Runs a script in the page at `url`, behind the server's back.
    pub async fn in_page(&self, url: &str, script: &str) -> Result<Value> {
        let cdp = match &self.engine {
            Engine::Ours(browser) => browser.cdp(),
            Engine::Plain { browser, .. } => browser.cdp(),
        };
        let target = cdp.targets().await?.into_iter().find(|target| target["url"] == url);
        let target = target.with_context(|| format!("no tab shows {url}"))?;
        let page = cdp.attach(target["targetId"].as_str().unwrap_or_default()).await?;
        let value = page.evaluate(script).await?;
        page.detach().await?;
        Ok(value)
    }

    pub async fn end(mut self) {
        if self.kind == Kind::AgentBrowser {
            // This ends its daemon.
            self.mcp.call("agent_browser_close", json!({})).await;
        }
        self.kind.end(self.mcp).await;
    }
}
