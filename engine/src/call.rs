//! One tool call, and its dealings with the gate.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use chrome::tabs;
use protocol::{
    intent::{Clearance, Deed, Intent, Refusal},
    output::{Output, Status},
};
use url::Url;

use crate::{
    Supervisor,
    browser::{now, tab::Tab},
    failure::{Failure, Result},
    page::frame::Frame,
    session::Holder,
};

/// A slow call winds up by itself before its 60 s are over, so that it can say how far it got.
const WORKING_MS: f64 = 52_000.0;

pub struct Call<'a> {
    pub holder: &'a Rc<Holder>,
    pub supervisor: &'a dyn Supervisor,
    pub id: u32,
    /// The frames that are watching for this call's effects.
    pub armed: RefCell<Vec<Frame>>,
    /// An earlier step of this call has done something, whose effects may still be coming.
    pub acted: Cell<bool>,
    /// Moves on by the time spent waiting for a person.
    deadline: Cell<f64>,
    reads: RefCell<BTreeMap<String, std::result::Result<(), Refusal>>>,
    /// The deed that is cleared and not yet reported.
    open_deed: Cell<Option<Clearance>>,
    notes: RefCell<Vec<String>>,
    finished: Cell<bool>,
}

pub fn origin_of(url: &str) -> String {
    Url::parse(url).map_or_else(|_| url.into(), |url| url.origin().ascii_serialization())
}

impl<'a> Call<'a> {
    pub fn new(holder: &'a Rc<Holder>, supervisor: &'a dyn Supervisor) -> Self {
        Call {
            holder,
            supervisor,
            id: holder.engine.next_call(),
            armed: RefCell::default(),
            acted: Cell::default(),
            deadline: Cell::new(now() + WORKING_MS),
            reads: RefCell::default(),
            open_deed: Cell::default(),
            notes: RefCell::default(),
            finished: Cell::default(),
        }
    }

    pub fn ms_left(&self) -> u32 {
        (self.deadline.get() - now()).max(0.0) as u32
    }

    /// The current tab under lease or, if there never was one, the one that the user is on.
    pub async fn tab(&self) -> Result<Rc<Tab>> {
        let Some(id) = self.holder.current() else { return self.borrow_active_tab().await };
        // It may have been closed while no worker was there to see it.
        if self.holder.engine.leased(id).is_none() && tabs::get(id).await.is_err() {
            self.holder.on_tab_closed(id);
            return Err(Failure::Closed);
        }
        let tab = self.holder.lease(id)?;
        tab.check_live()?;
        Ok(tab)
    }

    async fn borrow_active_tab(&self) -> Result<Rc<Tab>> {
        let state = self.holder.state.borrow().clone();
        if state.lost {
            return Err(state.revoked.last().map_or(Failure::Closed, |tab| Failure::Revoked(*tab)));
        }
        let shown = tabs::in_front().await.ok().flatten().ok_or(Failure::Blank)?;
        let tab = self.holder.switch_to(shown.id)?;
        self.holder.state.borrow_mut().borrowed = true;
        Ok(tab)
    }

    /// Asks the gate, whose wait for a person does not count against the call.
    async fn ask_gate(&self, intent: &Intent) -> std::result::Result<Clearance, Refusal> {
        let began = now();
        let clearance = self.supervisor.clear(intent).await;
        self.deadline.update(|deadline| deadline + now() - began);
        clearance
    }

    /// Clears handing the caller what is at `url`, once for each origin.
    pub async fn clear_read(&self, tab: &Tab, url: &str) -> Result<()> {
        let origin = origin_of(url);
        let known = self.reads.borrow().get(&origin).cloned();
        let verdict = match known {
            // A rule can name a path, so an origin's verdict does not cover every page of it.
            Some(verdict) => verdict.and_then(|()| self.supervisor.admit(url)),
            None => self
                .ask_gate(&Intent { tab: Some(tab.id), url: url.into(), deed: Deed::Read })
                .await
                .map(drop),
        };
        self.reads.borrow_mut().entry(origin).or_insert_with(|| verdict.clone());
        Ok(verdict?)
    }

    pub async fn clear(&self, intent: Intent) -> Result<Clearance> {
        // A step can be several deeds, and reaching the next means that the last went well.
        self.report(Status::Done);
        let clearance = self.ask_gate(&intent).await?;
        self.open_deed.set(Some(clearance));
        Ok(clearance)
    }

    /// Clears a deed on a whole page, which must still be there once a person has answered.
    pub async fn clear_on(&self, frame: &Frame, deed: Deed) -> Result<()> {
        let clearance = self.clear(frame.intent(deed)).await?;
        if clearance.asked && Frame::top(&frame.tab).await?.document != frame.document {
            return Err(Failure::ApprovalVoid);
        }
        frame.tab.check_live()
    }

    /// Whether the deed under way submits, or cannot be undone.
    pub fn commits(&self) -> bool {
        self.open_deed.get().is_some_and(|clearance| clearance.commits)
    }

    pub fn report(&self, status: Status) {
        if self.open_deed.take().is_some() {
            self.supervisor.report(status);
        }
    }

    /// Adds a remark to the end of the result, once.
    pub fn note(&self, remark: impl Into<String>) {
        let (remark, mut notes) = (remark.into(), self.notes.borrow_mut());
        if !notes.contains(&remark) {
            notes.push(remark);
        }
    }

    /// Takes from a failure the words of a site that may not be read.
    pub fn screen(&self, mut failure: Failure) -> Failure {
        if let Failure::Dialog(dialog) = &mut failure
            && self.supervisor.admit(&dialog.url).is_err()
        {
            dialog.message = "(from a sensitive site)".into();
        }
        failure
    }

    /// The one way out for everything that a call returns.
    pub fn finish(self, result: Result<Output>) -> Output {
        let mut output = result.unwrap_or_else(|failure| self.screen(failure).into());
        self.report(output.status);
        self.finished.set(true);
        for remark in self.notes.take() {
            output.text.extend(["\n[", &remark, "]"]);
        }
        let secrets = &self.holder.engine.secrets;
        secrets.strike(&mut output.text);
        if let Some(dataset) = &mut output.dataset {
            let cells = dataset.columns.iter_mut().chain(dataset.rows.iter_mut().flatten());
            cells.for_each(|cell| secrets.strike(cell));
        }
        output
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if !self.finished.get() {
            self.holder.engine.leased_to(self.holder).iter().for_each(|tab| tab.release_held());
        }
    }
}
