//! A client's tabs, refs and lease.

use std::{cell::RefCell, rc::Rc};

use agent::gate::Gate;
use engine::{Session, SessionEvent, SessionState};
use futures::lock::{Mutex, MutexGuard};
use gloo_timers::callback::Timeout;
use protocol::approval::Approval;
use wasm_bindgen_futures::spawn_local;

use super::{Clients, Connection, host};
use crate::{
    Result,
    store::records::PASSING,
    worker::{in_background, worker},
};

/// An idle client's lease ends, so that the debugger's bar goes away.
const IDLE_MS: u32 = 60_000;
/// One that captures or emulates is probably waiting for the user to try something.
const CAPTURING_IDLE_MS: u32 = 10 * 60_000;

pub struct ClientSession {
    key: String,
    pub client: String,
    pub session: Session,
    pub gate: Gate,
    pub doing: RefCell<Option<String>>,
    pub approval: RefCell<Option<Approval>>,
    queue: Mutex<()>,
    idle: RefCell<Option<Timeout>>,
    saved: RefCell<Option<SessionState>>,
}

impl Clients {
    pub(super) async fn session(&self, connection: &Connection) -> Result<Rc<ClientSession>> {
        let key = connection.session_key();
        let find = || self.sessions.borrow().get(&key).cloned();
        let saved = if find().is_none() { PASSING.get(&key).await? } else { None };
        if let Some(session) = find() {
            return Ok(session);
        }
        let of = key.clone();
        let on_event = move |event| spawn_local(on_event(of.clone(), event));
        let name = self.record(&connection.client).map(|record| record.name).unwrap_or_default();
        let session = Rc::new(ClientSession {
            key: key.clone(),
            client: connection.client.clone(),
            session: worker().engine.session(&name, saved.clone(), Box::new(on_event)),
            gate: Gate::literal(),
            doing: RefCell::default(),
            approval: RefCell::default(),
            queue: Mutex::new(()),
            idle: RefCell::default(),
            saved: saved.into(),
        });
        self.sessions.borrow_mut().insert(key, session.clone());
        host::set_watchdog();
        Ok(session)
    }

    pub(super) fn end_session(&self, session: &ClientSession) {
        session.session.release();
        self.sessions.borrow_mut().remove(&session.key);
        let key = session.key.clone();
        in_background(async move { PASSING.remove(&key).await });
        host::set_watchdog();
    }
}

async fn on_event(key: String, event: SessionEvent) {
    let clients = &worker().clients;
    let Some(session) = clients.sessions.borrow().get(&key).cloned() else { return };
    if matches!(event, SessionEvent::StopRequested) {
        // Otherwise the client's next call would bring the debugger straight back.
        session.interrupt("The user stopped this, and took the tabs back.");
        session
            .session
            .tabs()
            .into_iter()
            .chain(session.session.tab())
            .for_each(|tab| session.session.revoke(tab));
        session.session.release();
    }
    session.save();
    clients.announce();
}

impl ClientSession {
    /// Waits for the calls before this one. The session is in use until the result is dropped.
    pub(super) async fn take_turn(self: &Rc<Self>, doing: &str) -> Turn<'_> {
        let queue = self.queue.lock().await;
        self.idle.take();
        self.doing.replace(Some(doing.into()));
        worker().clients.announce();
        Turn { session: self, _queue: queue }
    }

    pub(super) fn interrupt(&self, reason: &str) {
        let connections = worker().clients.connections_of(&self.client);
        connections
            .iter()
            .filter(|connection| connection.session_key() == self.key)
            .for_each(|connection| connection.interrupt(reason));
    }

    fn save(&self) {
        let state = self.session.state();
        if self.saved.replace(Some(state.clone())).as_ref() != Some(&state) {
            let key = self.key.clone();
            in_background(async move { PASSING.set(&key, &state).await });
        }
    }
}

pub(super) struct Turn<'a> {
    session: &'a Rc<ClientSession>,
    _queue: MutexGuard<'a, ()>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let (session, weak) = (self.session, Rc::downgrade(self.session));
        session.doing.take();
        session.approval.take();
        session.save();
        let idle_ms = if session.session.is_capturing() { CAPTURING_IDLE_MS } else { IDLE_MS };
        session.idle.replace(Some(Timeout::new(idle_ms, move || {
            if let Some(session) = weak.upgrade() {
                session.session.release();
                worker().clients.announce();
            }
        })));
        worker().clients.announce();
    }
}
