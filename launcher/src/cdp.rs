//! A small client of the Chrome DevTools Protocol: JSON messages, each ended by a zero byte.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tokio::sync::{
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    oneshot,
};

use crate::{Error, Result};

/// Longer than any command takes on a loaded machine, so that only a hang reaches it.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Clone, Debug)]
pub struct Event {
    pub method: String,
    pub params: Value,
    /// `None` for an event of the browser itself.
    pub session: Option<String>,
}

/// Every event since the subscription, in order. It ends when the browser closes.
pub type Events = UnboundedReceiver<Event>;

struct Pending {
    session: Option<String>,
    reply: oneshot::Sender<Value>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    subscribers: Vec<UnboundedSender<Event>>,
    closed: bool,
}

impl State {
    fn receive(&mut self, mut message: Value) {
        if let Some(id) = message["id"].as_u64() {
            if let Some(pending) = self.pending.remove(&id) {
                let _ = pending.reply.send(message);
            }
            return;
        }
        let event = Event {
            method: message["method"].as_str().unwrap_or_default().to_owned(),
            session: message["sessionId"].as_str().map(str::to_owned),
            params: message["params"].take(),
        };
        if event.method == "Target.detachedFromTarget" {
            // The browser never answers what was in flight to a target that has gone.
            let gone = event.params["sessionId"].as_str();
            for (_, pending) in self.pending.extract_if(|_, p| p.session.as_deref() == gone) {
                let _ = pending.reply.send(json!({"error": {"message": "the target has closed"}}));
            }
        }
        self.subscribers.retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }
}

/// The connection to a browser. Clones share it.
#[derive(Clone)]
pub struct Cdp {
    state: Arc<Mutex<State>>,
    outgoing: mpsc::Sender<String>,
}

impl Cdp {
    /// The pipes get threads, since anonymous pipes cannot be polled on Windows and the browser
    /// must be reachable from `Drop`.
    pub(crate) fn new(replies: PipeReader, mut commands: PipeWriter) -> Self {
        let (outgoing, queue) = mpsc::channel::<String>();
        thread::spawn(move || queue.iter().try_for_each(|m| commands.write_all(m.as_bytes())));

        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        thread::spawn(move || {
            for bytes in BufReader::new(replies).split(0).map_while(io::Result::ok) {
                if let Ok(message) = serde_json::from_slice(&bytes) {
                    shared.lock().unwrap().receive(message);
                }
            }
            *shared.lock().unwrap() = State { closed: true, ..State::default() };
        });
        Cdp { state, outgoing }
    }

    /// Sends a command to the browser itself and returns its result.
    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.call_in(None, method, params).await
    }

    pub fn events(&self) -> Events {
        let (sender, events) = unbounded_channel();
        let mut state = self.state.lock().unwrap();
        if !state.closed {
            state.subscribers.push(sender);
        }
        events
    }

    /// The `TargetInfo` of every page, frame and worker.
    pub async fn targets(&self) -> Result<Vec<Value>> {
        let mut result = self.call("Target.getTargets", json!({})).await?;
        Ok(result["targetInfos"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }

    pub async fn attach(&self, target: &str) -> Result<Session> {
        let params = json!({"targetId": target, "flatten": true});
        let result = self.call("Target.attachToTarget", params).await?;
        let id = result["sessionId"].as_str().unwrap_or_default().to_owned();
        Ok(Session { cdp: self.clone(), id, target: target.to_owned() })
    }

    pub(crate) fn send(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<oneshot::Receiver<Value>> {
        let mut state = self.state.lock().unwrap();
        if state.closed {
            return Err(Error::Closed);
        }
        state.last_id += 1;
        let id = state.last_id;
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.outgoing.send(format!("{message}\0")).map_err(|_| Error::Closed)?;
        let (reply, receiver) = oneshot::channel();
        state.pending.insert(id, Pending { session: session.map(str::to_owned), reply });
        Ok(receiver)
    }

    async fn call_in(&self, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
        let mut reply = tokio::time::timeout(COMMAND_TIMEOUT, self.send(session, method, params)?)
            .await
            .map_err(|_| Error::Timeout(format!("the reply to {method}")))?
            .map_err(|_| Error::Closed)?;
        match reply["error"]["message"].as_str() {
            Some(message) => Err(Error::Command { method: method.into(), message: message.into() }),
            None => Ok(reply["result"].take()),
        }
    }
}

/// An attachment to one page or worker. It lasts until it is detached or its target closes.
#[derive(Clone)]
pub struct Session {
    cdp: Cdp,
    id: String,
    target: String,
}

impl Session {
    /// What [`Event::session`] holds for its events.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn cdp(&self) -> &Cdp {
        &self.cdp
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.cdp.call_in(Some(&self.id), method, params).await
    }

    /// Evaluates a script, awaits its value if that is a promise, and returns it as JSON.
    pub async fn evaluate(&self, script: &str) -> Result<Value> {
        self.run_script(script, false).await
    }

    /// Like [`Session::evaluate`], for APIs that need a user gesture.
    pub async fn evaluate_with_gesture(&self, script: &str) -> Result<Value> {
        self.run_script(script, true).await
    }

    pub async fn detach(&self) -> Result<()> {
        self.cdp.call("Target.detachFromTarget", json!({"sessionId": self.id})).await.map(drop)
    }

    /// Closes the target itself.
    pub async fn close(&self) -> Result<()> {
        self.cdp.call("Target.closeTarget", json!({"targetId": self.target})).await.map(drop)
    }

    async fn run_script(&self, script: &str, gesture: bool) -> Result<Value> {
        let params = json!({
            "expression": script,
            "awaitPromise": true,
            "returnByValue": true,
            "userGesture": gesture,
        });
        let mut reply = self.call("Runtime.evaluate", params).await?;
        match reply.get("exceptionDetails") {
            Some(details) => Err(Error::Script(
                details["exception"]["description"]
                    .as_str()
                    .map_or_else(|| details.to_string(), str::to_owned),
            )),
            None => Ok(reply["result"]["value"].take()),
        }
    }
}
