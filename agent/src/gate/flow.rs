//! Follows private content: which sites the model may read, and where it may then send text.
//!
//! It tracks the origins read rather than their text, because matching strings misses encodings.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{
    TabId,
    approval::Effect,
    intent::{Deed, Intent, Refusal, Secret},
    step::Action,
};
use url::{Host, Url};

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
    own: BTreeSet<String>,
    /// Origins that the user typed, or let the agent work on.
    named: BTreeSet<String>,
    /// Addresses that the model did not compose.
    given: BTreeSet<Url>,
    /// Origins in text that the model typed. A page may have made links of them.
    typed: BTreeSet<String>,
    /// The model has edited a page, so a link on it may be of its own making.
    edited: bool,
    /// The tabs that were open before the task.
    open_tabs: Tabs,
    /// The tabs that the chat has read, which are no longer the user's alone.
    pub read_tabs: Tabs,
    /// Whether the user was signed in when the task first met each origin. A visit's own
    /// session cookie comes later, and so does not count.
    signed_in: BTreeMap<String, bool>,
    readable: BTreeSet<String>,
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
        let (sources, read_tabs) = (trail.sources.clone(), trail.read_tabs.clone());
        Self { sources, read_tabs, own, named, ..Self::default() }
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

    /// Records what a deed that was cleared means for later ones.
    pub fn note(&mut self, intent: &Intent) {
        let origin = origin_of(&intent.url);
        match &intent.deed {
            Deed::SiteData { .. } | Deed::FullControl { .. } => drop(self.sources.insert(origin)),
            Deed::Read => self.read_tabs.extend(intent.tab.map(|tab| (tab, origin))),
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

/// Whether `origin` is on the user's own network, where pages are private without a sign-in.
fn is_on_local_network(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_private() || address.is_link_local(),
        Some(Host::Ipv6(address)) => address.is_unique_local() || address.is_unicast_link_local(),
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, last)) => matches!(last, "local" | "internal" | "lan" | "corp" | "arpa"),
            None => name != "localhost",
        },
        None => false,
    })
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
        _ => false,
    }
}

impl Gate {
    /// Notes addresses that the model was given, by a search for instance, and did not compose.
    pub fn note_addresses(&self, text: &str) {
        self.flow.borrow_mut().given.extend(addresses_in(text));
    }

    /// Like [`Gate::note_source`], for content that the user has just let `origin` have.
    pub fn note_source_for(&self, name: &str, origin: &str) {
        self.note_source(name);
        self.flow.borrow_mut().transfers.insert((name.to_owned(), origin.to_owned()));
    }

    /// Notes the user's open tabs. One may show private content with no cookie to tell of it.
    pub fn note_open_tabs<'a>(&self, tabs: impl IntoIterator<Item = (TabId, &'a str)>) {
        let tabs = tabs.into_iter().map(|(tab, address)| (tab, origin_of(address)));
        let mut flow = self.flow.borrow_mut();
        flow.open_tabs = tabs.filter(|tab| !flow.read_tabs.contains(tab)).collect();
    }

    pub(super) async fn signed_in(&self, origin: &str, authority: &dyn Authority) -> bool {
        if let Some(known) = self.flow.borrow().signed_in.get(origin) {
            return *known;
        }
        let signed_in = is_on_local_network(origin) || authority.signed_in(origin).await;
        self.flow.borrow_mut().signed_in.insert(origin.to_owned(), signed_in);
        signed_in
    }

    async fn within(&self, origin: &str) -> bool {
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

    async fn clear_read(
        &self,
        intent: &Intent,
        origin: &str,
        authority: &dyn Authority,
    ) -> Result<bool, Refusal> {
        let own = self.flow.borrow().own.contains(origin);
        let users_tab = intent
            .tab
            .filter(|_| intent.deed == Deed::Read)
            .is_some_and(|tab| self.flow.borrow().open_tabs.contains(&(tab, origin.to_owned())));
        if !own && !users_tab && !self.signed_in(origin, authority).await {
            return Ok(false);
        }
        let approved = self.flow.borrow().readable.contains(origin);
        let mut asked = false;
        if !approved && !self.within(origin).await {
            let reason = match () {
                _ if users_tab => "This is one of your own tabs, and you did not mention it.",
                _ if is_on_local_network(origin) => {
                    "This is on your own network, and you did not name it."
                }
                _ => "You seem to be signed in to this site, and did not name it.",
            };
            asked = self.put(&card(intent, origin, Effect::Read, reason), authority).await?;
            self.flow.borrow_mut().readable.insert(origin.to_owned());
        }
        self.note_source(origin);
        Ok(asked)
    }
}
