//! An open port to the content script of one document.
//!
//! A message on a port takes half the time of one sent alone. Its closing also tells the
//! document that control has ended, even when that is because the worker died.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use chrome::{Listener, from_js, runtime::Port};
use futures::channel::oneshot;
use protocol::TabId;
use serde_json::json;

use super::ignore;
use crate::failure::{Failure, Result};

/// Whoever waits for an answer, by the number of their request, until the port closes.
type Waiting = RefCell<Option<BTreeMap<u32, oneshot::Sender<String>>>>;

pub struct Line {
    port: Port,
    last_request: Cell<u32>,
    waiting: Rc<Waiting>,
    _listeners: [Listener; 2],
}

impl Line {
    fn open(tab: TabId, document: &str) -> chrome::Result<Self> {
        let port = Port::connect_to_document(tab, document)?;
        let waiting = Rc::new(RefCell::new(Some(BTreeMap::new())));
        let (answered, closed): (Rc<Waiting>, _) = (waiting.clone(), waiting.clone());
        let on_message = port.on_message(move |message| {
            if let Ok((number, text)) = from_js::<(u32, String)>(message)
                && let Some(waiter) = answered.borrow_mut().as_mut().and_then(|w| w.remove(&number))
            {
                waiter.send(text).ok();
            }
        });
        let on_disconnect = port.on_disconnect(move |_| drop(closed.take()));
        Ok(Line {
            port,
            last_request: Cell::new(0),
            waiting,
            _listeners: [on_message, on_disconnect],
        })
    }

    fn is_open(&self) -> bool {
        self.waiting.borrow().is_some()
    }

    /// Sends at once. The answer is `None` if the document goes first.
    pub fn send(&self, text: &str) -> impl Future<Output = Option<String>> + use<> {
        self.last_request.update(|number| number + 1);
        let (number, (waiter, answer)) = (self.last_request.get(), oneshot::channel());
        if let Some(waiting) = self.waiting.borrow_mut().as_mut()
            && self.port.post(&(number, text)).is_ok()
        {
            waiting.insert(number, waiter);
        }
        async { answer.await.ok() }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.port.disconnect();
    }
}

#[derive(Default)]
pub struct Lines(RefCell<BTreeMap<(TabId, String), Rc<Line>>>);

impl Lines {
    pub fn get(&self, tab: TabId, document: &str) -> Option<Rc<Line>> {
        self.0.borrow().get(&(tab, document.into())).filter(|line| line.is_open()).cloned()
    }

    /// The line to a document. Without one, the scripts are injected first; a second copy of
    /// either does nothing.
    pub async fn reach(&self, tab: TabId, document: &str, has_probe: bool) -> Result<Rc<Line>> {
        if let Some(line) = self.get(tab, document) {
            return Ok(line);
        }
        if !has_probe {
            // The page works without the probe, only with less precise waiting.
            ignore(inject(tab, document, "probe.js", "MAIN"));
        }
        inject(tab, document, "content.js", "ISOLATED").await.map_err(|error| {
            let gone = error.0.contains("No document") || error.0.contains("was removed");
            if gone { Failure::Navigated } else { Failure::Unreadable(error.0) }
        })?;
        let line = match self.get(tab, document) {
            Some(opened_meanwhile) => opened_meanwhile,
            None => Rc::new(Line::open(tab, document)?),
        };
        let mut lines = self.0.borrow_mut();
        lines.retain(|_, line| line.is_open());
        lines.insert((tab, document.into()), line.clone());
        Ok(line)
    }

    pub fn close(&self, tab: TabId) {
        self.0.borrow_mut().retain(|(of, _), _| *of != tab);
    }
}

fn inject(
    tab: TabId,
    document: &str,
    file: &str,
    world: &str,
) -> impl Future<Output = chrome::Result<()>> + use<> {
    let target = json!({ "tabId": tab, "documentIds": [document] });
    let script =
        json!({ "target": target, "files": [file], "world": world, "injectImmediately": true });
    chrome::run("scripting.executeScript", (script,))
}
