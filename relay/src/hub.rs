//! The open tunnels, and the way from a client to the one browser that it names.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, OnceLock},
};

use protocol::{
    bridge::{FromClient, ToClient},
    relay::ToBrowser,
};
use tokio::{
    sync::{Notify, mpsc},
    time::{Instant, timeout_at},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Account, Error, Result, Shared, limits, lock,
    store::{Kind, Token},
};

pub struct Tunnel {
    account: i64,
    outbox: mpsc::Sender<ToBrowser>,
    clients: Mutex<Clients>,
    pub ended: CancellationToken,
}

#[derive(Default)]
struct Clients {
    admitted: u32,
    inboxes: HashMap<u32, mpsc::UnboundedSender<ToClient>>,
}

impl Tunnel {
    pub fn send(&self, message: ToBrowser) {
        if self.outbox.try_send(message).is_err() {
            self.end();
        }
    }

    pub fn deliver(&self, connection: u32, message: ToClient) {
        if let Some(inbox) = lock(&self.clients).inboxes.get(&connection) {
            inbox.send(message).ok();
        }
    }

    pub fn close(&self, connection: u32) {
        if lock(&self.clients).inboxes.remove(&connection).is_some() {
            self.send(ToBrowser::Gone { connection });
        }
    }

    /// Its clients' streams end, from which they learn that their calls' outcomes are unknown.
    fn end(&self) {
        self.ended.cancel();
        lock(&self.clients).inboxes.clear();
    }

    fn admit(self: Arc<Self>) -> Option<(Connection, mpsc::UnboundedReceiver<ToClient>)> {
        let (inbox, received) = mpsc::unbounded_channel();
        let mut clients = lock(&self.clients);
        if self.ended.is_cancelled() {
            return None;
        }
        clients.admitted += 1;
        let number = clients.admitted;
        clients.inboxes.insert(number, inbox);
        Some((Connection { tunnel: self.clone(), number }, received))
    }
}

/// One client's share of a tunnel. Dropping it tells the browser that the client has gone.
pub struct Connection {
    tunnel: Arc<Tunnel>,
    number: u32,
}

impl Connection {
    pub fn send(&self, message: FromClient) {
        self.tunnel.send(ToBrowser::Client { connection: self.number, message });
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.tunnel.close(self.number);
    }
}

/// Tunnels are known by the id of their browser's token.
pub struct Hub {
    tunnels: Mutex<HashMap<i64, Arc<Tunnel>>>,
    /// When each tunnel last ended.
    left: Mutex<HashMap<i64, Instant>>,
    started: Instant,
    arrivals: Notify,
    stopped: CancellationToken,
}

impl Default for Hub {
    fn default() -> Self {
        let (tunnels, left, arrivals, stopped) = Default::default();
        Self { tunnels, left, started: Instant::now(), arrivals, stopped }
    }
}

impl Hub {
    /// Replaces the browser's last tunnel, whose end may not have been noticed yet.
    pub fn join(&self, browser: &Token) -> (Arc<Tunnel>, mpsc::Receiver<ToBrowser>) {
        let (outbox, unsent) = mpsc::channel(limits::UNREAD_MESSAGES);
        let (account, ended) = (browser.account.id, self.stopped.child_token());
        let tunnel = Arc::new(Tunnel { account, outbox, clients: Mutex::default(), ended });
        lock(&self.tunnels).insert(browser.id, tunnel.clone()).inspect(|last| last.end());
        self.arrivals.notify_waiters();
        (tunnel, unsent)
    }

    pub fn leave(&self, browser: &Token, tunnel: &Arc<Tunnel>) {
        tunnel.end();
        lock(&self.left).insert(browser.id, Instant::now());
        let mut tunnels = lock(&self.tunnels);
        if tunnels.get(&browser.id).is_some_and(|current| Arc::ptr_eq(current, tunnel)) {
            tunnels.remove(&browser.id);
        }
    }

    pub fn tunnel(&self, browser: &Token) -> Option<Arc<Tunnel>> {
        lock(&self.tunnels).get(&browser.id).cloned()
    }

    pub fn tell_others(&self, browser: &Token, message: &ToBrowser) {
        let tunnels = lock(&self.tunnels);
        let others = tunnels.iter().filter(|(id, _)| **id != browser.id).map(|(_, other)| other);
        others.filter(|other| other.account == browser.account.id).for_each(|other| {
            // A browser that is this far behind has such a message waiting already.
            other.outbox.try_send(message.clone()).ok();
        });
    }

    pub fn retain(&self, live: &HashSet<i64>) {
        let tunnels = lock(&self.tunnels);
        tunnels.iter().filter(|(id, _)| !live.contains(id)).for_each(|(_, tunnel)| tunnel.end());
        lock(&self.left).retain(|id, _| live.contains(id));
    }

    pub fn stop(&self) {
        self.stopped.cancel();
    }

    /// Until when a browser that is not connected may be on its way back.
    fn patience(&self, browser: &Token) -> Instant {
        *lock(&self.left).get(&browser.id).unwrap_or(&self.started) + limits::RECONNECT
    }
}

/// Reaches one browser of one account, and never another in its place.
pub struct Dialer {
    relay: Shared,
    account: Account,
    name: Option<String>,
    /// Once found, the browser stays the same through renames.
    profile: OnceLock<String>,
}

impl Dialer {
    pub(crate) fn new(relay: Shared, account: Account, name: Option<String>) -> Self {
        Self { relay, account, name, profile: OnceLock::new() }
    }

    /// Waits for a browser that may be reconnecting. The stream ends when the tunnel does.
    pub async fn connect(&self) -> Result<(Connection, mpsc::UnboundedReceiver<ToClient>)> {
        let (hub, browser) = (&self.relay.hub, self.find()?);
        loop {
            let arrival = hub.arrivals.notified();
            if let Some(admitted) = hub.tunnel(&browser).and_then(Tunnel::admit) {
                return Ok(admitted);
            }
            if timeout_at(hub.patience(&browser), arrival).await.is_err() {
                return Err(self.unreachable());
            }
        }
    }

    pub fn unreachable(&self) -> Error {
        match self.find() {
            Ok(Token { name, .. }) => Error::Unreachable(format!(
                "The browser \"{name}\" is not connected to the relay, and nothing was sent to \
                 any other. Ask the user to open it."
            )),
            Err(error) => error,
        }
    }

    /// Chooses among those signed in, so that the choice does not depend on which are open.
    fn find(&self) -> Result<Token> {
        let all = self.relay.store.tokens(&self.account, Kind::Browser)?;
        let fits = |browser: &&Token| match (self.profile.get(), &self.name) {
            (Some(profile), _) => browser.profile == *profile,
            (None, Some(name)) => browser.name.to_lowercase() == name.trim().to_lowercase(),
            (None, None) => true,
        };
        let problem = match all.iter().filter(fits).collect::<Vec<_>>()[..] {
            [only] => {
                self.profile.get_or_init(|| only.profile.clone());
                return Ok(only.clone());
            }
            [] if self.name.is_some() => "No browser of that name is signed in to this account.",
            [] => "The browser is not signed in to this account. See its Options → Cloud.",
            _ if self.name.is_some() => "Several browsers have that name. Rename one.",
            _ => "This account has several browsers. Add ?browser=NAME to the server's address.",
        };
        let names: Vec<_> = all.iter().map(|browser| browser.name.as_str()).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Error::Unreachable(format!("{problem} Signed in: {names}.")))
    }
}
