//! One caller's hold on the browser.

use std::{cell::RefCell, rc::Rc};

use protocol::{TabId, intent::Candidate, output::Output, tools::browser::BrowserCall};
use serde::{Deserialize, Serialize};

use crate::Supervisor;

pub struct Engine;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionState {
    current: Option<TabId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionEvent {
    StopRequested,
    TabClosed(TabId),
    TabsChanged,
}

pub struct Session(RefCell<SessionState>);

impl Engine {
    pub fn start() -> Rc<Engine> {
        Rc::new(Engine)
    }

    pub fn session(
        self: &Rc<Self>,
        _label: &str,
        saved: Option<SessionState>,
        _on_event: Box<dyn Fn(SessionEvent)>,
    ) -> Session {
        Session(RefCell::new(saved.unwrap_or_default()))
    }
}

impl Session {
    pub async fn bind(&self, tab: TabId) -> Result<(), Output> {
        self.0.borrow_mut().current = Some(tab);
        Ok(())
    }

    pub fn tab(&self) -> Option<TabId> {
        self.0.borrow().current
    }

    pub fn tabs(&self) -> Vec<TabId> {
        Vec::new()
    }

    pub fn state(&self) -> SessionState {
        self.0.borrow().clone()
    }

    pub async fn call(&self, _call: BrowserCall, _supervisor: &dyn Supervisor) -> Output {
        Output::failed("This build cannot run browser tools.")
    }

    pub async fn candidates(&self, _supervisor: &dyn Supervisor) -> Vec<Candidate> {
        Vec::new()
    }

    pub fn release(&self) {}

    pub fn revoke(&self, _tab: TabId) {}

    pub fn is_capturing(&self) -> bool {
        false
    }
}
