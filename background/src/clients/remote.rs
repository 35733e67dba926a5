//! Clients that come through the relay's tunnel. They are paired and judged like local ones,
//! and the relay is believed about nothing that would give them more.

use std::{cell::RefCell, collections::HashMap};

use protocol::{
    bridge::{FromClient, Hello, Request, ToClient},
    output::{Output, Status},
    relay::FromBrowser,
    text::clip,
    tools::{Reach, declaration},
};
use serde_json::Value;

use crate::{relay::tunnel, worker::worker};

/// Set in a remote connection's number, which keeps it apart from the host's numbers.
const REMOTE: u32 = 1 << 31;

/// A call that may change something, and whose reply the relay is not known to have.
struct Call {
    session: String,
    tool: String,
    arguments: Value,
    /// The ping that followed its reply.
    ping: Option<u64>,
}

#[derive(Default)]
struct Calls {
    open: HashMap<(u32, u32), Call>,
    /// Those that were open when the tunnel broke, until their client is back.
    cut_off: Vec<Call>,
    /// What to say before a request's reply.
    warnings: HashMap<(u32, u32), String>,
}

thread_local! {
    static CALLS: RefCell<Calls> = RefCell::default();
}

pub(super) fn is_remote(number: u32) -> bool {
    number & REMOTE != 0
}

/// `relay` is the relay's origin, by which its clients' secrets differ from all others.
pub fn receive(relay: &str, connection: u32, message: FromClient) {
    let number = connection | REMOTE;
    let message = match message {
        FromClient::Hello(hello) => FromClient::Hello(Hello {
            name: format!("{} (remote)", clip(&hello.name, 30)),
            secret: format!("{relay} {}", hello.secret),
            headless: false,
            ..hello
        }),
        FromClient::Request { id, request } => match admit(number, id, request) {
            Ok(request) => FromClient::Request { id, request },
            Err((status, text)) => {
                return send(number, ToClient::Reply { id, output: Output::new(status, text) });
            }
        },
        FromClient::Cancel { id } => {
            CALLS.with_borrow_mut(|calls| calls.open.remove(&(number, id)));
            message
        }
        other => other,
    };
    worker().clients.receive(number, message);
}

/// A client that lost its relay got no reply at all, and may simply try again. So it is told
/// here, and its first attempt at the same call is not run.
fn admit(number: u32, id: u32, request: Request) -> Result<Request, (Status, String)> {
    let Request::Call { tool, arguments, .. } = request else {
        return Err((Status::Refused, "A remote client can only call tools.".into()));
    };
    let connections = worker().clients.connections.borrow();
    let session = connections.get(&number).map(|known| known.session_key()).unwrap_or_default();
    CALLS.with_borrow_mut(|calls| {
        let lost: Vec<_> = calls.cut_off.extract_if(.., |call| call.session == session).collect();
        if let Some(first) = lost.first() {
            let warning = format!(
                "Outcome unknown: the link to the relay broke during your earlier `{}`, which may \
                 have taken effect. Look at the page before you repeat it.",
                first.tool
            );
            if lost.iter().any(|call| call.tool == tool && call.arguments == arguments) {
                return Err((Status::Unknown, format!("{warning} This call was not run.")));
            }
            calls.warnings.insert((number, id), warning);
        }
        if declaration(&tool).is_some_and(|tool| tool.reach == Reach::Changes) {
            let call =
                Call { session, tool: tool.clone(), arguments: arguments.clone(), ping: None };
            calls.open.insert((number, id), call);
        }
        Ok(Request::Call { tool, arguments, files: Vec::new() })
    })
}

pub(super) fn send(number: u32, message: ToClient) {
    let post =
        |message| tunnel::send(&FromBrowser::Client { connection: number & !REMOTE, message });
    let ToClient::Reply { id, mut output } = message else {
        post(message).ok();
        return;
    };
    if let Some(warning) = CALLS.with_borrow_mut(|calls| calls.warnings.remove(&(number, id))) {
        output.text = format!("{warning}\n\n{}", output.text);
    }
    if let Err(too_large) = post(ToClient::Reply { id, output }) {
        let output =
            Output::new(Status::Unknown, format!("The call ran, but {too_large}. Ask for less."));
        post(ToClient::Reply { id, output }).ok();
    }
    CALLS.with_borrow_mut(|calls| {
        if let Some(call) = calls.open.get_mut(&(number, id)) {
            call.ping = Some(tunnel::ping());
        }
    });
}

/// The relay has answered this ping, and so has every reply that was sent before it.
pub fn acknowledged(ping: u64) {
    CALLS.with_borrow_mut(|calls| {
        calls.open.retain(|_, call| call.ping.is_none_or(|own| own > ping))
    });
}

pub(super) fn close(number: u32) {
    tunnel::send(&FromBrowser::Close { connection: number & !REMOTE }).ok();
}

pub fn gone(connection: u32) {
    let number = connection | REMOTE;
    CALLS.with_borrow_mut(|calls| calls.open.retain(|(of, _), _| *of != number));
    worker().clients.disconnect(number, true);
}

/// Stops every remote client's calls.
pub fn lost() {
    CALLS.with_borrow_mut(|Calls { open, cut_off, warnings }| {
        cut_off.extend(open.drain().map(|(_, call)| call));
        warnings.clear();
    });
    worker().clients.disconnect_all(true);
}
