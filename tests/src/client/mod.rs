//! Calls tools through the real native host, as an outside client does:
//!
//! ```no_run
//! # async fn example(url: String) {
//! use outrigger_tests::client::Bridge;
//! use serde_json::json;
//!
//! let bridge = Bridge::start().await;
//! let client = bridge.client();
//! client.done("navigate", json!({"url": url})).await;
//! let output = client.call("act", json!({"steps": [{"action": "click", "target": "Save"}]})).await;
//! assert!(!output.is_error() && client.approvals().is_empty());
//! # }
//! ```

mod mcp;
mod user;

use std::{
    ops::Deref,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

use base64::prelude::*;
use launcher::Options;
pub use mcp::{Mcp, text_of};
use outrigger::{
    client::{Call, Destination, Event},
    private::Private,
};
use protocol::{
    approval::{Card, Decision},
    bridge::{Hello, Request},
    file::File,
    output::Output,
};
use serde_json::Value;
use tempfile::TempDir;
pub use user::{Finished, User};

use crate::{Browser, PATIENCE, paths};

/// A test [`Browser`] whose profile counts as throwaway, so clients need no pairing.
pub struct Bridge {
    browser: Browser,
    private: Private,
    clients: AtomicU32,
    _state: TempDir,
}

impl Deref for Bridge {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Bridge {
    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    pub async fn start_with(prepare: impl FnOnce(&mut Options)) -> Self {
        let state = TempDir::new().unwrap();
        let private = Private::create(state.path(), true, true).unwrap();
        let browser = Browser::start_with(|options| {
            prepare(options);
            outrigger::install::register(options.profile.path(), &paths::program(), None).unwrap();
            options.env.push(private.variable());
        })
        .await;
        Self { browser, private, clients: AtomicU32::new(1), _state: state }
    }

    /// Closes the browser and starts it again on the same profile. Clients reconnect.
    pub async fn restart(self) -> Self {
        Self { browser: self.browser.restart().await, ..self }
    }

    /// A new client with its own tabs and refs, which allows every approval.
    pub fn client(&self) -> Client {
        self.client_with(|_| {})
    }

    pub fn client_with(&self, prepare: impl FnOnce(&mut Hello)) -> Client {
        let number = self.clients.fetch_add(1, Ordering::Relaxed);
        let mut hello = hello(&format!("Client {number}"));
        prepare(&mut hello);
        Client::new(self.destination(), hello)
    }

    pub fn destination(&self) -> Destination {
        Destination::launched(self.private.clone())
    }
}

/// The greeting of a client that has someone to ask.
pub fn hello(name: &str) -> Hello {
    Hello {
        name: name.into(),
        secret: format!("the secret that only {name} knows"),
        session: name.into(),
        lingers: false,
        can_answer: true,
        headless: true,
    }
}

/// A file for [`Client::call_with_files`].
pub fn file(name: &str, mime: &str, contents: impl AsRef<[u8]>) -> File {
    File { name: name.into(), mime: mime.into(), base64: BASE64_STANDARD.encode(contents) }
}

type Policy = Box<dyn FnMut(&Card) -> Decision + Send>;

struct Record {
    policy: Policy,
    approvals: Vec<Card>,
    progress: Vec<String>,
}

/// Clones are the same client. Dropping the last one disconnects it.
#[derive(Clone)]
pub struct Client {
    inner: outrigger::client::Client,
    record: Arc<Mutex<Record>>,
}

impl Client {
    pub fn new(destination: Destination, hello: Hello) -> Self {
        let policy = Box::new(|_: &Card| Decision::Allow);
        let record = Record { policy, approvals: Vec::new(), progress: Vec::new() };
        Self {
            inner: outrigger::client::Client::new(destination, hello),
            record: Arc::new(Mutex::new(record)),
        }
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: Value) -> Output {
        self.call_with_files(tool, arguments, Vec::new()).await
    }

    /// Returns the text of a call that must succeed.
    pub async fn done(&self, tool: &str, arguments: Value) -> String {
        let output = self.call(tool, arguments).await;
        assert!(!output.is_error(), "{tool} ended {:?}: {}", output.status, output.text);
        output.text
    }

    /// `upload` steps name the `files`.
    pub async fn call_with_files(&self, tool: &str, arguments: Value, files: Vec<File>) -> Output {
        self.request(Request::Call { tool: tool.into(), arguments, files }).await
    }

    pub async fn request(&self, request: Request) -> Output {
        self.finish(self.start(request)).await
    }

    /// For a test that takes a call's events itself, say to change the page before it answers.
    pub fn start(&self, request: Request) -> Call {
        self.inner.start(request)
    }

    /// Answers the rest of a call's approvals by the policy, and returns its result.
    pub async fn finish(&self, mut call: Call) -> Output {
        loop {
            let event = tokio::time::timeout(PATIENCE, call.next()).await;
            let mut record = self.record.lock().unwrap();
            match event.expect("the call never ended") {
                Event::Reply(output) => return output,
                Event::Progress(text) => record.progress.push(text),
                Event::Pairing(_) => {}
                Event::Approval(approval) => {
                    call.answer(&approval, (record.policy)(&approval.card));
                    record.approvals.push(approval.card);
                }
            }
        }
    }

    pub fn set_policy(&self, policy: impl FnMut(&Card) -> Decision + Send + 'static) {
        self.record.lock().unwrap().policy = Box::new(policy);
    }

    /// Every card that this client has been shown, oldest first.
    pub fn approvals(&self) -> Vec<Card> {
        self.record.lock().unwrap().approvals.clone()
    }

    pub fn progress(&self) -> Vec<String> {
        self.record.lock().unwrap().progress.clone()
    }
}
