//! Outside clients: who is connected, and what each may do.

mod caller;
pub mod host;
mod pairing;
pub mod remote;
mod replay;
mod requests;
mod session;

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{AbortHandle, abortable},
};
use protocol::{
    TabId,
    bridge::{FromClient, Hello, Request, ToClient, ToHost},
    output::{Output, Status},
    panel::{self, Event},
};
use wasm_bindgen_futures::spawn_local;

pub use self::caller::Caller;
use self::{host::Host, pairing::Known, session::ClientSession};
use crate::{Result, platform, store::records::KEPT, worker::worker};

const PROFILE_ID: &str = "profile-id";

/// One client process.
struct Connection {
    number: u32,
    /// The id of the client, which follows from its secret.
    client: String,
    hello: Hello,
    /// Its calls that are under way.
    calls: RefCell<HashMap<u32, AbortHandle>>,
}

impl Connection {
    fn session_key(&self) -> String {
        format!("session/{}/{}", self.client, self.hello.session)
    }

    /// Ends its calls, and tells it why.
    fn interrupt(&self, reason: &str) {
        for (id, call) in self.calls.take() {
            call.abort();
            let text = format!("{reason} Outcome unknown: steps before that may have run.");
            send(self.number, ToClient::Reply { id, output: Output::new(Status::Unknown, text) });
        }
    }
}

fn send(connection: u32, message: ToClient) {
    match remote::is_remote(connection) {
        true => remote::send(connection, message),
        false => host::send(&ToHost::Client { connection, message }),
    }
}

#[derive(Default)]
pub struct Clients {
    host: Host,
    profile_id: RefCell<String>,
    known: RefCell<BTreeMap<String, Known>>,
    connections: RefCell<HashMap<u32, Rc<Connection>>>,
    sessions: RefCell<HashMap<String, Rc<ClientSession>>>,
}

impl Clients {
    pub async fn load(&self) -> Result<()> {
        let (id, ()) = futures::try_join!(KEPT.get(PROFILE_ID), self.load_paired())?;
        let is_new = id.is_none();
        let id = id.unwrap_or_else(platform::new_id);
        self.profile_id.replace(id.clone());
        if is_new {
            KEPT.set(PROFILE_ID, &id).await?;
        }
        Ok(())
    }

    pub fn profile_id(&self) -> String {
        self.profile_id.borrow().clone()
    }

    pub fn profile_name(&self) -> String {
        match worker().settings.get().profile_name.trim() {
            "" => {
                format!("browser-{}", self.profile_id.borrow().chars().take(4).collect::<String>())
            }
            name => name.into(),
        }
    }

    fn has_sessions(&self) -> bool {
        !self.sessions.borrow().is_empty()
    }

    fn connections_of(&self, client: &str) -> Vec<Rc<Connection>> {
        self.connections
            .borrow()
            .values()
            .filter(|connection| connection.client == client)
            .cloned()
            .collect()
    }

    fn sessions_of(&self, client: &str) -> Vec<Rc<ClientSession>> {
        self.sessions
            .borrow()
            .values()
            .filter(|session| session.client == client)
            .cloned()
            .collect()
    }

    pub fn state(&self) -> panel::Clients {
        let describe = |(id, known): (&String, &Known)| {
            let sessions = self.sessions_of(id);
            panel::Client {
                id: id.clone(),
                name: known.record.name.clone(),
                pairing_code: known.pairing.as_ref().map(|pairing| pairing.code.clone()),
                connected: !self.connections_of(id).is_empty(),
                answers_approvals: known.record.answers_approvals,
                doing: sessions.iter().find_map(|session| session.doing.borrow().clone()),
                tabs: sessions.iter().flat_map(|session| session.session.tabs()).collect(),
                approvals: sessions
                    .iter()
                    .filter_map(|session| session.approval.borrow().clone())
                    .collect(),
            }
        };
        panel::Clients {
            profile: self.profile_name(),
            host_error: self
                .host
                .ready
                .borrow()
                .is_none()
                .then(|| self.host.error.borrow().clone()),
            clients: self.known.borrow().iter().map(describe).collect(),
            relay: crate::relay::state(),
        }
    }

    pub fn announce(&self) {
        if worker().views.any() {
            worker().views.broadcast(&Event::Clients { clients: self.state() });
        }
    }

    fn receive(&self, number: u32, message: FromClient) {
        let connection = self.connections.borrow().get(&number).cloned();
        let admitted = connection.clone().filter(|connection| self.is_paired(&connection.client));
        match (message, admitted) {
            (FromClient::Ping, _) => {
                send(number, ToClient::Pong { version: env!("CARGO_PKG_VERSION").into() })
            }
            (FromClient::Hello(hello), _) if connection.is_none() => self.greet(number, hello),
            (FromClient::Request { id, request }, Some(connection)) => {
                start_call(connection, id, request)
            }
            (FromClient::Request { id, .. }, None) => {
                let output = Output::new(
                    Status::Refused,
                    "This client is not paired. Allow it in Outrigger's panel.",
                );
                send(number, ToClient::Reply { id, output });
            }
            (FromClient::Cancel { id }, Some(connection)) => {
                connection.calls.borrow_mut().remove(&id).iter().for_each(AbortHandle::abort)
            }
            // A late answer finds its card gone, and the call's own reply says what happened.
            (FromClient::Answer { approval, decision }, Some(_)) => {
                spawn_local(async move {
                    drop(worker().approvals.answer(&approval, decision, Some(number)).await)
                });
            }
            _ => {}
        }
    }

    /// `for_good` is false if only the link broke, so that the client will be back.
    fn disconnect(&self, number: u32, for_good: bool) {
        let Some(connection) = self.connections.borrow_mut().remove(&number) else { return };
        connection.calls.take().values().for_each(AbortHandle::abort);
        let key = connection.session_key();
        let shared = self.connections.borrow().values().any(|other| other.session_key() == key);
        let session = self.sessions.borrow().get(&key).cloned();
        if let Some(session) = session.filter(|_| !shared && !connection.hello.lingers) {
            session.session.release();
            if for_good {
                self.end_session(&session);
            }
        }
        self.forget_if_unpaired(&connection.client);
        self.announce();
    }

    /// Ends the relay's connections if `remote`, and else the host's.
    fn disconnect_all(&self, remote: bool) {
        let mut numbers: Vec<u32> = self.connections.borrow().keys().copied().collect();
        numbers.retain(|number| remote::is_remote(*number) == remote);
        numbers.into_iter().for_each(|number| self.disconnect(number, false));
        self.announce();
    }

    pub fn revoke_tab(&self, client: &str, tab: TabId) {
        for session in self.sessions_of(client) {
            if session.session.tab() == Some(tab) {
                session.interrupt("The user took the tab away.");
            }
            session.session.revoke(tab);
        }
        self.announce();
    }
}

fn start_call(connection: Rc<Connection>, id: u32, request: Request) {
    let (work, abort) = abortable(requests::answer(connection.clone(), id, request));
    connection.calls.borrow_mut().insert(id, abort);
    spawn_local(work.map(move |result| {
        if let Ok(output) = result {
            connection.calls.borrow_mut().remove(&id);
            send(connection.number, ToClient::Reply { id, output });
        }
    }));
}
