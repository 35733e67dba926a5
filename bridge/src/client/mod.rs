//! A client of the extension: it connects, pairs, reconnects, and never sends a request twice.

mod caller;
mod destination;
mod link;
mod route;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

pub(crate) use caller::Caller;
pub(crate) use destination::Demands;
pub use destination::Destination;
pub(crate) use link::Link;
use protocol::{
    approval::{Approval, Decision},
    bridge::{FromClient, Hello, MAX_MESSAGE_BYTES, Request, TooLarge},
    output::Output,
};
use route::Route;
use tokio::{
    sync::{Mutex, mpsc},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    deadlines,
    error::{Error, Result},
    socket,
};

/// Room for what the host wraps around a message.
const ENVELOPE_BYTES: usize = 256;

#[derive(Debug)]
pub enum Event {
    /// The user is being asked to pair the client that shows this code.
    Pairing(String),
    Progress(String),
    /// To be settled with [`Call::answer`].
    Approval(Approval),
    /// The last event of a call.
    Reply(Output),
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    route: Route,
    hello: Hello,
    link: Mutex<Option<Arc<Link>>>,
    requests: AtomicU32,
}

impl Client {
    /// Connects on the first request.
    pub fn new(destination: Destination, hello: Hello) -> Self {
        Self::by(Route::Host(destination), hello)
    }

    pub(crate) fn through_tunnel(dialer: Arc<relay::Dialer>, hello: Hello) -> Self {
        Self::by(Route::Tunnel(dialer), hello)
    }

    fn by(route: Route, hello: Hello) -> Self {
        Self(Arc::new(Shared { route, hello, link: Mutex::default(), requests: 0.into() }))
    }

    pub fn start(&self, request: Request) -> Call {
        let (sender, events) = mpsc::unbounded_channel();
        let id = self.0.requests.fetch_add(1, Ordering::Relaxed);
        let link = Arc::new(std::sync::OnceLock::new());
        let (shared, used) = (self.0.clone(), link.clone());
        let sending = tokio::spawn(async move {
            if let Err(error) = shared.send(id, request, &sender, &used).await {
                sender.send(Event::Reply(Output::failed(error.to_string()))).ok();
            }
        });
        Call { id, link, events, _sending: AbortOnDropHandle::new(sending) }
    }
}

impl Shared {
    async fn send(
        &self,
        id: u32,
        request: Request,
        events: &mpsc::UnboundedSender<Event>,
        used: &std::sync::OnceLock<Arc<Link>>,
    ) -> Result<()> {
        let message = FromClient::Request { id, request };
        if socket::json(&message).len() + ENVELOPE_BYTES > MAX_MESSAGE_BYTES {
            return Err(TooLarge.into());
        }
        let link = self.live_link().await?;
        self.be_welcomed(&link, events).await?;
        let link = used.get_or_init(|| link);
        if link.request(id, message, events.clone()) {
            Ok(())
        } else {
            Err(self.route.unreachable())
        }
    }

    /// The ping means that a call made just after the worker died waits for the next worker,
    /// instead of vanishing into the old link with its outcome unknown.
    async fn live_link(&self) -> Result<Arc<Link>> {
        let mut current = self.link.lock().await;
        if let Some(link) = current.as_ref() {
            let pong = timeout(deadlines::CONNECT, link.ping())
                .await
                .map_err(|_| self.route.unreachable())?;
            if pong.is_some() {
                return Ok(link.clone());
            }
        }
        let link = Arc::new(self.route.connect().await?);
        link.send(FromClient::Hello(self.hello.clone()));
        Ok(current.insert(link).clone())
    }

    /// The link stays open when the wait runs out, so the user can still pair for the next call.
    async fn be_welcomed(&self, link: &Link, events: &mpsc::UnboundedSender<Event>) -> Result<()> {
        let mut standing = link.standing.clone();
        let mut code = None;
        let settled = standing.wait_for(|now| {
            if !now.welcome && now.code != code {
                code.clone_from(&now.code);
                events.send(Event::Pairing(code.clone().unwrap_or_default())).ok();
            }
            now.welcome || now.rejection.is_some()
        });
        let waited = timeout(deadlines::PAIRING, settled).await.map(drop);
        let now = link.standing.borrow().clone();
        match (now.rejection, now.code) {
            (Some(reason), _) => Err(Error::Rejected(reason)),
            _ if now.welcome => Ok(()),
            (_, Some(code)) if waited.is_err() => Err(Error::Unpaired(code)),
            _ => Err(self.route.unreachable()),
        }
    }
}

/// A request under way. Dropping it cancels the request.
pub struct Call {
    id: u32,
    link: Arc<std::sync::OnceLock<Arc<Link>>>,
    events: mpsc::UnboundedReceiver<Event>,
    _sending: AbortOnDropHandle<()>,
}

impl Call {
    pub async fn next(&mut self) -> Event {
        let ended = || Event::Reply(Output::failed("The call has already ended."));
        self.events.recv().await.unwrap_or_else(ended)
    }

    pub fn answer(&self, approval: &Approval, decision: Decision) {
        if let Some(link) = self.link.get() {
            link.send(FromClient::Answer { approval: approval.id.clone(), decision });
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some(link) = self.link.get() {
            link.cancel(self.id);
        }
    }
}
