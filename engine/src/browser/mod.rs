//! The leases on tabs, and the browser's events about them.

pub mod debugger;
mod line;
pub mod logs;
mod refs;
pub mod tab;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::{Rc, Weak},
};

use chrome::{from_js, listen, navigation::Frame, runtime::Sender, storage};
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use protocol::{TabId, page::STOP_MESSAGE};
use wasm_bindgen::JsValue;

use self::{line::Lines, refs::RefNumbers, tab::Tab};
use crate::{
    failure::{Failure, Result},
    redact::Secrets,
    session::{Holder, Session, SessionEvent, SessionState},
};

/// The tabs under lease, kept so that the next worker can let go of them if this one dies.
const LEASED_KEY: &str = "engine:leased";

pub struct Engine {
    leases: RefCell<BTreeMap<TabId, Rc<Tab>>>,
    holders: RefCell<Vec<Weak<Holder>>>,
    pub(crate) lines: Lines,
    pub(crate) refs: RefNumbers,
    pub(crate) secrets: Secrets,
    /// Ends when what an earlier worker left behind is cleared away.
    pub(crate) tidied: Shared<LocalBoxFuture<'static, ()>>,
    last_call: Cell<u32>,
}

impl Engine {
    pub fn start() -> Rc<Engine> {
        let engine = Rc::new(Engine {
            leases: RefCell::default(),
            holders: RefCell::default(),
            lines: Lines::default(),
            refs: RefNumbers::default(),
            secrets: Secrets::default(),
            tidied: tidy_up().boxed_local().shared(),
            // Pages outlive the worker, and must not mistake a new call for an old one.
            last_call: Cell::new((js_sys::Math::random() * 1e9) as u32),
        });
        wasm_bindgen_futures::spawn_local(engine.tidied.clone());
        engine.listen_to_navigation();
        engine.on("debugger.onEvent", debugger::on_event);
        engine.on("debugger.onDetach", debugger::on_detach);
        engine.on("tabs.onRemoved", |engine, [id, ..]| {
            engine.on_removed(id.as_f64().unwrap_or(-1.0) as TabId)
        });
        engine.on("runtime.onMessage", Engine::on_message);
        engine.on("tabs.onActivated", |engine, _| {
            let tabs: Vec<Rc<Tab>> = engine.leases.borrow().values().cloned().collect();
            for tab in tabs {
                wasm_bindgen_futures::spawn_local(async move { tab.keep_drawing().await });
            }
        });
        engine
    }

    /// `label` names the holder in Busy errors and tab groups.
    pub fn session(
        self: &Rc<Self>,
        label: &str,
        saved: Option<SessionState>,
        on_event: Box<dyn Fn(SessionEvent)>,
    ) -> Session {
        let holder = Rc::new(Holder::new(self.clone(), label, saved.unwrap_or_default(), on_event));
        let mut holders = self.holders.borrow_mut();
        holders.retain(|holder| holder.strong_count() > 0);
        holders.push(Rc::downgrade(&holder));
        Session(holder)
    }

    pub(crate) fn next_call(&self) -> u32 {
        self.last_call.update(|call| call + 1);
        self.last_call.get()
    }

    pub(crate) fn leased(&self, id: TabId) -> Option<Rc<Tab>> {
        self.leases.borrow().get(&id).cloned()
    }

    pub(crate) fn leased_to(&self, holder: &Holder) -> Vec<Rc<Tab>> {
        self.leases
            .borrow()
            .values()
            .filter(|tab| std::ptr::eq(tab.holder.as_ptr(), holder))
            .cloned()
            .collect()
    }

    pub(crate) fn lease(&self, id: TabId, holder: &Rc<Holder>) -> Result<Rc<Tab>> {
        if let Some(tab) = self.leased(id) {
            return match tab.holder.upgrade().filter(|other| !Rc::ptr_eq(other, holder)) {
                Some(other) => Err(Failure::Busy { tab: id, holder: other.label.clone() }),
                None => Ok(tab),
            };
        }
        let tab = Rc::new(Tab::new(id, Rc::downgrade(holder)));
        self.leases.borrow_mut().insert(id, tab.clone());
        self.save_leases();
        holder.emit(SessionEvent::TabsChanged);
        Ok(tab)
    }

    pub(crate) fn end_lease(&self, tab: &Tab) {
        self.leases.borrow_mut().remove(&tab.id);
        tab.let_go();
        self.lines.close(tab.id);
        self.save_leases();
    }

    fn save_leases(&self) {
        let ids: Vec<TabId> = self.leases.borrow().keys().copied().collect();
        let tidied = self.tidied.clone();
        wasm_bindgen_futures::spawn_local(async move {
            tidied.await;
            storage::SESSION.set(LEASED_KEY, &ids.into()).await.ok();
        });
    }

    fn on(self: &Rc<Self>, event: &str, handler: impl Fn(&Engine, [JsValue; 3]) + 'static) {
        let engine = self.clone();
        listen(event, move |arguments| handler(&engine, arguments)).forever();
    }

    fn listen_to_navigation(self: &Rc<Self>) {
        let on = |event: &str, owner: fn(&Frame) -> TabId, handler: fn(&Tab, Frame)| {
            self.on(&format!("webNavigation.{event}"), move |engine, [details, ..]| {
                if let Ok(frame) = from_js::<Frame>(details)
                    && let Some(tab) = engine.leased(owner(&frame))
                {
                    handler(&tab, frame);
                }
            });
        };
        on("onBeforeNavigate", |frame| frame.tab_id, Tab::on_navigation_started);
        on("onCommitted", |frame| frame.tab_id, Tab::on_committed);
        on("onErrorOccurred", |frame| frame.tab_id, Tab::on_navigation_failed);
        on("onReferenceFragmentUpdated", |frame| frame.tab_id, Tab::on_same_document);
        on("onHistoryStateUpdated", |frame| frame.tab_id, Tab::on_same_document);
        on(
            "onCreatedNavigationTarget",
            |frame| frame.source_tab_id,
            |tab, frame| tab.update(|state| state.opened.push(frame.tab_id)),
        );
    }

    pub(crate) fn on_removed(&self, id: TabId) {
        let lease = self.leased(id);
        if let Some(tab) = &lease {
            tab.update(|state| state.closed = true);
            self.end_lease(tab);
        }
        let holders: Vec<_> = self.holders.borrow().iter().filter_map(Weak::upgrade).collect();
        holders.iter().for_each(|holder| holder.on_tab_closed(id));
        lease
            .and_then(|tab| tab.holder.upgrade())
            .iter()
            .for_each(|holder| holder.emit(SessionEvent::TabsChanged));
    }

    /// A content script can do one thing unasked: stop the work on its own tab.
    fn on_message(&self, [message, sender, _]: [JsValue; 3]) {
        if message.as_string().as_deref() != Some(STOP_MESSAGE) {
            return;
        }
        let sender: Sender = from_js(sender).unwrap_or_default();
        let Some(tab) = sender.tab.filter(|_| sender.id == Some(chrome::runtime::id())) else {
            return;
        };
        if let Some(holder) = self.leased(tab.id).and_then(|tab| tab.holder.upgrade()) {
            holder.emit(SessionEvent::StopRequested);
        }
    }
}

async fn tidy_up() {
    let saved =
        storage::SESSION.get(&[LEASED_KEY.into()]).await.unwrap_or_default().remove(LEASED_KEY);
    for id in
        saved.and_then(|ids| serde_json::from_value::<Vec<TabId>>(ids).ok()).unwrap_or_default()
    {
        tab::reset_zoom(id);
        chrome::debugger::detach(id).await.ok();
    }
}

/// Starts a call to the browser whose outcome does not matter.
pub fn ignore<T: 'static>(call: impl Future<Output = chrome::Result<T>> + 'static) {
    wasm_bindgen_futures::spawn_local(call.map(drop));
}

pub fn now() -> f64 {
    js_sys::Date::now()
}

pub async fn sleep(ms: u32) {
    gloo_timers::future::TimeoutFuture::new(ms).await;
}
