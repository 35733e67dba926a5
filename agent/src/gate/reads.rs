//! Which pages are private, and which of those the model may read.

use protocol::{
    TabId,
    approval::Effect,
    intent::{Deed, Intent, Refusal},
};
use url::{Host, Url};

use super::{Authority, Gate, card::card, origin_of};
use crate::memory::domain_of;

/// Whether `origin` is on the user's own network, where pages are private without a sign-in.
pub(crate) fn is_on_local_network(origin: &str) -> bool {
    // Mesh VPNs number their machines in 100.64.0.0/10.
    let is_local = |address: std::net::Ipv4Addr| {
        address.is_private()
            || address.is_link_local()
            || matches!(address.octets(), [100, 64..128, ..])
    };
    Url::parse(origin).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => is_local(address),
        Some(Host::Ipv6(address)) => {
            address.is_unique_local()
                || address.is_unicast_link_local()
                || address.to_ipv4_mapped().is_some_and(is_local)
        }
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, last)) => matches!(last, "local" | "internal" | "lan" | "corp" | "arpa"),
            None => name != "localhost",
        },
        None => false,
    })
}

impl Gate {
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

    /// Why `origin` counts as private, if it does.
    async fn privacy(
        &self,
        intent: &Intent,
        origin: &str,
        authority: &dyn Authority,
    ) -> Option<&'static str> {
        let in_users_tab = {
            let flow = self.flow.borrow();
            let tab = intent.tab.filter(|_| intent.deed == Deed::Read);
            flow.own.contains(origin)
                || tab.is_some_and(|tab| flow.open_tabs.contains(&(tab, origin.to_owned())))
        };
        if in_users_tab {
            return Some("This is one of your own tabs, and you did not mention it.");
        }
        self.signed_in(origin, authority).await.then(|| match is_on_local_network(origin) {
            true => "This is on your own network, and you did not name it.",
            false => "You seem to be signed in to this site, and did not name it.",
        })
    }

    /// Clears reading `origin`, and tells whether a person was asked.
    pub(super) async fn clear_read(
        &self,
        intent: &Intent,
        origin: &str,
        authority: &dyn Authority,
    ) -> Result<bool, Refusal> {
        let Some(reason) = self.privacy(intent, origin, authority).await else { return Ok(false) };
        let approved = self.flow.borrow().readable.contains(origin);
        let mut asked = false;
        if !approved && !self.within(origin).await && !authority.granted(origin, Effect::Read) {
            match authority.met_in_passing(intent).await {
                // A site's own frames are part of its page.
                Some(page) if domain_of(&page) == domain_of(origin) => {}
                // Videos and advertisements are on every page. Asking about each would be noise.
                Some(_) => {
                    return Err(Refusal(format!(
                        "The user may be signed in to {origin} and did not name it. If the task \
                         needs this frame, make it the target of a snapshot, which asks them."
                    )));
                }
                None => {
                    asked =
                        self.put(&card(intent, origin, Effect::Read, reason), authority).await?;
                    self.flow.borrow_mut().readable.insert(origin.to_owned());
                }
            }
        }
        self.note_source(origin);
        Ok(asked)
    }
}
