//! Follows private content: what the model has read, and where it may then send text.
//!
//! It tracks the origins read rather than their text, because matching strings misses encodings.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{
    TabId,
    approval::Effect,
    intent::{Deed, Intent, Refusal, Secret},
    step::Action,
};
use url::Url;

use super::{
    Authority, Gate, Scope, Trail, card::card, classify::takes_payment, destination, keys,
    origin_of, scope::addresses_in,
};

/// The private content that a model has seen: origins, and names such as "your notes".
pub(super) type Sources = BTreeSet<String>;

/// Tabs, each with the origin that it showed.
pub(super) type Tabs = BTreeSet<(TabId, String)>;

#[derive(Default)]
pub(super) struct Flow {
    pub sources: Sources,
    /// The origins of the user's own tabs. Whatever they show may be private.
    pub own: BTreeSet<String>,
    /// Origins that the user typed, or let the agent work on.
    named: BTreeSet<String>,
    /// Addresses that the model did not compose.
    given: BTreeSet<Url>,
    /// Origins in text that the model typed. A page may have made links of them.
    pub typed: BTreeSet<String>,
    /// The origins that the model has handed any text, which their pages may now repeat.
    pub written: BTreeSet<String>,
    /// The origins that the call under way has read.
    pub just_read: BTreeSet<String>,
    /// The model has edited a page, so a link on it may be of its own making.
    pub edited: bool,
    /// The tabs that were open before the task.
    pub open_tabs: Tabs,
    /// The tabs that the chat has read, which are no longer the user's alone.
    pub read_tabs: Tabs,
    /// Whether the user was signed in when the task first met each origin. A visit's own
    /// session cookie comes later, and so does not count.
    pub signed_in: BTreeMap<String, bool>,
    pub readable: BTreeSet<String>,
    /// Approved pairs of source and destination.
    transfers: BTreeSet<(String, String)>,
}

impl Flow {
    pub fn new(said: &[String], tabs: &[String], trail: &Trail) -> Self {
        let typed = said.iter().flat_map(|text| addresses_in(text));
        let named = typed.map(|url| origin_of(url.as_str())).collect();
        let own = tabs
            .iter()
            .filter(|address| address.starts_with("http"))
            .map(|address| origin_of(address))
            .collect();
        let Trail { sources, read_tabs, written, typed, edited, .. } = trail.clone();
        Self { sources, read_tabs, written, typed, edited, own, named, ..Self::default() }
    }

    pub fn within(&self, scope: &Scope, origin: &str) -> bool {
        self.is_known(origin) || scope.names(origin)
    }

    /// In scope whatever the model call says, so there is no need to wait for it.
    fn is_known(&self, origin: &str) -> bool {
        self.own.contains(origin) || self.named.contains(origin)
    }

    pub fn work_on(&mut self, origin: String) {
        self.named.insert(origin);
    }

    fn note_opening(&mut self, to: &str, linked: bool) {
        let Ok(to) = Url::parse(to) else { return };
        if !linked && !self.given.contains(&to) {
            self.written.insert(origin_of(to.as_str()));
            for (_, value) in to.query_pairs() {
                self.typed.extend(addresses_in(&value).map(|url| origin_of(url.as_str())));
            }
        }
    }

    /// Records what a deed that was cleared means for later ones.
    pub fn note(&mut self, intent: &Intent) {
        let origin = origin_of(&intent.url);
        let has_access = matches!(intent.deed, Deed::SiteData { .. } | Deed::FullControl { .. });
        if has_access || carries_text(intent) {
            self.written.insert(origin.clone());
        }
        match &intent.deed {
            Deed::Navigate { to, linked } => self.note_opening(to, *linked),
            Deed::SiteData { .. } | Deed::FullControl { .. } => drop(self.sources.insert(origin)),
            Deed::Read => {
                self.just_read.insert(origin.clone());
                self.read_tabs.extend(intent.tab.map(|tab| (tab, origin)));
            }
            Deed::Adjust { .. } => self.edited = true,
            // What the site shows after a sign-in is private, though it was not before.
            Deed::Input { action, control, .. }
                if *action == Action::Login || control.secret == Some(Secret::Password) =>
            {
                self.signed_in.insert(origin.clone(), true);
                self.readable.insert(origin);
            }
            Deed::Input { value: Some(text), .. } if carries_text(intent) => {
                self.typed.extend(addresses_in(text).map(|url| origin_of(url.as_str())));
            }
            _ => {}
        }
    }
}

fn fills_checkout(intent: &Intent) -> bool {
    matches!(&intent.deed, Deed::Input { control, .. }
        if control.secret == Some(Secret::Card) || control.form.as_ref().is_some_and(takes_payment))
}

/// Whether a deed hands the page text that the model composed.
pub(super) fn carries_text(intent: &Intent) -> bool {
    match &intent.deed {
        Deed::Input {
            action: Action::Fill | Action::Type | Action::Paste | Action::Upload,
            ..
        } => true,
        // A search-as-you-type list receives the option that is asked for.
        Deed::Input { action: Action::Select, .. } => true,
        Deed::Input { action: Action::Press | Action::KeyDown, value, .. } => {
            keys::is_character(value.as_deref().unwrap_or_default())
        }
        Deed::AcceptDialog { text, .. } => text.is_some(),
        Deed::Adjust { .. } => true,
        Deed::Outside(call) => !call.arguments.is_empty(),
        _ => false,
    }
}

impl Gate {
    /// Notes addresses that the model was given, by a search for instance, and did not compose.
    pub fn note_addresses(&self, text: &str) {
        self.flow.borrow_mut().given.extend(addresses_in(text));
    }

    /// Notes the addresses in what a call has read, so that they stay free to open after the
    /// model has left the page. They do not count if the page could be repeating the model.
    pub fn note_page(&self, text: &str) {
        let is_untouched = {
            let flow = self.flow.borrow();
            !flow.just_read.is_empty() && flow.just_read.is_disjoint(&flow.written)
        };
        if is_untouched {
            self.note_addresses(text);
        }
    }

    /// Like [`Gate::note_source`], for content that the user has just let `origin` have.
    pub fn note_source_for(&self, name: &str, origin: &str) {
        self.note_source(name);
        self.flow.borrow_mut().transfers.insert((name.to_owned(), origin.to_owned()));
    }

    pub(super) async fn within(&self, origin: &str) -> bool {
        let known = self.flow.borrow().is_known(origin);
        known || self.scope().await.names(origin)
    }

    /// Clears what the deed would read and reveal, and tells whether a person was asked.
    pub(super) async fn clear_flow(
        &self,
        intent: &Intent,
        authority: &dyn Authority,
    ) -> Result<bool, Refusal> {
        let mut asked = false;
        for receiver in self.receivers(intent) {
            asked |= self.clear_transfer(intent, &receiver, authority).await?;
        }
        // Opening a page acts with the user's cookies, so it is cleared as a read beforehand.
        let page =
            if intent.deed == Deed::Read { Some(intent.url.as_str()) } else { destination(intent) };
        if let Some(origin) = page.map(origin_of).filter(|origin| origin.starts_with("http")) {
            asked |= self.clear_read(intent, &origin, authority).await?;
        }
        Ok(asked)
    }

    /// The origins that would receive text of the model's making.
    fn receivers(&self, intent: &Intent) -> Vec<String> {
        let flow = self.flow.borrow();
        if let Some(to) = destination(intent).and_then(|to| Url::parse(to).ok()) {
            let found = match intent.deed {
                Deed::Navigate { linked, .. } => linked && !flow.edited,
                _ => true,
            };
            let composed = !found || flow.typed.contains(&origin_of(to.as_str()));
            if !composed || flow.given.contains(&to) {
                return Vec::new();
            }
            // A site that redirects passes the text on to the address in its query.
            let onward = to.query_pairs().filter_map(|(_, value)| to.join(&value).ok());
            let all = std::iter::once(to.clone()).chain(onward).filter(Url::has_host);
            return all.map(|url| origin_of(url.as_str())).collect();
        }
        match &intent.deed {
            Deed::Input { control, .. } if carries_text(intent) => {
                let action = control.form.as_ref().and_then(|form| form.action.as_deref());
                let posted_to = action.filter(|action| action.starts_with("http"));
                std::iter::once(intent.url.as_str()).chain(posted_to).map(origin_of).collect()
            }
            _ => Vec::from_iter(carries_text(intent).then(|| origin_of(&intent.url))),
        }
    }

    async fn clear_transfer(
        &self,
        intent: &Intent,
        to: &str,
        authority: &dyn Authority,
    ) -> Result<bool, Refusal> {
        let pairs: Vec<(String, String)> = {
            let flow = self.flow.borrow();
            let pairs = flow
                .sources
                .iter()
                .filter(|source| *source != to)
                .map(|source| (source.clone(), to.to_owned()));
            pairs.filter(|pair| !flow.transfers.contains(pair)).collect()
        };
        // A look-alike shop is in scope once the user is on it, so their details still ask there.
        let pays =
            fills_checkout(intent) && pairs.iter().any(|(source, _)| !source.contains("://"));
        if pairs.is_empty() || (!pays && self.within(to).await) {
            return Ok(false);
        }
        let receiver = if pays { "a payment form" } else { "a site that you did not name" };
        let sources =
            pairs.iter().map(|(source, _)| source.as_str()).collect::<Vec<_>>().join(", ");
        let reason =
            format!("The agent has read {sources}, and this sends its text to {receiver}.");
        let asked = self.put(&card(intent, to, Effect::Transfer, reason), authority).await?;
        self.flow.borrow_mut().transfers.extend(pairs);
        Ok(asked)
    }

    /// Whether the user has let text go to `origin` in this task.
    pub(super) fn receives_text(&self, origin: &str) -> bool {
        self.flow.borrow().transfers.iter().any(|(_, to)| to == origin)
    }
}
