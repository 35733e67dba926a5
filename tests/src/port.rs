//! Talks to the worker as the panel does, over a runtime port.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use protocol::panel::{Envelope, Event, PORT, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Page, wait::Patience};

/// It connects at the first request, and again at the first after the worker has died.
#[derive(Clone)]
pub struct Port {
    page: Page,
    next_id: Arc<AtomicU32>,
}

impl Port {
    pub(crate) async fn new(page: Page) -> Self {
        page.run(&format!("({})({})", include_str!("port.js"), json!(PORT))).await;
        Port { page, next_id: Arc::new(AtomicU32::new(1)) }
    }

    /// Panics if the worker refuses.
    pub async fn request<T: DeserializeOwned>(&self, request: Request) -> T {
        let asked = format!("{request:?}");
        let reply = self.try_request(request).await.unwrap_or_else(|e| panic!("{asked}: {e}"));
        T::deserialize(&reply).unwrap_or_else(|e| panic!("{asked} replied {reply}: {e}"))
    }

    pub async fn try_request(&self, request: Request) -> Result<Value, String> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let text = json!(serde_json::to_string(&Envelope { id, request }).unwrap());
        let reply: String = self.page.eval(&format!("harnessPort.request({id}, {text})")).await;
        match parse(&reply) {
            Event::Reply { result, .. } => result,
            other => panic!("expected a reply, got {other:?}"),
        }
    }

    /// Every event but replies, oldest first, since the last [`Port::clear_events`].
    pub async fn events(&self) -> Vec<Event> {
        let texts: Vec<String> = self.page.eval("harnessPort.events").await;
        texts.iter().map(|text| parse(text)).collect()
    }

    pub async fn clear_events(&self) {
        self.page.run("harnessPort.events.length = 0").await;
    }

    /// What `pick` makes of the first event that it accepts, past or future.
    pub async fn wait_for_event<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> T {
        let mut patience = Patience::new();
        loop {
            let events = self.events().await;
            if let Some(picked) = events.iter().find_map(&pick) {
                return picked;
            }
            assert!(patience.pause().await, "the event never came; these did: {events:#?}");
        }
    }

    /// Closes the port, as closing the panel would.
    pub async fn disconnect(&self) {
        self.page.run("harnessPort.disconnect()").await;
    }
}

fn parse(text: &str) -> Event {
    serde_json::from_str(text).unwrap_or_else(|e| panic!("the worker sent {text}: {e}"))
}
