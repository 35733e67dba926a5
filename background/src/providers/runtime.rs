//! Requests to the models inside the browser. Their host in the offscreen document answers a part
//! of Ollama's API, so one adapter serves both.

use std::{cell::RefCell, collections::HashMap, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, channel::mpsc};
use models::transport::{Break, Request, Response, Transport};
use protocol::{
    library::offer_of,
    provider::{ModelName, Provider},
};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent};

use crate::platform;

/// Unlike a runtime port, it is out of the reach of content scripts.
const CHANNEL: &str = "models";

pub struct Runtime {
    pub provider: Provider,
    /// Where weights are downloaded from.
    pub hub: String,
}

#[derive(Deserialize)]
struct Answer {
    id: String,
    /// One line of the reply.
    event: Value,
    last: bool,
}

thread_local! {
    static HOST: BroadcastChannel = listen();
    static WAITING: RefCell<HashMap<String, mpsc::UnboundedSender<Value>>> = RefCell::default();
}

fn listen() -> BroadcastChannel {
    let channel = BroadcastChannel::new(CHANNEL).unwrap_throw();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(|message: MessageEvent| {
        let Ok(Answer { id, event, last }) = chrome::from_js(message.data()) else { return };
        WAITING.with_borrow_mut(|waiting| {
            waiting.get(&id).map(|lines| lines.unbounded_send(event));
            if last {
                waiting.remove(&id);
            }
        });
    });
    channel.set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    // Whatever the host still does is for a worker that has died.
    channel.post_message(&json!({ "abort": "all" }).to_string().into()).ok();
    channel
}

fn tell_host(message: Value) {
    HOST.with(|host| host.post_message(&message.to_string().into())).ok();
}

/// Aborts its job when dropped.
struct Pending(String);

impl Drop for Pending {
    fn drop(&mut self) {
        if WAITING.with_borrow_mut(|waiting| waiting.remove(&self.0)).is_some() {
            tell_host(json!({ "abort": self.0 }));
        }
    }
}

#[async_trait(?Send)]
impl Transport for Runtime {
    async fn send(&self, request: Request) -> Result<Response, Break> {
        chrome::offscreen::open().await.or(Err(Break::Lost))?;
        let body: Value = request.body().parse().unwrap_or_default();
        let id = body["model"].as_str().unwrap_or_default().to_owned();
        let offer = offer_of(&ModelName { provider: self.provider, id: id.clone() });
        let (pending, (sender, lines)) = (Pending(platform::new_id()), mpsc::unbounded());
        WAITING.with_borrow_mut(|waiting| waiting.insert(pending.0.clone(), sender));
        tell_host(json!({ "job": {
            "id": pending.0,
            "runtime": self.provider,
            "route": request.uri().path(),
            "model": id,
            "hub": self.hub,
            "needsGpu": offer.is_some_and(|offer| offer.needs_gpu),
            "chat": body,
        } }));
        let body = lines.map(move |line| {
            let _while_read = &pending;
            Ok(format!("{line}\n").into_bytes())
        });
        Ok(Response::new(body.boxed_local()))
    }

    async fn sleep(&self, duration: Duration) {
        platform::sleep(duration.as_millis() as u64).await;
    }
}
