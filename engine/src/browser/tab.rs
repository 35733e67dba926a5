//! What is known about one leased tab, and a way to wait for it to change.

use std::{
    cell::{Ref, RefCell},
    collections::{BTreeMap, BTreeSet},
    pin::pin,
    rc::Weak,
};

use chrome::navigation::Frame;
use futures::{
    channel::oneshot,
    future::{Either, select},
};
use protocol::{
    TabId,
    page::Point,
    target::{self, quote},
    text::clip,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ignore, logs::Logs, sleep};
use crate::{page::input::Held, session::Holder};

pub struct Tab {
    pub id: TabId,
    pub holder: Weak<Holder>,
    state: RefCell<State>,
    waiters: RefCell<Vec<oneshot::Sender<()>>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Debugger {
    #[default]
    Detached,
    Attached,
    /// The user pressed Cancel on the browser's bar.
    Cancelled,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    pub url: String,
    pub default_prompt: String,
}

impl Dialog {
    pub fn describe(&self) -> String {
        let message = if self.kind == "beforeunload" {
            "Leave the page and lose unsaved changes?"
        } else {
            &self.message
        };
        let answers = match self.kind.as_str() {
            "alert" => "accept",
            "prompt" => "the text to enter, or dismiss",
            _ => "accept or dismiss",
        };
        format!(
            "{}: {}. Answer it with the step dialog, value {answers}.",
            protocol::output::dialog_opened(&self.kind),
            quote(&clip(message, 500))
        )
    }
}

/// How the pixels of the last screenshot map onto the document.
#[derive(Clone, Copy)]
pub struct Shot {
    /// Its corner, from the corner of the viewport at the time.
    pub origin: Point,
    /// CSS pixels for each of its own.
    pub scale: f64,
    /// The corner of the document at the time.
    pub document: Point,
}

#[derive(Default)]
pub struct State {
    pub closed: bool,
    /// The lease has ended, so nothing more may be sent.
    pub released: bool,
    pub debugger: Debugger,
    pub dialog: Option<Dialog>,
    /// Counts the navigations begun in any frame.
    pub navigations: u32,
    /// The frames that are navigating, each with its number in that count and its address.
    pub navigating: BTreeMap<i32, (u32, String)>,
    /// How many documents each frame has had.
    pub generations: BTreeMap<i32, u32>,
    /// Counts changes of address within the top document.
    pub moves: u32,
    /// The address and error of the top frame's last navigation, if it failed.
    pub load_error: Option<(String, String)>,
    /// Counts the windows that the page has asked for, which come before the tabs themselves.
    pub windows_asked: usize,
    pub opened: Vec<TabId>,
    pub downloads: Vec<String>,
    pub casting: bool,
    /// The data of a native drag that the debugger intercepted.
    pub drag: Option<Value>,
    pub held: Held,
    /// The debugger gave the top document the probe, before its own scripts.
    pub probed: bool,
    /// The documents that show the ribbon.
    pub greeted: BTreeSet<String>,
    /// The documents that have been prepared for their first snapshot.
    pub surveyed: BTreeSet<String>,
    /// The frame element of each child document.
    pub owners: BTreeMap<String, target::Ref>,
    pub logs: Logs,
    pub shot: Option<Shot>,
    /// The caller has asked for its console or network log.
    pub watched: bool,
    pub emulating: bool,
    pub blocking: bool,
    pub zoom: Option<f64>,
}

impl State {
    pub fn generation(&self, frame: i32) -> u32 {
        self.generations.get(&frame).copied().unwrap_or_default()
    }

    /// Whether nothing more will come from the page by waiting.
    pub fn is_halted(&self) -> bool {
        self.closed || self.released || self.dialog.is_some()
    }
}

impl Tab {
    pub fn new(id: TabId, holder: Weak<Holder>) -> Self {
        Tab { id, holder, state: RefCell::default(), waiters: RefCell::default() }
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.borrow_mut());
        // Dropping a sender wakes its receiver.
        self.waiters.take();
        result
    }

    /// Waits up to `ms` for the condition, and returns whether it holds.
    pub async fn until(&self, ms: u32, condition: impl Fn(&State) -> bool) -> bool {
        let mut timeout = pin!(sleep(ms));
        while !condition(&self.state()) {
            let (waiter, changed) = oneshot::channel();
            self.waiters.borrow_mut().push(waiter);
            if let Either::Right(_) = select(changed, &mut timeout).await {
                return false;
            }
        }
        true
    }

    /// Runs `work` for up to `ms`, unless the condition comes to hold first.
    pub async fn unless<T>(
        &self,
        ms: u32,
        condition: impl Fn(&State) -> bool,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        match select(pin!(work), pin!(self.until(ms, condition))).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        }
    }

    pub(super) fn on_navigation_started(&self, frame: Frame) {
        self.update(|state| {
            state.navigations += 1;
            state.navigating.insert(frame.frame_id, (state.navigations, frame.url));
            state.load_error.take_if(|_| frame.frame_id == 0);
            state.probed &= frame.frame_id != 0;
        });
    }

    pub(super) fn on_committed(&self, frame: Frame) {
        self.update(|state| {
            state.navigating.remove(&frame.frame_id);
            *state.generations.entry(frame.frame_id).or_default() += 1;
            if frame.frame_id == 0 {
                state.navigating.clear();
                state.owners.clear();
                state.greeted.clear();
                state.surveyed.clear();
                (state.dialog, state.shot, state.load_error) = (None, None, None);
                state.logs.page = frame.url;
                // The browser forgets a tab's own zoom on each navigation.
                state.zoom.iter().for_each(|zoom| ignore(set_zoom(self.id, *zoom)));
            }
        });
    }

    pub(super) fn on_navigation_failed(&self, frame: Frame) {
        self.update(|state| {
            // A page that is still loading reports an abort when the next one begins.
            let is_old_page = frame.url == state.logs.page
                && state.navigating.get(&frame.frame_id).is_some_and(|(_, url)| *url != frame.url);
            if !is_old_page
                && state.navigating.remove(&frame.frame_id).is_some()
                && frame.frame_id == 0
            {
                state.load_error = Some((frame.url, frame.error));
            }
        });
    }

    pub(super) fn on_same_document(&self, frame: Frame) {
        self.update(|state| {
            state.navigating.retain(|id, (_, url)| *id != frame.frame_id || *url != frame.url);
            state.moves += u32::from(frame.frame_id == 0);
        });
    }

    /// Leaves the tab as the user would have it. Detaching ends emulation and blocking.
    pub(super) fn let_go(&self) {
        self.release_held();
        let (attached, zoomed) = self.update(|state| {
            state.released = true;
            (state.debugger == Debugger::Attached, state.zoom.is_some())
        });

        if zoomed {
            reset_zoom(self.id);
        }
        if attached {
            ignore(chrome::debugger::detach(self.id));
        }
    }
}

/// Zooms one tab, where the browser would otherwise remember it for the whole site.
pub async fn set_zoom(tab: TabId, zoom: f64) -> chrome::Result<()> {
    chrome::run("tabs.setZoomSettings", (tab, json!({ "scope": "per-tab" }))).await?;
    chrome::run("tabs.setZoom", (tab, zoom)).await
}

pub fn reset_zoom(tab: TabId) {
    ignore(chrome::run("tabs.setZoomSettings", (tab, json!({ "scope": "per-origin" }))));
}
