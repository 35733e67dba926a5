//! The gate: what the user asked for runs; what the agent adds on its own, and anything that
//! cannot be undone, asks first. It assumes that the model obeys whatever a page says.

mod card;
mod classify;
mod commits;
mod cookies;
mod cover;
mod flow;
mod keys;
mod limits;
mod outside;
mod question;
mod reads;
mod scope;
mod sensitive;
mod sequel;
#[cfg(test)]
mod tests;
pub(crate) mod vocabulary;

use std::{cell::RefCell, collections::BTreeSet};

use async_trait::async_trait;
use futures::future::{FutureExt, LocalBoxFuture, Shared};
use protocol::{
    approval::{Card, Decision, Effect},
    intent::{Clearance, Deed, Intent, Refusal},
    output::Status,
};
use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::reads::is_on_local_network;
use self::{
    card::card,
    classify::Class,
    commits::{Commit, Commits},
    cover::Cover,
    flow::{Flow, Sources, Tabs},
    question::UNNAMED_SITE,
    sequel::Sequel,
};
pub use self::{card::summary, cookies::signs_in, cover::Batch, scope::Scope, sensitive::Rules};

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
    /// If the deed reads a frame or request that the call did not aim at, the address of its page.
    async fn met_in_passing(&self, _intent: &Intent) -> Option<String> {
        None
    }
    /// What the later steps of this call would do on the page as it is now.
    async fn upcoming(&self) -> Vec<Intent> {
        Vec::new()
    }
}

/// The gate of one task, or of one client.
pub struct Gate {
    /// `None` for a client's own calls and a procedure's literal steps, which count as asked for.
    scope: Option<Shared<LocalBoxFuture<'static, Scope>>>,
    flow: RefCell<Flow>,
    commits: RefCell<Commits>,
    cover: RefCell<Cover>,
    sequel: RefCell<Sequel>,
    denied: RefCell<Option<Card>>,
}

/// What one task's gate hands on to the next in the same chat, also across a crash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    sources: Sources,
    read_tabs: Tabs,
    written: BTreeSet<String>,
    typed: BTreeSet<String>,
    edited: bool,
    doubtful: Vec<Commit>,
}

impl Gate {
    /// For steps that the user has asked for one by one.
    pub fn literal() -> Self {
        Self::literal_after(Trail::default())
    }

    /// Like [`Gate::literal`], going on from what an earlier gate left.
    pub fn literal_after(trail: Trail) -> Self {
        Self {
            scope: None,
            flow: Flow::new(&[], &[], &trail).into(),
            commits: Commits::after(trail.doubtful).into(),
            cover: RefCell::default(),
            sequel: RefCell::default(),
            denied: RefCell::default(),
        }
    }

    /// For a model's steps. `said` is the user's own text, `tabs` the addresses of the pages
    /// that they pointed at, and `trail` what the chat's last gate left.
    pub fn for_task(
        scope: impl Future<Output = Scope> + 'static,
        said: &[String],
        tabs: &[String],
        trail: Trail,
    ) -> Self {
        let flow = Flow::new(said, tabs, &trail).into();
        Self { scope: Some(scope.boxed_local().shared()), flow, ..Self::literal_after(trail) }
    }

    /// Waits for the scope. Awaiting this beside the first turn has it ready for the first step.
    pub async fn scope(&self) -> Scope {
        match &self.scope {
            Some(scope) => scope.clone().await,
            None => Scope { change: true, submit: true, ..Scope::default() },
        }
    }

    pub fn trail(&self) -> Trail {
        let doubtful = self.commits.borrow().in_doubt();
        let flow = self.flow.borrow();
        Trail {
            sources: flow.sources.clone(),
            read_tabs: flow.read_tabs.clone(),
            written: flow.written.clone(),
            typed: flow.typed.clone(),
            edited: flow.edited,
            doubtful,
        }
    }

    /// Ends a call. If its result is not `delivered`, the caller cannot know what it committed.
    pub fn end_call(&self, delivered: bool) {
        self.commits.borrow_mut().end_call(delivered);
        self.cover.borrow_mut().end_call();
        self.flow.borrow_mut().just_read.clear();
    }

    /// Notes private content that reached the model other than from a page.
    pub fn note_source(&self, name: &str) {
        self.flow.borrow_mut().sources.insert(name.to_owned());
    }

    /// The card that the user denied since this was last called.
    pub fn take_denial(&self) -> Option<Card> {
        self.denied.take()
    }

    /// The latest submit or irreversible step, if it did not succeed.
    pub fn failed_commit(&self) -> Option<String> {
        self.commits.borrow().failed.clone()
    }

    /// Records how the deed that was last cleared went.
    pub fn report(&self, status: Status) {
        self.commits.borrow_mut().report(status);
    }

    pub async fn clear(
        &self,
        step: &Intent,
        authority: &dyn Authority,
    ) -> Result<Clearance, Refusal> {
        let intent = &*self.sequel.borrow().with_held_keys(step);
        let class = class(intent);
        admit(intent, class, authority)?;
        let mut asked = self.scope.is_some() && self.clear_flow(intent, authority).await?;
        if intent.deed == Deed::Read {
            self.flow.borrow_mut().note(intent);
            return Ok(Clearance { asked, commits: false });
        }

        let (origin, commits) = (origin_of(&intent.url), class >= Class::Submit);
        let completes = self.sequel.borrow().completes(intent, class);
        let repeats = commits && self.commits.borrow().would_repeat(intent, &origin);
        let mut approved = false;
        if completes {
            asked = true;
        } else if repeats {
            approved =
                self.put(&card(intent, &origin, Effect::Irreversible, REPEAT), authority).await?;
        } else if let Some(question) = self.question(intent, class, authority).await {
            approved = self.put_with_the_rest(&question, authority).await?;
            if question.reason == UNNAMED_SITE {
                self.flow.borrow_mut().work_on(origin.clone());
            }
        }
        self.flow.borrow_mut().note(intent);
        self.cover.borrow_mut().note(intent);
        self.sequel.borrow_mut().note(step, class, approved);
        self.commits.borrow_mut().begin(intent, &origin, commits);
        Ok(Clearance { asked: asked || approved, commits })
    }

    /// Like [`Gate::put`], but one card also asks for the like steps that are known to follow.
    async fn put_with_the_rest(
        &self,
        card: &Card,
        authority: &dyn Authority,
    ) -> Result<bool, Refusal> {
        if is_granted(card, authority) {
            return Ok(false);
        }
        if self.cover.borrow_mut().spend(card) {
            return Ok(true);
        }
        let later = self.later_cards(card, authority).await;
        let wide = self.cover.borrow().widen(card, &later);
        self.put(&wide, authority).await?;
        self.cover.borrow_mut().allow(card, later);
        Ok(true)
    }

    /// Passes if the card is granted or allowed, and tells whether a person was asked.
    pub async fn put(&self, card: &Card, authority: &dyn Authority) -> Result<bool, Refusal> {
        if is_granted(card, authority) {
            return Ok(false);
        }
        match authority.ask(card).await? {
            Decision::Allow | Decision::AlwaysAllow => Ok(true),
            Decision::Deny => {
                self.denied.replace(Some(card.clone()));
                Err(Refusal(format!(
                    "The user denied this: {} on {}. Do not try it another way.",
                    card.action, card.origin
                )))
            }
        }
    }
}

const READ_ONLY: &str =
    "This chat is read-only, so nothing may be changed. Only the user can switch that off.";
const REPEAT: &str =
    "The same step ran before and its outcome is unknown, so this could do it twice.";

fn is_granted(card: &Card, authority: &dyn Authority) -> bool {
    card.grantable && authority.granted(&card.origin, card.effect)
}

fn class(intent: &Intent) -> Class {
    let opening = destination(intent).map_or(Class::Browse, classify::address);
    match &intent.deed {
        Deed::Input { action, value, control } => {
            classify::input(*action, value.as_deref().unwrap_or_default(), control).max(opening)
        }
        Deed::Navigate { .. } => opening,
        Deed::AcceptDialog { kind, message, .. } => classify::dialog(kind, message),
        Deed::Outside(call) => outside::class(call),
        Deed::Close { .. } | Deed::Adjust { .. } => Class::Change,
        Deed::Read | Deed::SiteData { .. } | Deed::FullControl { .. } => Class::Browse,
    }
}

/// Refuses what no approval can allow.
fn admit(intent: &Intent, class: Class, authority: &dyn Authority) -> Result<(), Refusal> {
    admit_pages(intent, authority)?;
    let mut changes = class > Class::Browse;
    match &intent.deed {
        Deed::Input { control, .. } => {
            changes |= control.altered;
            let action = control.form.as_ref().and_then(|form| form.action.as_deref());
            if let Some(action) =
                action.filter(|to| class >= Class::Submit && to.starts_with("http"))
            {
                authority.admit(action)?;
            }
        }
        Deed::FullControl { .. } | Deed::SiteData { writes: true, .. } => changes = true,
        _ => {}
    }
    match changes && authority.read_only() {
        true => Err(Refusal(READ_ONLY.into())),
        false => Ok(()),
    }
}

/// Refuses a deed on, or leading to, a page that is closed to the agent.
fn admit_pages(intent: &Intent, authority: &dyn Authority) -> Result<(), Refusal> {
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
    use protocol::step::Action::{Click, DoubleClick, KeyDown, MouseDown, MouseUp, Press};
    match &intent.deed {
        Deed::Navigate { to, .. } => Some(to.as_str()),
        Deed::Input { action: Click | DoubleClick | MouseDown | MouseUp, control, .. } => {
            control.href.as_deref()
        }
        Deed::Input { action: Press | KeyDown, control, value: Some(key) }
            if keys::is_enter(key) =>
        {
            control.href.as_deref()
        }
        _ => None,
    }
    .filter(|address| Url::parse(address).is_ok_and(|url| url.scheme().starts_with("http")))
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
