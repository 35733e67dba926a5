//! Memory during a run: what is recalled on reaching a site, and what is kept at the end.

use std::cell::RefCell;

use agent::{
    Recollection,
    gate::{Gate, origin_of, summary},
    memory::{domain_of, most_relevant},
};
use chrome::tabs::{self, Tab};
use engine::Session;
use protocol::{
    chat::ChatId,
    intent::{Deed, Intent},
    memory::Memory,
    output::Status,
    secrets::mask,
    step::Action,
};

use super::{add, folder};
use crate::{Result, platform, store::records::KEPT, worker::worker};

/// The session's page and its domain, if memory applies there.
async fn place(session: &Session) -> Option<(Tab, String)> {
    let settings = &worker().settings;
    if settings.get().memory_off {
        return None;
    }
    let tab = tabs::get(session.tab()?)
        .await
        .ok()
        .filter(|tab| !tab.incognito && settings.admit(&tab.url).is_ok())?;
    let domain = domain_of(&tab.url)?;
    Some((tab, domain))
}

/// What other chats learnt of the current page's domain, if `is_new` accepts that domain.
pub async fn recall(
    session: &Session,
    gate: &Gate,
    chat: &ChatId,
    request: &str,
    tokens: usize,
    is_new: &mut dyn FnMut(&str) -> bool,
) -> Option<Recollection> {
    let (_, domain) = place(session).await.filter(|(_, domain)| is_new(domain))?;
    let stored = KEPT.list::<Memory>(&folder(&domain)).await;
    let mut memories = stored.inspect_err(|error| worker().views.report(error)).ok()?;
    memories
        .retain(|memory| memory.chat != *chat && worker().settings.admit(&memory.origin).is_ok());
    let recalled = most_relevant(&memories, request, tokens);
    recalled.iter().for_each(|(memory, _)| gate.note_source(&memory.origin));
    let lines: Vec<String> = recalled.into_iter().map(|(_, line)| line).collect();
    (!lines.is_empty()).then_some(Recollection { domain, lines })
}

/// What a run has really done, as the gate saw it.
#[derive(Default)]
pub struct Experience {
    /// The page and the wording of each step that succeeded.
    worked: RefCell<Vec<(String, String)>>,
    secrets: RefCell<Vec<String>>,
    tabs: RefCell<Vec<i32>>,
}

/// A query or fragment may hold a token or what the user searched for.
fn without_query(address: &str) -> &str {
    address.split(['?', '#']).next().unwrap_or_default()
}

impl Experience {
    pub fn witness(&self, intent: &Intent, status: Status) {
        let Deed::Input { action, value, control } = &intent.deed else { return };
        if control.secret.is_some() && matches!(action, Action::Fill | Action::Type | Action::Paste)
        {
            self.secrets.borrow_mut().extend(value.clone());
        }
        self.tabs.borrow_mut().extend(intent.tab);
        if status == Status::Done
            && !matches!(action, Action::Scroll | Action::Hover | Action::Focus)
        {
            self.worked.borrow_mut().push((without_query(&intent.url).into(), summary(intent)));
        }
    }

    /// Stores a verified `report` under the domain on which the run ended.
    pub async fn keep(&self, session: &Session, chat: &ChatId, report: &str) -> Result<()> {
        let Some((tab, domain)) = place(session).await else { return Ok(()) };
        let mut used = self.tabs.take();
        used.extend(session.tabs());
        used.sort_unstable();
        used.dedup();
        for id in used {
            if tabs::get(id).await.is_ok_and(|tab| tab.incognito) {
                return Ok(());
            }
        }

        let mut worked = Vec::new();
        let mut on = String::new();
        for (page, step) in self
            .worked
            .take()
            .into_iter()
            .filter(|(page, _)| domain_of(page).as_ref() == Some(&domain))
        {
            if page != on {
                worked.push(format!("On {page}"));
                on = page;
            }
            worked.push(step);
        }
        if worked.is_empty() {
            worked.push(format!("On {}", without_query(&tab.url)));
        }
        let mut summary = report.to_owned();
        mask(&mut summary, &self.secrets.take());
        let (id, origin, at) = (platform::new_id(), origin_of(&tab.url), platform::now());
        add(Memory { id, domain, origin, chat: chat.clone(), summary, worked, at, times: 1 }).await
    }
}
