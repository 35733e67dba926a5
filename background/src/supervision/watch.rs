//! The supervision of one call, which is what the executor and the gate see of the worker.

use std::{
    cell::{Cell, RefCell},
    pin::pin,
};

use agent::gate::{Authority, origin_of, signs_in, summary};
use async_trait::async_trait;
use chrome::cookies::Cookie;
use engine::Supervisor;
use futures::future::{self, Either};
use protocol::{
    TabId, Timestamp,
    approval::{Card, Decision, Effect},
    audit::{Record, Ruling},
    file::File,
    intent::{Clearance, Deed, Intent, Refusal},
    output::Status,
    procedure::Report,
    step::Step,
    tools::browser::BrowserCall,
};
use serde_json::json;

use super::Supervised;
use crate::{audit, logins, platform, worker::worker};

pub struct Watch<'a> {
    of: Supervised<'a>,
    started: Timestamp,
    /// Time spent on the gate's questions, which does not count against the deadline.
    waited: Cell<u64>,
    waiting_since: Cell<Option<Timestamp>>,
    denied: Cell<bool>,
    /// A deed other than a read has been cleared.
    pub acted: Cell<bool>,
    /// The caller gets the call's own result, since it was neither cancelled nor late.
    pub delivered: Cell<bool>,
    unreported: RefCell<Option<(audit::Open, Intent)>>,
    /// The tab of the deed that was last cleared.
    tab: Cell<Option<TabId>>,
    /// The call asks for one frame or request by name.
    aims_inside: bool,
    /// The steps of an `act`, and how many have ended.
    steps: Vec<Step>,
    ended: Cell<usize>,
}

impl<'a> Watch<'a> {
    pub fn new(of: Supervised<'a>) -> Self {
        Self {
            of,
            started: platform::now(),
            waited: Cell::new(0),
            waiting_since: Cell::new(None),
            denied: Cell::new(false),
            acted: Cell::new(false),
            delivered: Cell::new(false),
            unreported: RefCell::new(None),
            tab: Cell::new(None),
            aims_inside: false,
            steps: Vec::new(),
            ended: Cell::new(0),
        }
    }

    pub fn of_call(of: Supervised<'a>, call: &BrowserCall) -> Self {
        let mut watch = Self::new(of);
        match call {
            BrowserCall::Act(act) => watch.steps.clone_from(&act.steps),
            BrowserCall::Snapshot(snapshot) => watch.aims_inside = snapshot.target.is_some(),
            BrowserCall::Network(network) => watch.aims_inside = network.id.is_some(),
            _ => {}
        }
        watch
    }

    pub fn elapsed(&self) -> u64 {
        let until = self.waiting_since.get().unwrap_or_else(platform::now);
        until.saturating_sub(self.started + self.waited.get())
    }

    /// Runs `work` until the call has been on the clock for `limit` milliseconds.
    pub async fn within<T>(&self, limit: u64, work: impl Future<Output = T>) -> Option<T> {
        match future::select(pin!(work), pin!(self.expiry(limit))).await {
            Either::Left((result, _)) => Some(result),
            Either::Right(_) => None,
        }
    }

    async fn expiry(&self, limit: u64) {
        while let Some(left) = limit.checked_sub(self.elapsed()).filter(|left| *left > 0) {
            platform::sleep(left.max(100)).await;
        }
    }

    /// Stops the clock while `waiting` runs.
    async fn off_the_clock<T>(&self, waiting: impl Future<Output = T>) -> T {
        let outermost = self.waiting_since.get().is_none();
        if outermost {
            self.waiting_since.set(Some(platform::now()));
        }
        let result = waiting.await;
        if let Some(since) = outermost.then(|| self.waiting_since.take()).flatten() {
            self.waited.set(self.waited.get() + platform::now().saturating_sub(since));
        }
        result
    }

    /// `asked` is `None` if the step did not pass.
    pub fn journal(
        &self,
        origin: String,
        action: String,
        asked: Option<bool>,
        outcome: Status,
    ) -> audit::Open {
        let (ruling, outcome) = match asked {
            None if self.denied.take() => (Ruling::Denied, Status::Refused),
            None => (Ruling::Refused, Status::Refused),
            Some(true) => (Ruling::Approved, outcome),
            Some(false) => (Ruling::Ran, outcome),
        };
        let (who_id, who) = self.of.principal.identity();
        audit::write(Record { at: platform::now(), who, who_id, origin, action, ruling, outcome })
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.of.gate.end_call(self.delivered.get());
        self.of.principal.keep(self.of.gate.trail());
    }
}

#[async_trait(?Send)]
impl Supervisor for Watch<'_> {
    fn admit(&self, url: &str) -> Result<(), Refusal> {
        worker().settings.admit(url)
    }

    async fn clear(&self, intent: &Intent) -> Result<Clearance, Refusal> {
        let verdict = self.off_the_clock(self.of.gate.clear(intent, self)).await;
        let reads = intent.deed == Deed::Read;
        let address = if let Deed::Navigate { to, .. } = &intent.deed { to } else { &intent.url };
        // Not even the name of a control or tab is kept of a closed page.
        let is_open = reads
            || matches!(intent.deed, Deed::Navigate { .. })
            || worker().settings.admit(address).is_ok();
        let record = self.journal(
            origin_of(address),
            if is_open { summary(intent) } else { "Act on the page".into() },
            verdict.as_ref().ok().map(|clearance| clearance.asked),
            if reads { Status::Done } else { Status::Unknown },
        );
        let clearance = verdict?;
        self.tab.set(intent.tab);
        if !reads {
            self.unreported.replace(Some((record, intent.clone())));
            self.acted.set(true);
        }
        self.of.principal.cleared(intent, clearance).await?;
        // Every record is on its way before its step runs. A commit also waits for it to be
        // stored, since that is what keeps it from being repeated after a crash.
        if clearance.commits {
            self.of.principal.keep(self.of.gate.trail());
            if let Err(error) = worker().db.flush().await {
                self.report(Status::Refused);
                return Err(Refusal(error.to_string()));
            }
        }
        Ok(clearance)
    }

    fn report(&self, status: Status) {
        self.of.gate.report(status);
        if let Some((record, intent)) = self.unreported.take() {
            record.close(status);
            self.of.principal.witness(&intent, status);
        }
    }

    fn stepped(&self, report: Report) {
        self.ended.set(self.ended.get() + 1);
        self.of.principal.stepped(report);
    }

    fn progress(&self, text: &str) {
        self.of.principal.progress(text);
    }

    async fn file(&self, name: &str) -> Result<File, Refusal> {
        let file = self.of.principal.file(name).await?;
        self.of.gate.note_source("your files");
        Ok(file)
    }

    async fn login(&self, origin: &str, name: Option<&str>) -> Result<(String, String), Refusal> {
        let credentials = logins::for_step(self.tab.get(), origin, name).await?;
        Ok((credentials.username, credentials.password))
    }
}

#[async_trait(?Send)]
impl Authority for Watch<'_> {
    fn admit(&self, address: &str) -> Result<(), Refusal> {
        worker().settings.admit(address)
    }

    fn read_only(&self) -> bool {
        self.of.principal.read_only()
    }

    fn granted(&self, origin: &str, effect: Effect) -> bool {
        worker().grants.covers(origin, effect)
    }

    async fn signed_in(&self, origin: &str) -> bool {
        // A session cookie is often confined to a path, so the whole host is asked about too.
        let host = url::Url::parse(origin).ok().and_then(|url| url.host_str().map(str::to_owned));
        let filters = [json!({ "url": format!("{origin}/") }), json!({ "domain": host })];
        let jars = future::try_join_all(
            filters.map(|filter| chrome::call::<Vec<Cookie>, _>("cookies.getAll", (filter,))),
        )
        .await;
        jars.map_or(true, |jars| {
            jars.iter().flatten().any(|cookie| signs_in(&cookie.name, cookie.http_only))
        })
    }

    async fn met_in_passing(&self, intent: &Intent) -> Option<String> {
        let tab = intent.tab.filter(|_| intent.deed == Deed::Read && !self.aims_inside)?;
        let page = chrome::tabs::get(tab).await.ok()?.url;
        (origin_of(&page) != origin_of(&intent.url)).then_some(page)
    }

    async fn upcoming(&self) -> Vec<Intent> {
        match self.steps.get(self.ended.get() + 1..) {
            None | Some([]) => Vec::new(),
            Some(later) => self.of.session.foresee(later, self).await,
        }
    }

    async fn ask(&self, card: &Card) -> Result<Decision, Refusal> {
        let decision = self.of.principal.ask(card).await?;
        self.denied.set(decision == Decision::Deny);
        Ok(decision)
    }
}
