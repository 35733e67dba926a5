//! The one path from any caller to the executor: gate, journal and deadline.

mod watch;

use agent::gate::{Gate, Trail};
use async_trait::async_trait;
use engine::{Session, Supervisor};
use protocol::{
    approval::{Card, Decision},
    file::File,
    intent::{Candidate, Clearance, Intent, Refusal},
    output::{Output, Status},
    procedure::Report,
    tools::{Flag, browser::BrowserCall},
};

use self::watch::Watch;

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
        let output = watch.within(SLOW_DEADLINE_MS, work).await.unwrap_or_else(|| {
            Output::new(
                Status::Unknown,
                "The tool did not answer in time. Outcome unknown: check before repeating it.",
            )
        });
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
        let output = match watch.within(limit, self.session.call(call, &watch)).await {
            Some(output) => {
                watch.delivered.set(true);
                output
            }
            None => {
                let late = format!("{} did not finish within {} s.", tool.name, limit / 1000);
                match watch.acted.get() {
                    true => Output::new(
                        Status::Unknown,
                        format!("{late} Outcome unknown: look at the page before repeating it."),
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
        watch.within(DEADLINE_MS, self.session.candidates(&watch)).await.unwrap_or_default()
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
