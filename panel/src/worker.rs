//! The port to the worker: requests, their replies, and reconnecting when the worker dies.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use chrome::{Listener, runtime::Port};
use futures::channel::oneshot;
use gloo_timers::callback::Timeout;
use protocol::panel::{Envelope, Event, PORT, Request};
use serde::{Deserialize, de::DeserializeOwned};

const LOST: &str = "Outrigger restarted before it answered. Check what happened, then try again.";

/// What a page hears from the connection.
pub enum News {
    /// The worker has greeted us, and knows nothing of what this page was showing.
    Connected,
    /// Several attempts in a row have failed. They go on.
    Unreachable,
    Event(Box<Event>),
}

/// Only [`Event::Reply`] has an id. Its result is read by the caller, who knows its type, since a
/// long chat takes far longer to read by way of an untyped tree.
#[derive(Deserialize)]
struct Head {
    id: u32,
}

#[derive(Deserialize)]
struct Reply<T> {
    result: Result<T, String>,
}

#[derive(Default)]
struct Connection {
    port: Option<(Port, [Listener; 2])>,
    greeted: bool,
    failures: u32,
    last_id: u32,
    /// Requests made before the greeting, when the worker would not have heard them.
    outbox: Vec<String>,
    /// Each gets the whole message that answers it.
    pending: HashMap<u32, oneshot::Sender<String>>,
}

thread_local! {
    static CONNECTION: RefCell<Connection> = RefCell::default();
}

impl Connection {
    fn post(&mut self, message: String) -> chrome::Result<()> {
        match &self.port {
            Some((port, _)) if self.greeted => return port.post(&message),
            _ => self.outbox.push(message),
        }
        Ok(())
    }
}

/// Connects, and stays connected for the life of the page.
pub fn connect(hear: Rc<dyn Fn(News)>) {
    let Ok(port) = Port::connect(PORT) else { return reconnect(hear) };
    let listeners = [
        port.on_message({
            let hear = hear.clone();
            move |message| receive(message.as_string().unwrap_or_default(), &*hear)
        }),
        port.on_disconnect(move |_| reconnect(hear.clone())),
    ];
    CONNECTION.with_borrow_mut(|connection| connection.port = Some((port, listeners)));
}

/// Fails every open request instead of repeating it, since it may have taken effect.
fn reconnect(hear: Rc<dyn Fn(News)>) {
    let failures = CONNECTION.with_borrow_mut(|connection| {
        connection.greeted = false;
        connection.outbox.clear();
        connection.pending.clear();
        connection.failures += 1;
        connection.failures
    });
    if failures > 3 {
        hear(News::Unreachable);
    }
    Timeout::new(25 << failures.min(7), move || connect(hear)).forget();
}

fn receive(message: String, hear: &dyn Fn(News)) {
    let greeting = CONNECTION.with_borrow_mut(|connection| {
        connection.failures = 0;
        !std::mem::replace(&mut connection.greeted, true)
    });
    if greeting {
        hear(News::Connected);
        CONNECTION.with_borrow_mut(|connection| {
            for message in std::mem::take(&mut connection.outbox) {
                // A port that refuses is closing, which fails these requests.
                connection.post(message).ok();
            }
        });
    }
    if let Ok(Head { id }) = serde_json::from_str(&message) {
        if let Some(waiting) = CONNECTION.with_borrow_mut(|c| c.pending.remove(&id)) {
            waiting.send(message).ok();
        }
        return;
    }
    let event = serde_json::from_str(&message).unwrap_or_else(|error| Event::Problem {
        text: format!("A message could not be read ({error}). Close this page and open it again."),
    });
    hear(News::Event(Box::new(event)));
}

/// Posts a request at once, so that requests keep their order. An error is worded for the user.
pub fn request<T: DeserializeOwned>(request: Request) -> impl Future<Output = Result<T, String>> {
    let posted = post(request);
    async move {
        let message = posted?.await.map_err(|_| LOST)?;
        let reply: Reply<T> = serde_json::from_str(&message).map_err(|error| {
            format!("A reply could not be read ({error}). Reload the extension.")
        })?;
        reply.result
    }
}

fn post(request: Request) -> Result<oneshot::Receiver<String>, String> {
    CONNECTION.with_borrow_mut(|connection| {
        connection.last_id += 1;
        let id = connection.last_id;
        let message = serde_json::to_string(&Envelope { id, request }).expect("a request is JSON");
        connection
            .post(message)
            .map_err(|error| format!("That was not sent ({error}). Try again."))?;
        let (sender, reply) = oneshot::channel();
        connection.pending.insert(id, sender);
        Ok(reply)
    })
}
