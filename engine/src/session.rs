//! One caller's hold on the browser: its current tab, the tabs it opened, and their leases.

use std::{cell::RefCell, rc::Rc};

use protocol::{
    TabId,
    intent::{Candidate, Intent},
    output::Output,
    step::Step,
    tools::browser::BrowserCall,
};
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Supervisor,
    browser::tab::Tab,
    call::Call,
    failure::{Failure, Result},
    steps, tools,
};

/// What restores a session after the worker has restarted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub(crate) current: Option<TabId>,
    /// The current tab was closed. Until another is chosen, none stands in for it.
    pub(crate) lost: bool,
    /// The current tab is the user's, and has only been read. `navigate` leaves it alone.
    pub(crate) borrowed: bool,
    /// The tabs that this session opened, each with the one to return to when it closes.
    pub(crate) opened: Vec<(TabId, Option<TabId>)>,
    pub(crate) revoked: Vec<TabId>,
    pub(crate) group: Option<i32>,
    pub(crate) downloads: Vec<i32>,
    /// It has copied something, so the clipboard no longer holds what the user put there.
    pub(crate) copied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionEvent {
    /// The ribbon's Stop, or Cancel on the debugger's bar.
    StopRequested,
    /// The current tab is gone, and has no opener to return to.
    TabClosed(TabId),
    TabsChanged,
}

pub struct Holder {
    pub engine: Rc<Engine>,
    pub label: String,
    pub state: RefCell<SessionState>,
    on_event: Box<dyn Fn(SessionEvent)>,
}

impl Holder {
    pub fn new(
        engine: Rc<Engine>,
        label: &str,
        state: SessionState,
        on_event: Box<dyn Fn(SessionEvent)>,
    ) -> Self {
        Holder { engine, label: label.into(), state: RefCell::new(state), on_event }
    }

    pub fn emit(&self, event: SessionEvent) {
        (self.on_event)(event);
    }

    pub fn current(&self) -> Option<TabId> {
        self.state.borrow().current
    }

    pub fn opened(&self, id: TabId) -> bool {
        self.state.borrow().opened.iter().any(|(tab, _)| *tab == id)
    }

    pub fn lease(self: &Rc<Self>, id: TabId) -> Result<Rc<Tab>> {
        if self.state.borrow().revoked.contains(&id) {
            return Err(Failure::Revoked(id));
        }
        self.engine.lease(id, self)
    }

    pub fn switch_to(self: &Rc<Self>, id: TabId) -> Result<Rc<Tab>> {
        let tab = self.lease(id)?;
        let mut state = self.state.borrow_mut();
        (state.lost, state.borrowed) = (false, false);
        let moved = state.current.replace(id) != Some(id);
        drop(state);
        if moved {
            self.emit(SessionEvent::TabsChanged);
        }
        Ok(tab)
    }

    /// Forgets a tab. Returns whether it was the current one, with no opener to take its place.
    pub fn forget(&self, id: TabId) -> bool {
        let mut state = self.state.borrow_mut();
        let opener = state
            .opened
            .extract_if(.., |(tab, _)| *tab == id)
            .next()
            .and_then(|(_, opener)| opener);
        state
            .opened
            .iter_mut()
            .filter(|(_, from)| *from == Some(id))
            .for_each(|(_, from)| *from = opener);
        if state.current != Some(id) {
            return false;
        }
        (state.current, state.lost) = (opener, opener.is_none());
        state.lost
    }

    pub fn on_tab_closed(&self, id: TabId) {
        let was_current = self.current() == Some(id);
        self.state.borrow_mut().revoked.retain(|tab| *tab != id);
        if self.forget(id) {
            self.emit(SessionEvent::TabClosed(id));
        } else if was_current {
            self.emit(SessionEvent::TabsChanged);
        }
    }

    /// Ends every lease. Returns whether there was one.
    fn release(&self) -> bool {
        // The user may copy something of their own from now on.
        self.state.borrow_mut().copied = false;
        let tabs = self.engine.leased_to(self);
        tabs.iter().for_each(|tab| self.engine.end_lease(tab));
        !tabs.is_empty()
    }
}

pub struct Session(pub(crate) Rc<Holder>);

impl Session {
    /// Makes `tab` the current one. It injects nothing, so any page will do.
    pub async fn bind(&self, tab: TabId) -> std::result::Result<(), Output> {
        chrome::tabs::get(tab).await.map_err(|_| Failure::NoSuchTab(tab.to_string()))?;
        // Only the user binds a tab, and may so give back one that they took.
        self.0.state.borrow_mut().revoked.retain(|revoked| *revoked != tab);
        Ok(self.0.switch_to(tab).map(drop)?)
    }

    pub fn tab(&self) -> Option<TabId> {
        self.0.current()
    }

    /// The tabs under lease now.
    pub fn tabs(&self) -> Vec<TabId> {
        self.0.engine.leased_to(&self.0).iter().map(|tab| tab.id).collect()
    }

    pub fn state(&self) -> SessionState {
        self.0.state.borrow().clone()
    }

    /// Dropping the future cancels the call: no more input is sent, and keys and buttons go up.
    pub async fn call(&self, call: BrowserCall, supervisor: &dyn Supervisor) -> Output {
        self.0.engine.tidied.clone().await;
        let context = Call::new(&self.0, supervisor);
        let result = Box::pin(tools::run(&context, call)).await;
        context.finish(result)
    }

    /// The current page's visible, enabled controls, in document order.
    pub async fn candidates(&self, supervisor: &dyn Supervisor) -> Vec<Candidate> {
        let context = Call::new(&self.0, supervisor);
        let mut candidates = tools::candidates(&context).await.unwrap_or_default();
        for candidate in &mut candidates {
            self.0.engine.secrets.strike(&mut candidate.name);
            self.0.engine.secrets.strike(&mut candidate.value);
        }
        context.finish(Ok(Output::done("")));
        candidates
    }

    /// What these steps would do on the page as it is now, leaving out those that do not
    /// resolve. It sends nothing and asks nobody.
    pub async fn foresee(&self, steps: &[Step], supervisor: &dyn Supervisor) -> Vec<Intent> {
        let context = Call::new(&self.0, supervisor);
        let intents = Box::pin(steps::foresee(&context, steps)).await;
        context.finish(Ok(Output::done("")));
        intents
    }

    /// Ends the lease on every tab. The current tab and the refs are kept.
    pub fn release(&self) {
        if self.0.release() {
            self.0.emit(SessionEvent::TabsChanged);
        }
    }

    /// Lets go of `tab`, and refuses it until it is bound again.
    pub fn revoke(&self, tab: TabId) {
        let holder = &self.0;
        holder
            .engine
            .leased_to(holder)
            .iter()
            .filter(|leased| leased.id == tab)
            .for_each(|leased| holder.engine.end_lease(leased));
        let mut state = holder.state.borrow_mut();
        if !state.revoked.contains(&tab) {
            state.revoked.push(tab);
        }
        drop(state);
        holder.forget(tab);
        holder.emit(SessionEvent::TabsChanged);
    }

    /// Whether ending the lease would lose a capture or an emulation that the caller set up.
    pub fn is_capturing(&self) -> bool {
        self.0.engine.leased_to(&self.0).iter().any(|tab| {
            let state = tab.state();
            state.emulating || state.blocking || state.watched
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.release();
    }
}
