//! The link to the native host, which relays for every local client.

use std::cell::{Cell, RefCell};

use chrome::{Listener, runtime::Port};
use protocol::{
    Timestamp,
    bridge::{Assembler, FromHost, HOST_NAME, Piece, ToHost, pieces},
    relay::Link,
};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::{platform, relay::note_attempt, worker::worker};

const ALARM: &str = "host";
/// How long to keep trying after a sign that the host may be there now.
const SEEK_MS: u64 = 30_000;
const RETRY_MS: u64 = 500;

#[derive(Default)]
pub struct Host {
    link: RefCell<Option<(Port, [Listener; 2])>>,
    assembler: RefCell<Assembler>,
    /// What the host said of this browser; `None` until a round trip has worked.
    pub ready: RefCell<Option<Ready>>,
    pub error: RefCell<String>,
    seek_until: Cell<Timestamp>,
}

#[derive(Clone)]
pub struct Ready {
    pub throwaway: bool,
    pub launcher: Option<String>,
}

fn host() -> &'static Host {
    &worker().clients.host
}

/// Connects, and for a while tries again if that fails.
pub fn seek() {
    host().seek_until.set(platform::now() + SEEK_MS);
    connect();
}

pub fn connect() {
    if host().link.borrow().is_some() {
        return;
    }
    let port = match Port::connect_native(HOST_NAME) {
        Ok(port) => port,
        Err(error) => return drop(host().error.replace(error.0)),
    };
    let listeners = [
        port.on_message(|piece| chrome::from_js(piece).into_iter().for_each(receive)),
        // A listener cannot be dropped while it runs.
        port.on_disconnect(|error| spawn_local(lost(error))),
    ];
    host().link.replace(Some((port, listeners)));
    introduce();
}

/// Drops the link, which ends the host and its clients' calls, and makes a new one.
pub async fn reset() {
    let link = host().link.take();
    if let Some((port, _)) = link {
        port.disconnect();
        lost(Some(chrome::Error("The link was reset.".into()))).await;
    }
    seek();
}

pub fn introduce() {
    let clients = &worker().clients;
    send(&ToHost::Hello { id: clients.profile_id.borrow().clone(), name: clients.profile_name() });
}

pub fn send(message: &ToHost) {
    if let Some((port, _)) = &*host().link.borrow() {
        for piece in pieces(&serde_json::to_string(message).expect("messages are plain data")) {
            // A broken port is handled by its disconnect event.
            port.post(&piece).ok();
        }
    }
}

/// Only an alarm brings back a worker that was killed. Chrome stretches periods under 30 s for
/// extensions from a store.
pub fn set_watchdog() {
    let seconds = match host().ready.borrow().is_some() {
        true if worker().clients.has_sessions() => 2.0,
        true => 30.0,
        false => 60.0,
    };
    platform::tell("alarms.create", (ALARM, json!({ "periodInMinutes": seconds / 60.0 })));
}

fn receive(piece: Piece) {
    let Some(json) = host().assembler.borrow_mut().push(piece) else { return };
    let clients = &worker().clients;
    match json
        .map_err(|error| error.to_string())
        .and_then(|json| serde_json::from_str(&json).map_err(|error| error.to_string()))
    {
        Ok(FromHost::Ready { throwaway, launcher }) => {
            host().ready.replace(Some(Ready { throwaway, launcher }));
            note_attempt(Link::Bridge, None);
            set_watchdog();
            clients.announce();
        }
        Ok(FromHost::Client { connection, message }) => clients.receive(connection, message),
        Ok(FromHost::Gone { connection }) => clients.disconnect(connection, true),
        // Whoever sent it would wait for ever, so the link is dropped, which fails their call.
        Err(error) => {
            if let Some((port, _)) = &*host().link.borrow() {
                port.disconnect();
            }
            spawn_local(lost(Some(chrome::Error(format!(
                "The host sent a message that was not understood: {error}."
            )))));
        }
    }
}

async fn lost(error: Option<chrome::Error>) {
    let host = host();
    host.link.take();
    host.assembler.take();
    let error = error.map_or("The host closed the link.".into(), |error| error.0);
    note_attempt(Link::Bridge, Some(error.clone()));
    let changed = host.error.replace(error.clone()) != error;
    let was_ready = host.ready.take().is_some();
    if was_ready {
        host.seek_until.set(platform::now() + SEEK_MS);
        worker().clients.disconnect_all(false);
    } else if changed {
        set_watchdog();
        worker().clients.announce();
    }
    if platform::now() < host.seek_until.get() {
        platform::sleep(if was_ready { 0 } else { RETRY_MS }).await;
        connect();
    }
}
