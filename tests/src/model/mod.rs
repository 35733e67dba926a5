//! A strict Chat Completions server that says what a test tells it to.

mod reply;
mod request;

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::Json;
use protocol::provider::{ModelName, Provider};
pub use reply::Reply;
pub use request::ModelRequest;
use serde_json::{Value, json};

use crate::{Site, eventually};

const ID: &str = "scripted";

/// One turn of a script.
pub type Turn = Box<dyn FnOnce(&ModelRequest) -> Reply + Send>;

/// Makes a closure into a turn for [`ScriptedModel::turns`].
pub fn turn(reply: impl FnOnce(&ModelRequest) -> Reply + Send + 'static) -> Turn {
    Box::new(reply)
}

/// A malformed request, a panic in the script, or a reply with a ref that the request did not show
/// is answered with a 400, and fails the test when the model is waited on or dropped.
pub struct ScriptedModel {
    site: Site,
    state: Arc<Mutex<State>>,
    aborts: Arc<AtomicUsize>,
}

struct State {
    script: Box<dyn FnMut(&ModelRequest) -> Reply + Send>,
    scope: Reply,
    prompt_tokens: Option<usize>,
    requests: Vec<ModelRequest>,
    scope_requests: Vec<ModelRequest>,
    faults: Vec<String>,
}

impl ScriptedModel {
    /// Answers every turn with one function.
    pub fn start(script: impl FnMut(&ModelRequest) -> Reply + Send + 'static) -> Self {
        let state = Arc::new(Mutex::new(State {
            script: Box::new(script),
            scope: Reply::text(json!({"sites": [], "change": true, "submit": false}).to_string()),
            prompt_tokens: None,
            requests: Vec::new(),
            scope_requests: Vec::new(),
            faults: Vec::new(),
        }));
        let model = ScriptedModel { site: Site::start(), state, aborts: Arc::default() };
        model.site.route("/v1/models", |_| {
            Json(json!({"object": "list", "data": [{"id": ID, "object": "model"}]}))
        });
        let (state, aborts) = (model.state.clone(), model.aborts.clone());
        model.site.route("/v1/chat/completions", move |received| {
            let body = serde_json::from_slice(&received.body).unwrap_or_default();
            let mut state = state.lock().unwrap();
            let reply = state.answer(ModelRequest { body }).unwrap_or_else(|fault| {
                eprintln!("scripted model: {fault}");
                let refusal = Reply::error(400, &fault);
                state.faults.push(fault);
                refusal
            });
            let aborts = aborts.clone();
            let prompt_tokens = state.prompt_tokens.unwrap_or(received.body.len() / 4);
            reply.respond(state.requests.len(), prompt_tokens, move || {
                aborts.fetch_add(1, Ordering::SeqCst);
            })
        });
        model
    }

    /// Answers each turn with the next of a list. One turn too many fails the test.
    pub fn turns(turns: impl IntoIterator<Item = Turn>) -> Self {
        let mut turns: VecDeque<_> = turns.into_iter().collect();
        Self::start(move |request| match turns.pop_front() {
            Some(turn) => turn(request),
            None => panic!("the script has no turn left for:\n{}", request.last()),
        })
    }

    /// Like [`ScriptedModel::turns`], for replies that do not depend on the request.
    pub fn replies(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::turns(replies.into_iter().map(|reply| turn(|_| reply)))
    }

    /// Reports this many tokens for every prompt, in place of an estimate from its size.
    pub fn reading(self, tokens: usize) -> Self {
        self.state.lock().unwrap().prompt_tokens = Some(tokens);
        self
    }

    /// Its base URL, which ends in `/v1`.
    pub fn address(&self) -> String {
        self.site.url("/v1")
    }

    pub fn name(&self) -> ModelName {
        ModelName { provider: Provider::Compatible, id: ID.into() }
    }

    /// The server, to see headers or to replace a route.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// Sets the answer to the gate's side call. It starts as: no sites, change, do not submit.
    pub fn set_scope(&self, scope: Value) {
        self.set_scope_reply(Reply::text(scope.to_string()));
    }

    pub fn set_scope_reply(&self, reply: Reply) {
        self.state.lock().unwrap().scope = reply;
    }

    /// The request of each turn so far. The gate's side calls are not turns.
    pub fn requests(&self) -> Vec<ModelRequest> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn scope_requests(&self) -> Vec<ModelRequest> {
        self.state.lock().unwrap().scope_requests.clone()
    }

    /// How many replies the client left before their end.
    pub fn aborts(&self) -> usize {
        self.aborts.load(Ordering::SeqCst)
    }

    /// The request of a turn, counting from 1, once it has come.
    pub async fn wait_for_turn(&self, number: usize) -> ModelRequest {
        eventually(&format!("turn {number} of the model"), async || {
            self.assert_no_faults();
            self.state.lock().unwrap().requests.get(number - 1).cloned()
        })
        .await
    }

    pub async fn wait_for_abort(&self) {
        eventually("the request to be aborted", async || (self.aborts() > 0).then_some(())).await;
    }

    pub fn assert_no_faults(&self) {
        let faults = self.state.lock().unwrap().faults.join("\n");
        assert!(faults.is_empty(), "the scripted model was misused: {faults}");
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_no_faults();
        }
    }
}

impl State {
    fn answer(&mut self, request: ModelRequest) -> Result<Reply, String> {
        request.check()?;
        if request.body["stream"] != true {
            return Err("the request does not ask for a stream".into());
        }
        if request.is_scope_call() {
            self.scope_requests.push(request);
            return Ok(self.scope.clone());
        }
        self.requests.push(request.clone());
        let reply = catch_unwind(AssertUnwindSafe(|| (self.script)(&request)))
            .map_err(|_| format!("the script panicked in turn {}", self.requests.len()))?;
        request.check_references(&reply.words())?;
        Ok(reply)
    }
}
