//! Attaching the debugger, and what it reports.

use std::cell::RefCell;

use chrome::{debugger, from_js};
use futures::future::{join, join_all};
use protocol::TabId;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use super::{
    Engine, ignore,
    tab::{Debugger, State, Tab},
};
use crate::{
    failure::{Failure, Result},
    page::fetch,
    session::SessionEvent,
};

/// A command that takes longer than this is waiting on a page that hangs.
const COMMAND_MS: u32 = 20_000;
const SET_UP_MS: u32 = 1500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    tab_id: TabId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    url: String,
    request_id: String,
    data: Value,
}

#[derive(Deserialize)]
struct Navigated {
    frame: Parentage,
    r#type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parentage {
    parent_id: Option<String>,
}

fn tab_of(engine: &Engine, source: JsValue) -> Option<std::rc::Rc<Tab>> {
    engine.leased(from_js::<Source>(source).ok()?.tab_id)
}

pub fn on_event(engine: &Engine, [source, method, params]: [JsValue; 3]) {
    let (Some(tab), Some(method)) = (tab_of(engine, source), method.as_string()) else { return };
    let event = || from_js::<Event>(params.clone()).unwrap_or_default();
    tab.update(|state| match method.as_str() {
        "Page.javascriptDialogOpening" => state.dialog = from_js(params.clone()).ok(),
        "Page.javascriptDialogClosed" => state.dialog = None,
        "Page.frameNavigated" => {
            if let Ok(Navigated { frame: Parentage { parent_id: None }, r#type }) =
                from_js(params.clone())
            {
                // A page that comes back from the history runs no script anew.
                state.probed = r#type == "Navigation";
            }
        }
        "Page.windowOpen" => state.windows_asked += 1,
        "Page.downloadWillBegin" => state.downloads.push(event().url),

        "Input.dragIntercepted" => state.drag = Some(event().data),
        "Fetch.requestPaused" => ignore(tab.send(
            "Fetch.failRequest",
            json!({ "requestId": event().request_id, "errorReason": "BlockedByClient" }),
        )),
        _ => state.logs.record(&method, &params),
    });
}

pub fn on_detach(engine: &Engine, [source, reason, _]: [JsValue; 3]) {
    let Some(tab) = tab_of(engine, source) else { return };
    let cancelled = reason.as_string().as_deref() == Some("canceled_by_user");
    tab.on_detached(if cancelled { Debugger::Cancelled } else { Debugger::Detached });
    if let Some(holder) = tab.holder.upgrade().filter(|_| cancelled) {
        holder.emit(SessionEvent::StopRequested);
    }
}

async fn probe_source() -> Result<String> {
    thread_local!(static SOURCE: RefCell<Option<String>> = const { RefCell::new(None) });
    if let Some(source) = SOURCE.with_borrow(Clone::clone) {
        return Ok(source);
    }
    let source = String::from_utf8_lossy(&fetch::bytes("/probe.js").await?.1).into_owned();
    SOURCE.set(Some(source.clone()));
    Ok(source)
}

impl Tab {
    pub fn is_attached(&self) -> bool {
        self.state().debugger == Debugger::Attached
    }

    pub fn on_detached(&self, how: Debugger) {
        self.update(|state| {
            if state.debugger != Debugger::Cancelled {
                state.debugger = how;
            }
            (state.emulating, state.blocking, state.casting) = (false, false, false);
            (state.dialog, state.probed) = (None, false);
            state.logs.interrupt();
        });
    }

    /// Fails once the lease has ended or the user has cancelled it.
    pub fn check_live(&self) -> Result<()> {
        match &*self.state() {
            State { closed: true, .. } => Err(Failure::Closed),
            State { debugger: Debugger::Cancelled, .. } => Err(Failure::Cancelled),
            State { released: true, .. } => Err(Failure::Revoked(self.id)),
            _ => Ok(()),
        }
    }

    /// Attaches unless attached, so an involuntary detach costs one new attempt.
    pub async fn attach(self: &std::rc::Rc<Self>) -> Result<()> {
        self.check_live()?;
        if self.is_attached() {
            return Ok(());
        }
        // A dropped call must not leave an attachment that nobody knows of.
        let (tab, (sender, outcome)) = (self.clone(), futures::channel::oneshot::channel());
        wasm_bindgen_futures::spawn_local(async move { _ = sender.send(tab.attach_now().await) });
        outcome.await.unwrap_or(Err(Failure::Closed))
    }

    async fn attach_now(&self) -> Result<()> {
        let probe = probe_source().await?;
        match debugger::attach(self.id).await {
            Err(error) if error.0.contains("chrome-extension://") => {
                return Err(Failure::NoDebugger(
                    "another extension has put a frame in the page".into(),
                ));
            }
            Err(error) if !error.0.contains("already attached") => {
                return Err(Failure::NoDebugger(format!("the browser said \"{error}\"")));
            }
            _ => {}
        }
        if let Err(ended) = self.check_live() {
            ignore(debugger::detach(self.id));
            return Err(ended);
        }
        self.update(|state| {
            state.debugger = Debugger::Attached;
            state.logs.begin();
        });
        let set_up = join_all([
            self.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": probe })),
            self.send("Page.enable", json!({})),
            // Without this a hidden tab gets no frames, slow timers, and input after seconds.
            self.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            self.send(
                "Network.enable",
                json!({ "maxTotalBufferSize": 20_000_000, "maxPostDataSize": 20_000 }),
            ),
        ]);
        self.unless(SET_UP_MS, State::is_halted, join(set_up, self.keep_drawing())).await;
        Ok(())
    }

    /// Chrome starves a tab of frames if nobody looks at them, which stalls scrolling,
    /// animations and screenshots. A tiny screencast, whose frames are all skipped, is such a
    /// viewer.
    pub(super) async fn keep_drawing(&self) {
        let hidden = chrome::tabs::get(self.id).await.is_ok_and(|tab| !tab.active);
        if self.is_attached()
            && self.update(|state| std::mem::replace(&mut state.casting, hidden)) != hidden
        {
            let options = json!({
                "format": "jpeg",
                "maxWidth": 32,
                "maxHeight": 32,
                "everyNthFrame": 1_000_000,
            });
            let (method, params) = if hidden {
                ("Page.startScreencast", options)
            } else {
                ("Page.stopScreencast", json!({}))
            };
            self.send(method, params).await.ok();
        }
    }

    /// Sends a command at once, with no check and no deadline.
    pub fn send(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = chrome::Result<IgnoredAny>> + use<> {
        debugger::send(self.id, method, params)
    }

    /// Attaches if need be, and waits for the command's result.
    pub async fn command<T: DeserializeOwned>(
        self: &std::rc::Rc<Self>,
        method: &str,
        params: Value,
    ) -> Result<T> {
        self.attach().await?;
        let mut result = self
            .unless(COMMAND_MS, State::is_halted, debugger::send(self.id, method, params.clone()))
            .await;
        if matches!(&result, Some(Err(error)) if was_not_delivered(error)) {
            self.on_detached(Debugger::Detached);
            self.attach().await?;
            result = self
                .unless(COMMAND_MS, State::is_halted, debugger::send(self.id, method, params))
                .await;
        }
        Ok(result.ok_or_else(|| self.why_halted())??)
    }

    pub async fn order(self: &std::rc::Rc<Self>, method: &str, params: Value) -> Result<()> {
        self.command::<IgnoredAny>(method, params).await.map(drop)
    }

    /// Why the page did not answer.
    pub fn why_halted(&self) -> Failure {
        let dialog = self.state().dialog.clone().map(Failure::Dialog);
        self.check_live().err().or(dialog).unwrap_or(Failure::Unresponsive)
    }
}

/// Whether the browser refused a command outright, so that sending it again repeats nothing.
pub fn was_not_delivered(error: &chrome::Error) -> bool {
    error.0.contains("not attached") || error.0.contains("Cannot access")
}
