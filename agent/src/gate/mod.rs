//! The gate: what the user asked for runs; what the agent adds on its own, and anything that
//! cannot be undone, asks first. It assumes that the model obeys whatever a page says.

mod card;
mod classify;
mod cookies;
mod flow;
mod scope;
mod sensitive;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::cell::RefCell;

use async_trait::async_trait;
use futures::future::{FutureExt, LocalBoxFuture, Shared};
use protocol::{
    approval::{Card, Decision, Effect},
    intent::{Clearance, Deed, Intent, Refusal},
    output::Status,
};
use serde::{Deserialize, Serialize};
use url::Url;

use self::{
    card::card,
    classify::Class,
    flow::{Flow, Sources},
};
pub use self::{card::summary, cookies::signs_in, scope::Scope, sensitive::Rules};

/// What the gate needs from the browser and the user.
#[async_trait(?Send)]
pub trait Authority {
    /// Refuses a page that is closed to the agent.
    fn admit(&self, address: &str) -> Result<(), Refusal>;
    fn read_only(&self) -> bool;
    fn granted(&self, origin: &str, effect: Effect) -> bool;
    async fn signed_in(&self, origin: &str) -> bool;
    /// Puts a card to a person. It fails if there is nobody to ask.
    async fn ask(&self, card: &Card) -> Result<Decision, Refusal>;
}

/// The gate of one task, or of one client.
pub struct Gate {
    /// `None` for a client's own calls and a procedure's literal steps, which count as asked for.
    scope: Option<Shared<LocalBoxFuture<'static, Scope>>>,
    flow: RefCell<Flow>,
    record: RefCell<Record>,
}

/// What one task's gate hands on to the next in the same chat, also across a crash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    sources: Sources,
    doubtful: Vec<Card>,
}

/// What has happened so far.
#[derive(Default)]
struct Record {
    /// The commit that was last cleared and is not yet reported.
    committing: Option<Card>,
    /// The latest commit, if it did not succeed.
    failed_commit: Option<String>,
    /// Commits that may or may not have happened.
    doubtful: Vec<Card>,
    /// The commits of the call under way, of which the caller has not heard yet.
    undelivered: Vec<Card>,
    /// The origin on which the step before this one was approved as irreversible.
    just_approved: Option<String>,
    denied: Option<Card>,
}

impl Gate {
    /// For steps that the user has asked for one by one.
    pub fn literal() -> Self {
        Self { scope: None, flow: RefCell::default(), record: RefCell::default() }
    }

    /// For a model's steps. `said` is the user's own text, `tabs` the addresses of the pages
    /// that they pointed at, and `trail` what the chat's last gate left.
    pub fn for_task(
        scope: impl Future<Output = Scope> + 'static,
        said: &[String],
        tabs: &[String],
        trail: Trail,
    ) -> Self {
        let flow = RefCell::new(Flow::new(said, tabs, trail.sources));
        let record = Record { doubtful: trail.doubtful, ..Record::default() }.into();
        Self { scope: Some(scope.boxed_local().shared()), flow, record }
    }

    /// Waits for the scope. Awaiting this beside the first turn has it ready for the first step.
    pub async fn scope(&self) -> Scope {
        match &self.scope {
            Some(scope) => scope.clone().await,
            None => Scope { change: true, submit: true, sites: Vec::new() },
        }
    }

    pub fn trail(&self) -> Trail {
        let record = self.record.borrow();
        let doubtful = [record.doubtful.as_slice(), &record.undelivered].concat();
        Trail { sources: self.flow.borrow().sources.clone(), doubtful }
    }

    /// Ends a call. If its result is not `delivered`, the caller cannot know what it committed.
    pub fn end_call(&self, delivered: bool) {
        let mut record = self.record.borrow_mut();
        let commits = std::mem::take(&mut record.undelivered);
        if !delivered {
            record.doubtful.extend(commits);
        }
    }

    /// Notes private content that reached the model other than from a page.
    pub fn note_source(&self, name: &str) {
        self.flow.borrow_mut().sources.insert(name.to_owned());
    }

    /// The card that the user denied since this was last called.
    pub fn take_denial(&self) -> Option<Card> {
        self.record.borrow_mut().denied.take()
    }

    /// The latest submit or irreversible step, if it did not succeed.
    pub fn failed_commit(&self) -> Option<String> {
        self.record.borrow().failed_commit.clone()
    }

    /// Records how the deed that was last cleared went.
    pub fn report(&self, status: Status) {
        let mut record = self.record.borrow_mut();
        let Some(card) = record.committing.take() else { return };
        record.failed_commit = (status != Status::Done).then(|| card.action.clone());
        if status == Status::Unknown {
            record.doubtful.push(card);
        }
    }

    pub async fn clear(
        &self,
        intent: &Intent,
        authority: &dyn Authority,
    ) -> Result<Clearance, Refusal> {
        admit(intent, authority)?;
        let origin = origin_of(&intent.url);
        let class = Self::class(intent);
        let changes = class > Class::Browse
            || matches!(
                intent.deed,
                Deed::FullControl { .. } | Deed::SiteData { writes: true, .. }
            );
        if changes && authority.read_only() {
            return Err(Refusal("This chat is read-only, so nothing may be changed. Only the user can switch that off.".into()));
        }

        let mut asked = false;
        if self.scope.is_some() {
            asked |= self.clear_flow(intent, authority).await?;
        }
        if intent.deed == Deed::Read {
            return Ok(Clearance { asked, commits: false });
        }

        let commits = class >= Class::Submit;
        let commit = commits.then(|| card(intent, &origin, Effect::Irreversible, REPEAT));
        let repeats =
            commit.as_ref().filter(|commit| self.record.borrow().doubtful.contains(commit));
        let approved_before = self.record.borrow_mut().just_approved.take();
        // The confirmation box of a step that was just approved is the same decision.
        let confirms = matches!(intent.deed, Deed::AcceptDialog { .. })
            && approved_before.as_ref() == Some(&origin);
        let question = match repeats {
            Some(repeat) => Some(repeat.clone()),
            None if confirms => None,
            None => self.question(intent, &origin, class, authority).await,
        };
        if let Some(question) = question {
            asked |= self.put(&question, authority).await?;
            match question.effect {
                Effect::Irreversible => self.record.borrow_mut().just_approved = Some(origin),
                Effect::Change if question.reason == UNNAMED_SITE => {
                    self.flow.borrow_mut().work_on(origin)
                }
                _ => {}
            }
        }
        let mut record = self.record.borrow_mut();
        record.undelivered.extend(commit.clone());
        record.committing = commit;
        Ok(Clearance { asked, commits })
    }

    fn class(intent: &Intent) -> Class {
        let opening = destination(intent).map_or(Class::Browse, classify::address);
        match &intent.deed {
            Deed::Input { action, value, control } => {
                classify::input(*action, value.as_deref().unwrap_or_default(), control).max(opening)
            }
            Deed::Navigate { .. } => opening,
            Deed::AcceptDialog { kind, message, .. } => classify::dialog(kind, message),
            Deed::Close { .. } | Deed::Adjust { .. } => Class::Change,
            Deed::Read | Deed::SiteData { .. } | Deed::FullControl { .. } => Class::Browse,
        }
    }

    /// The card for what the deed does, if it needs one.
    async fn question(
        &self,
        intent: &Intent,
        origin: &str,
        class: Class,
        authority: &dyn Authority,
    ) -> Option<Card> {
        let (effect, reason) = match (&intent.deed, class) {
            (_, Class::Irreversible(reason)) => (Effect::Irreversible, reason),
            (Deed::FullControl { .. }, _) => (Effect::FullControl, FULL_CONTROL),
            (Deed::Input { control, .. }, _) if control.altered => (Effect::FullControl, ALTERED),
            (Deed::SiteData { .. }, _) => (Effect::SiteData, SITE_DATA),
            (_, Class::Browse) => return None,
            _ if self.scope.is_none() => return None,
            (_, class) => {
                let scope = self.scope().await;
                let within = self.flow.borrow().within(&scope, origin);
                match class {
                    Class::Submit if !scope.submit => {
                        (Effect::Submit, "You did not ask for this form to be submitted.")
                    }
                    Class::Submit if !within => {
                        (Effect::Submit, "This submits a form on a site that you did not name.")
                    }
                    Class::Change if !scope.change && !scope.submit => {
                        (Effect::Change, "You did not ask for anything to be changed.")
                    }
                    Class::Change if !within => {
                        let new_receiver =
                            flow::carries_text(intent) && !self.receives_text(origin);
                        if !new_receiver && !self.signed_in(origin, authority).await {
                            return None;
                        }
                        (Effect::Change, UNNAMED_SITE)
                    }
                    _ => return None,
                }
            }
        };
        let origin = match &intent.deed {
            Deed::Navigate { to, .. } => &origin_of(to),
            _ => origin,
        };
        Some(card(intent, origin, effect, reason))
    }

    /// Passes if the card is granted or allowed, and tells whether a person was asked.
    async fn put(&self, card: &Card, authority: &dyn Authority) -> Result<bool, Refusal> {
        if card.grantable && authority.granted(&card.origin, card.effect) {
            return Ok(false);
        }
        match authority.ask(card).await? {
            Decision::Allow | Decision::AlwaysAllow => Ok(true),
            Decision::Deny => {
                self.record.borrow_mut().denied = Some(card.clone());
                Err(Refusal(format!(
                    "The user denied this: {} on {}. Do not try it another way.",
                    card.action, card.origin
                )))
            }
        }
    }
}

const REPEAT: &str =
    "The same step ran before and its outcome is unknown, so this could do it twice.";
const UNNAMED_SITE: &str =
    "You did not name this site. Allowing lets the agent work on it for this task.";
const FULL_CONTROL: &str =
    "This is full control of the site: the code can read and do anything that you can.";
const ALTERED: &str = "The agent altered this control, so pressing it is full control of the site.";
const SITE_DATA: &str = "Cookies and storage can hold the keys to your account.";

/// Refuses a deed on, or leading to, a page that is closed to the agent.
fn admit(intent: &Intent, authority: &dyn Authority) -> Result<(), Refusal> {
    match &intent.deed {
        // Leaving a closed page reveals nothing of it.
        Deed::Navigate { to, .. } if to == "about:blank" => Ok(()),
        Deed::Navigate { to, .. }
            if Url::parse(to).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) =>
        {
            authority.admit(to)
        }
        Deed::Navigate { .. } => {
            Err(Refusal("Only http and https addresses can be opened.".into()))
        }
        _ => authority
            .admit(&intent.url)
            .and_then(|()| destination(intent).map_or(Ok(()), |to| authority.admit(to))),
    }
}

/// The web address that a deed opens.
fn destination(intent: &Intent) -> Option<&str> {
    use protocol::step::Action::{Click, DoubleClick, KeyDown, MouseUp, Press};
    match &intent.deed {
        Deed::Navigate { to, .. } => Some(to.as_str()),
        Deed::Input {
            action: Click | DoubleClick | MouseUp | Press | KeyDown, control, ..
        } => control.href.as_deref(),
        _ => None,
    }
    .filter(|address| address.starts_with("http"))
}

/// For the gate, a site is an origin.
pub fn origin_of(address: &str) -> String {
    match Url::parse(address).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() => origin.ascii_serialization(),
        _ => protocol::text::clip(address, 40),
    }
}

/// The lines of a word list, each with the `[section]` that it stands under.
fn sections(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut section = "";
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        let heading = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        section = heading.unwrap_or(section);
        heading.is_none().then_some((section, line))
    })
}
