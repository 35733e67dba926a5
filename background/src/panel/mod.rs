//! The ports of our own pages: side panels and options.

pub mod menu;
pub mod opening;
mod requests;

use std::{cell::RefCell, rc::Rc};

use chrome::{
    Listener,
    runtime::{self, Port},
};
use protocol::{
    chat::ChatId,
    panel::{Envelope, Event, PORT},
};
use wasm_bindgen_futures::spawn_local;

use crate::{Error, clients, worker::worker};

struct View {
    port: Port,
    chat: RefCell<Option<ChatId>>,
    listeners: RefCell<Vec<Listener>>,
}

impl View {
    fn post(&self, json: &str) {
        // A page that has just closed is removed by its disconnect event.
        self.port.post(json).ok();
    }
}

fn json(event: &Event) -> String {
    serde_json::to_string(event).expect("events are plain data")
}

#[derive(Default)]
pub struct Views {
    open: RefCell<Vec<Rc<View>>>,
    /// A problem that no page was open to see.
    unseen: RefCell<Option<String>>,
}

impl Views {
    pub fn any(&self) -> bool {
        !self.open.borrow().is_empty()
    }

    /// Whether a panel shows `chat` or, for `None`, any chat.
    pub fn show(&self, chat: Option<&ChatId>) -> bool {
        self.open.borrow().iter().any(|view| {
            view.chat.borrow().as_ref().is_some_and(|shown| chat.is_none_or(|chat| chat == shown))
        })
    }

    pub fn broadcast(&self, event: &Event) {
        let json = json(event);
        self.open.borrow().iter().for_each(|view| view.post(&json));
    }

    /// Tells the panels that show `chat`. The event is made only if there are any.
    pub fn tell(&self, chat: &ChatId, event: impl FnOnce() -> Event) {
        if self.show(Some(chat)) {
            let json = json(&event());
            self.open
                .borrow()
                .iter()
                .filter(|view| view.chat.borrow().as_ref() == Some(chat))
                .for_each(|view| view.post(&json));
        }
    }

    pub fn report(&self, error: &Error) {
        web_sys::console::error_1(&error.to_string().into());
        match self.any() {
            true => self.broadcast(&Event::Problem { text: error.to_string() }),
            false => drop(self.unseen.replace(Some(error.to_string()))),
        }
    }
}

pub fn accept(port: Port) {
    if port.name() != PORT {
        return;
    }
    // A content script has our id too, but its origin is the page's.
    let sender = port.sender();
    if sender.id != Some(runtime::id()) || sender.origin != Some(runtime::origin()) {
        return port.disconnect();
    }

    let views = &worker().views;
    let view = Rc::new(View { port, chat: RefCell::default(), listeners: RefCell::default() });
    let (asking, closing) = (Rc::downgrade(&view), Rc::downgrade(&view));
    view.listeners.replace(vec![
        view.port.on_message(move |message| {
            if let Some(view) = asking.upgrade() {
                spawn_local(answer(view, message.as_string().unwrap_or_default()));
            }
        }),
        view.port.on_disconnect(move |_| {
            let closing = closing.clone();
            // A listener cannot be dropped while it runs.
            spawn_local(async move {
                views
                    .open
                    .borrow_mut()
                    .retain(|view| !std::ptr::eq(view.as_ref(), closing.as_ptr()));
                worker().chats.evict();
            });
        }),
    ]);
    if view.port.post(&json(&Event::Clients { clients: worker().clients.state() })).is_err() {
        return;
    }
    if let Some(text) = views.unseen.take() {
        view.post(&json(&Event::Problem { text }));
    }
    views.open.borrow_mut().push(view);
    clients::host::seek();
}

async fn answer(view: Rc<View>, message: String) {
    let (id, result) = match serde_json::from_str::<Envelope>(&message) {
        Ok(Envelope { id, request }) => {
            (id, requests::handle(&view, request).await.map_err(|error| error.to_string()))
        }
        // The sender still waits for a reply.
        Err(error) => {
            let id = serde_json::from_str::<serde_json::Value>(&message)
                .ok()
                .and_then(|message| message["id"].as_u64());
            (
                id.unwrap_or_default() as u32,
                Err(format!(
                    "The request was not understood: {error}. Close this page and open it again."
                )),
            )
        }
    };
    view.post(&json(&Event::Reply { id, result }));
}
