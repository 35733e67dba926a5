//! The one path from any caller to the executor: gate, journal and deadline.

use std::{
    cell::{Cell, RefCell},
    pin::pin,
};

use agent::gate::{Authority, Gate, Trail, origin_of, summary};
use async_trait::async_trait;
use engine::{Session, Supervisor};
use futures::future::{self, Either};
use protocol::{
    TabId, Timestamp,
    approval::{Card, Decision, Effect},
    audit::{Record, Ruling},
    file::File,
    intent::{Candidate, Clearance, Deed, Intent, Refusal},
    output::{Output, Status},
    procedure::Report,
    step::Step,
    tools::{Flag, browser::BrowserCall},
};
use serde::Deserialize;
use serde_json::json;

use crate::{audit, logins, platform, worker::worker};

/// Nothing that a page does should take a tool longer than this.
const DEADLINE_MS: u64 = 30_000;
/// Navigation, waits and screenshots depend on the network or on a throttled tab.
const SLOW_DEADLINE_MS: u64 = 60_000;

/// Whoever a call is made for.
#[async_trait(?Send)]
pub trait Principal {
    /// Its id and name, for the log.
    fn identity(&self) -> (String, String);
    async fn ask(&self, card: &Card) -> Result<Decision, Refusal>;
    async fn file(&self, name: &str) -> Result<File, Refusal>;
    fn progress(&self, text: &str);
    fn read_only(&self) -> bool {
        false
    }
    /// Stores what the gate must still know after a crash.
    fn keep(&self, _trail: Trail) {}
    /// Hears of each deed that passed the gate, before it is done. What it writes to the
    /// database is stored before a commit runs.
    async fn cleared(&self, _intent: &Intent, _clearance: Clearance) -> Result<(), Refusal> {
        Ok(())
    }
    /// Hears how each step of an `act` ended.
    fn stepped(&self, _report: Report) {}
    /// Hears how each deed other than a read went.
    fn witness(&self, _intent: &Intent, _status: Status) {}
}

/// A session, used for one principal behind one gate.
#[derive(Clone, Copy)]
pub struct Supervised<'a> {
    pub session: &'a Session,
    pub gate: &'a Gate,
    pub principal: &'a dyn Principal,
}

impl Supervised<'_> {
    /// Puts a card for something that the executor does not do, unless a grant covers it.
    pub async fn put(&self, card: &Card) -> Result<(), Refusal> {
        let watch = Watch::new(*self);
        watch.delivered.set(true);
        let verdict = self.gate.put(card, &watch).await;
        watch.journal(
            card.origin.clone(),
            card.action.clone(),
            verdict.as_ref().ok().copied(),
            Status::Done,
        );
        verdict.map(drop)
    }

    /// Clears, journals and times a deed that `work` does in the executor's stead.
    pub async fn perform(&self, intent: &Intent, work: impl Future<Output = Output>) -> Output {
        let watch = Watch::new(*self);
        if let Err(refusal) = watch.clear(intent).await {
            watch.delivered.set(true);
            return Output::new(Status::Refused, refusal.0);
        }
        let output = match future::select(pin!(work), pin!(watch.expiry(SLOW_DEADLINE_MS))).await {
            Either::Left((output, _)) => output,
            Either::Right(_) => Output::new(
                Status::Unknown,
                "The tool did not answer in time. Outcome unknown: check before repeating it.",
            ),
        };
        watch.report(output.status);
        watch.delivered.set(true);
        output
    }
}

#[async_trait(?Send)]
impl agent::Browser for Supervised<'_> {
    async fn call(&self, call: BrowserCall) -> (Output, u64) {
        let tool = call.declaration();
        let limit = if tool.has(Flag::Slow) { SLOW_DEADLINE_MS } else { DEADLINE_MS };
        if matches!(call, BrowserCall::ListTabs(_)) {
            self.gate.note_source("your tabs' titles");
        }
        let (watch, only_shows) = (Watch::of_call(*self, &call), shows_only_the_page(&call));
        let output =
            match future::select(pin!(self.session.call(call, &watch)), pin!(watch.expiry(limit)))
                .await
            {
                Either::Left((output, _)) => {
                    watch.delivered.set(true);
                    output
                }
                Either::Right(_) => {
                    let late = format!("{} did not finish within {} s.", tool.name, limit / 1000);
                    match watch.acted.get() {
                        true => Output::new(
                            Status::Unknown,
                            format!(
                                "{late} Outcome unknown: look at the page before repeating it."
                            ),
                        ),
                        false => Output::failed(format!(
                            "{late} Nothing was changed. The page may be frozen; try reloading it."
                        )),
                    }
                }
            };
        if only_shows && !output.is_error() {
            self.gate.note_page(&output.text);
        }
        (output, watch.elapsed())
    }

    async fn candidates(&self) -> Vec<Candidate> {
        let watch = Watch::new(*self);
        match future::select(pin!(self.session.candidates(&watch)), pin!(watch.expiry(DEADLINE_MS)))
            .await
        {
            Either::Left((candidates, _)) => candidates,
            Either::Right(_) => Vec::new(),
        }
    }
}

/// Whether a call's result can hold no address that the caller slipped into its arguments.
fn shows_only_the_page(call: &BrowserCall) -> bool {
    let is_plain = |text: &Option<String>| text.as_ref().is_none_or(|text| !text.contains(':'));
    match call {
        BrowserCall::Snapshot(snapshot) => is_plain(&snapshot.target),
        BrowserCall::ReadPage(read) => is_plain(&read.query),
        BrowserCall::Extract(extract) => is_plain(&extract.target) && is_plain(&extract.next),
        _ => false,
    }
}

/// The supervision of one call.
struct Watch<'a> {
    of: Supervised<'a>,
    started: Timestamp,
    /// Time spent on the gate's questions, which does not count against the deadline.
    waited: Cell<u64>,
    waiting_since: Cell<Option<Timestamp>>,
    denied: Cell<bool>,
    acted: Cell<bool>,
    delivered: Cell<bool>,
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
    fn new(of: Supervised<'a>) -> Self {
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

    fn of_call(of: Supervised<'a>, call: &BrowserCall) -> Self {
        let mut watch = Self::new(of);
        match call {
            BrowserCall::Act(act) => watch.steps.clone_from(&act.steps),
            BrowserCall::Snapshot(snapshot) => watch.aims_inside = snapshot.target.is_some(),
            BrowserCall::Network(network) => watch.aims_inside = network.id.is_some(),
            _ => {}
        }
        watch
    }

    fn elapsed(&self) -> u64 {
        let until = self.waiting_since.get().unwrap_or_else(platform::now);
        until.saturating_sub(self.started + self.waited.get())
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
    fn journal(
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
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Cookie {
            name: String,
            http_only: bool,
        }
        // A session cookie is often confined to a path, so the whole host is asked about too.
        let host = url::Url::parse(origin).ok().and_then(|url| url.host_str().map(str::to_owned));
        let filters = [json!({ "url": format!("{origin}/") }), json!({ "domain": host })];
        let jars = future::try_join_all(
            filters.map(|filter| chrome::call::<Vec<Cookie>, _>("cookies.getAll", (filter,))),
        )
        .await;
        jars.map_or(true, |jars| {
            jars.iter()
                .flatten()
                .any(|cookie| agent::gate::signs_in(&cookie.name, cookie.http_only))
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
