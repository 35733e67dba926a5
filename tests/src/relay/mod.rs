//! A real relay process on loopback, with its owner's database.

mod simulated;

use std::{process::Stdio, sync::OnceLock};

use ::relay::{Account, Store};
use protocol::{
    panel::{Clients, Request},
    relay::{self, State},
};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

pub use self::simulated::{Socket, answer_calls};
use crate::{Browser, PATIENCE, client::User, eventually};

pub const PASSWORD: &str = "a made-up password";
/// The key that the relay is given for its model.
pub const OWNERS_KEY: &str = "owners-made-up-key";

pub struct Relay {
    process: Child,
    address: String,
    options: Vec<String>,
    http: OnceLock<reqwest::Client>,
    pub store: Store,
    pub owner: User,
}

async fn spawn(owner: &User, address: &str, options: &[String]) -> (Child, String) {
    let mut command = owner.outrigger(&["relay", "--listen", address]);
    command.args(options).env("OUTRIGGER_API_KEY", OWNERS_KEY).stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let line = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap();
    (process, line.expect("it starts").replace("Listening on http://", ""))
}

impl Relay {
    /// It has one account, `ada`.
    pub async fn start(options: &[&str]) -> Self {
        let relay = Self::start_for(User::default(), options).await;
        relay.store.add_account("ada", PASSWORD).unwrap();
        relay
    }

    /// It serves whatever database `owner` has.
    pub async fn start_for(owner: User, options: &[&str]) -> Self {
        let options = Vec::from_iter(options.iter().map(ToString::to_string));
        let store = Store::open(&owner.state().folder("relay").unwrap()).unwrap();
        let (process, address) = spawn(&owner, "127.0.0.1:0", &options).await;
        Self { process, address, options, http: OnceLock::new(), store, owner }
    }

    pub fn pid(&self) -> u32 {
        self.process.id().expect("it runs")
    }

    /// Sends it a signal such as `KILL`, and waits until it has ended.
    pub async fn end(&mut self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
        self.process.wait().await.unwrap();
    }

    pub async fn start_again(&mut self) {
        self.process = spawn(&self.owner, &self.address, &self.options).await.0;
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn ada(&self) -> Account {
        self.store.account("ada").unwrap()
    }

    pub fn client_token(&self) -> String {
        self.store.issue_client_token(&self.ada(), "agent").unwrap()
    }

    /// It follows no redirect.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client =
            || reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        self.http.get_or_init(|| client().build().unwrap()).request(method, self.url(path))
    }

    /// A tool call in MCP's current revision, to a `path` such as `/mcp?browser=work`.
    pub fn tool_request(
        &self,
        path: &str,
        token: &str,
        tool: &str,
        arguments: Value,
    ) -> RequestBuilder {
        const REVISION: &str = "2026-07-28";
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        self.request(Method::POST, path)
            .bearer_auth(token)
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", REVISION)
            .header("mcp-method", "tools/call")
            .header("mcp-name", tool)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }))
    }

    /// The text of a call's result.
    pub async fn call(&self, path: &str, token: &str, tool: &str, arguments: Value) -> String {
        result_text(self.tool_request(path, token, tool, arguments)).await.expect("a result")
    }

    /// Types ada's name and a password into the sign-in page that `page` shows.
    pub async fn enter_password(page: &crate::Page, password: &str) {
        page.fill("#name", "Ada ").await;
        page.fill("#password", password).await;
        // The page may be gone before a key's release could be delivered.
        page.run("setTimeout(() => document.querySelector('button').click())").await;
    }

    /// Signs a browser in as ada, through the pop-up.
    pub async fn sign_in(&self, browser: &Browser) {
        let request = relay::Request::SignIn { address: self.url("") };
        let typing =
            async { Self::enter_password(&browser.page_at("/sign-in").await, PASSWORD).await };
        tokio::join!(browser.request::<()>(Request::Relay { request }), typing);
        wait_for_state(browser, |state| state.connected).await;
    }
}

/// `None` if the connection broke before the result.
pub async fn result_text(request: RequestBuilder) -> Option<String> {
    let body =
        timeout(PATIENCE, async { request.send().await?.text().await }).await.unwrap().ok()?;
    let events = body.lines().filter_map(|line| line.strip_prefix("data:")?.parse::<Value>().ok());
    let reply = events.into_iter().find(|event| event["result"].is_object());
    Some(reply.map_or(body, |reply| crate::client::text_of(&reply["result"])))
}

pub async fn wait_for_state(browser: &Browser, test: impl Fn(&State) -> bool) -> State {
    let state =
        async || Some(browser.request::<Clients>(Request::Clients).await.relay).filter(&test);
    eventually("the relay's state in the extension", state).await
}
