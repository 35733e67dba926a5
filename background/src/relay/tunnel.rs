//! The WebSocket to the relay, which is dialled again whenever it breaks.

use std::cell::{Cell, RefCell};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{self, UnboundedReceiver},
    future::{AbortHandle, abortable},
};
use gloo_timers::callback::Interval;
use protocol::{
    relay::{
        BEARER, FromBrowser, HEARTBEAT_MS, Link, MAX_MESSAGE_BYTES, REVOKED, SUBPROTOCOL, ToBrowser,
    },
    text::clip,
};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::spawn_local;
use web_sys::{CloseEvent, MessageEvent, WebSocket};

use super::{api::Api, change, forget, model, note_attempt, sync};
use crate::{
    clients::remote,
    platform,
    worker::{in_background, worker},
};

const FIRST_RETRY_MS: u64 = 250;
const LONGEST_RETRY_MS: u64 = 16_000;
/// After this many heartbeats with no word from the relay, the link is dead.
const SILENT_BEATS: u32 = 3;
const SIGNED_OUT: &str = "The relay has signed this browser out. Sign in again.";

enum Event {
    Message(String),
    Beat,
    Closed(u16),
}

/// Closes when it is dropped.
struct Socket {
    socket: WebSocket,
    pings: Cell<u64>,
    _listener: Closure<dyn Fn(JsValue)>,
    _heartbeat: Interval,
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        self.socket.close().ok();
    }
}

thread_local! {
    static SOCKET: RefCell<Option<Socket>> = const { RefCell::new(None) };
    static DIALLING: RefCell<Option<AbortHandle>> = const { RefCell::new(None) };
}

#[derive(Debug, thiserror::Error)]
#[error("its result is larger than the {} MB that a relay carries", MAX_MESSAGE_BYTES >> 20)]
pub struct TooLarge;

pub fn send(message: &FromBrowser) -> Result<(), TooLarge> {
    let json = serde_json::to_string(message).expect("messages are plain data");
    if json.len() > MAX_MESSAGE_BYTES {
        return Err(TooLarge);
    }
    // A broken socket is handled by its close event.
    SOCKET.with_borrow(|open| open.as_ref().map(|open| open.socket.send_with_str(&json)));
    Ok(())
}

/// Returns the ping's number. The relay answers pings in order.
pub fn ping() -> u64 {
    send(&FromBrowser::Ping).ok();
    SOCKET.with_borrow(|open| {
        let open = open.as_ref().filter(|open| open.socket.ready_state() == WebSocket::OPEN);
        open.inspect(|open| open.pings.update(|pings| pings + 1))
            .map_or(u64::MAX, |open| open.pings.get())
    })
}

pub fn introduce() {
    send(&FromBrowser::Name { name: clip(&worker().clients.profile_name(), 60) }).ok();
}

pub(super) fn open(api: Api) {
    close();
    let (dialling, abort) = abortable(keep_open(api));
    DIALLING.set(Some(abort));
    spawn_local(dialling.map(drop));
}

pub(super) fn close() {
    DIALLING.take().inspect(AbortHandle::abort);
    hang_up(None);
}

fn hang_up(problem: Option<String>) {
    if SOCKET.take().is_some() {
        remote::lost();
    }
    change(|live| (live.connected, live.problem) = (false, problem));
}

async fn keep_open(api: Api) {
    let mut retry_ms = FIRST_RETRY_MS;
    loop {
        let mut welcomed = false;
        let code = match dial(&api) {
            Ok(events) => listen(&api, events, &mut welcomed).await,
            Err(_) => None,
        };
        let problem = match (code, welcomed) {
            (Some(REVOKED), _) => SIGNED_OUT,
            (_, true) => "The link to the relay broke.",
            (_, false) => "The relay does not answer.",
        };
        note_attempt(Link::Relay, Some(problem.into()));
        hang_up(Some(problem.into()));
        if code == Some(REVOKED) {
            return in_background(forget(Some(SIGNED_OUT.into())));
        }
        retry_ms = if welcomed { FIRST_RETRY_MS } else { (retry_ms * 2).min(LONGEST_RETRY_MS) };
        // A relay that restarts should not meet all of its browsers at once.
        platform::sleep((retry_ms as f64 * (0.5 + js_sys::Math::random() / 2.0)) as u64).await;
    }
}

fn dial(api: &Api) -> Result<UnboundedReceiver<Event>, JsValue> {
    let address = format!("{}/tunnel", api.address.replacen("http", "ws", 1));
    let bearer = format!("{BEARER}{}", api.token);
    let offered = js_sys::Array::of2(&JsValue::from(SUBPROTOCOL), &JsValue::from(bearer));
    let socket = WebSocket::new_with_str_sequence(&address, &offered)?;
    let (sender, events) = mpsc::unbounded();
    let beats = sender.clone();
    let listener = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
        let event = match event.dyn_into::<MessageEvent>() {
            Ok(message) => Event::Message(message.data().as_string().unwrap_or_default()),
            Err(closed) => Event::Closed(closed.unchecked_into::<CloseEvent>().code()),
        };
        sender.unbounded_send(event).ok();
    });
    socket.set_onmessage(Some(listener.as_ref().unchecked_ref()));
    socket.set_onclose(Some(listener.as_ref().unchecked_ref()));
    let heartbeat =
        Interval::new(HEARTBEAT_MS as u32, move || drop(beats.unbounded_send(Event::Beat)));
    SOCKET.set(Some(Socket {
        socket,
        pings: 0.into(),
        _listener: listener,
        _heartbeat: heartbeat,
    }));
    Ok(events)
}

/// Returns the code with which the relay closed, if it did.
async fn listen(
    api: &Api,
    mut events: UnboundedReceiver<Event>,
    welcomed: &mut bool,
) -> Option<u16> {
    let (mut silent, mut pongs) = (0, 0);
    loop {
        let message = match events.next().await? {
            Event::Closed(code) => return Some(code),
            Event::Beat if !*welcomed || silent + 1 >= SILENT_BEATS => return None,
            Event::Beat => {
                silent += 1;
                ping();
                continue;
            }
            // Whoever sent what cannot be read would wait for ever, so that ends the link.
            Event::Message(text) => serde_json::from_str(&text).ok()?,
        };
        silent = 0;
        match message {
            ToBrowser::Welcome { model } => {
                *welcomed = true;
                introduce();
                note_attempt(Link::Relay, None);
                change(|live| (live.connected, live.problem, live.model) = (true, None, model));
                in_background(model::adopt_if_needed());
                sync::soon();
            }
            ToBrowser::Pong => {
                pongs += 1;
                remote::acknowledged(pongs);
            }
            ToBrowser::Client { connection, message } => {
                remote::receive(&api.address, connection, message)
            }
            ToBrowser::Gone { connection } => remote::gone(connection),
            ToBrowser::ProceduresChanged => sync::soon(),
        }
    }
}
