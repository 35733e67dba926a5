//! Sets up one run of the agent: its model, its tab and its gate.

use std::rc::Rc;

use agent::{
    Browser, Ending, Run, Task,
    gate::{Gate, origin_of},
};
use chrome::tabs::{self, Tab};
use protocol::{
    TabId,
    chat::{Mention, Outcome, Quote},
    panel::Access,
    routing::Workload,
    tools::browser::{BrowserCall, Navigate},
};

use super::{LiveChat, principal::ChatPrincipal, services::ChatServices};
use crate::{
    clients::Caller,
    platform,
    providers::Choice,
    routing::{Router, Sighted},
    supervision::Supervised,
    worker::worker,
};

#[derive(Default)]
pub struct Order {
    /// The user's message, already on the timeline. `None` resumes.
    pub text: Option<String>,
    /// The tab that the user was looking at.
    pub shown: Option<TabId>,
    /// It carries on a task that has a tab already.
    pub continues: bool,
    pub mentions: Vec<Mention>,
    pub quote: Option<Quote>,
    /// Text from pages that goes with the message.
    pub data: Vec<String>,
    /// A page to open first, in a tab of its own.
    pub url: Option<String>,
    /// Overrides the chat's model.
    pub model: Option<Choice>,
    pub caller: Option<Caller>,
    /// The router of the larger run that this is a part of.
    pub router: Option<Router>,
    /// The route whose model leads the run.
    pub workload: Workload,
}

pub(super) async fn run(chat: Rc<LiveChat>, order: Order) -> Ending {
    attempt(&chat, order).await.unwrap_or_else(|ending| ending)
}

async fn attempt(chat: &LiveChat, order: Order) -> Result<Ending, Ending> {
    let principal = ChatPrincipal::new(chat, order.caller.as_ref());
    let choice = order.model.clone().or_else(|| chat.choice());
    let choice = choice
        .ok_or_else(|| Ending::failed("No model is set up. Open Settings and choose one."))?;
    let router = order.router.clone().unwrap_or_else(|| Router::new(chat, choice));
    let trail_key = chat.keys().trail();
    let (tab, model, trail, files, open_tabs) = futures::join!(
        bind(chat, &order, &principal),
        router.model(order.workload),
        worker().db.get(&trail_key),
        chat.file_names(),
        tabs::query(Default::default())
    );
    let (tab, model, trail) =
        (tab?, model.map_err(Ending::failed)?, trail.map_err(Ending::failed)?);
    let profile = router.acting_profile(model.profile);
    // A prompt with other instructions or tools must not carry the old one's signed reasoning.
    if chat.profile.replace(Some(profile)).is_some_and(|before| before.tier != profile.tier) {
        chat.conversation.forget_history();
    }
    chat.tabs_changed();

    let is_mentioned = |tab: &&Tab| {
        let origin = origin_of(&tab.url);
        order.mentions.iter().any(|(id, url)| *id == tab.id && origin_of(url) == origin)
            && worker().settings.admit(&tab.url).is_ok()
    };
    let mentioned: Vec<Tab> = open_tabs.iter().flatten().filter(is_mentioned).cloned().collect();
    let pointed_at: Vec<String> = tab.iter().chain(&mentioned).map(|tab| tab.url.clone()).collect();
    let said = chat.conversation.said();
    let scope = router.clone().judge(said.clone());
    let gate = Gate::for_task(scope, &said, &pointed_at, trail.unwrap_or_default());
    gate.note_open_tabs(open_tabs.iter().flatten().map(|tab| (tab.id, tab.url.as_str())));
    let logins = crate::logins::note(tab.as_ref().map_or("", |tab| &tab.url)).await;
    if !order.data.is_empty() {
        gate.note_source("what the procedure read");
    }
    if let Some(quote) = &order.quote {
        gate.note_source(&quote.origin);
    }

    let attached = (!files.is_empty())
        .then(|| format!("Attached files, for `upload` and `read_file`: {}", files.join(", ")));
    let task = Task {
        text: order.text.clone(),
        notes: std::iter::once(format!("Today is {}.", platform::today()))
            .chain(attached)
            .chain(logins)
            .collect(),
        data: mentioned
            .iter()
            .map(|tab| format!("The user mentioned tab {}: {} ({})", tab.id, tab.title, tab.url))
            .chain(order.quote.as_ref().map(Quote::to_string))
            .chain(order.data.clone())
            .collect(),
        blank: tab.is_none_or(|tab| worker().settings.access(&tab.url) == Access::Blank),
    };
    let browser = Supervised { session: &chat.session, gate: &gate, principal: &principal };
    let services = ChatServices { chat: &chat.id, browser, router: &router };
    let run = Run {
        conversation: &chat.conversation,
        model: &model,
        browser: &Sighted { browser: &browser, router: &router },
        services: &services,
        clock: &platform::Clock,
        gate: &gate,
        profile,
    };
    let ending = run.run(task).await;
    if let Some(report) = &ending.report {
        let kept = principal.experience.keep(&chat.session, &chat.id, report).await;
        kept.unwrap_or_else(|error| worker().views.report(&error));
    }
    Ok(ending)
}

/// Binds the chat's session to the tab that the task is to work on.
async fn bind(
    chat: &LiveChat,
    order: &Order,
    principal: &ChatPrincipal<'_>,
) -> Result<Option<Tab>, Ending> {
    if let Some(url) = &order.url {
        let browser = Supervised { session: &chat.session, gate: &Gate::literal(), principal };
        let (output, _) = browser.call(BrowserCall::Navigate(Navigate { url: url.clone() })).await;
        if output.is_error() {
            return Err(Ending::failed(output.text));
        }
    }
    let current = chat.session.tab().filter(|_| order.continues || order.url.is_some());
    for id in [chat.adopted.get(), current, order.shown].into_iter().flatten() {
        if let Ok(tab) = tabs::get(id).await {
            chat.session.bind(id).await.map_err(|busy| Ending::new(Outcome::Blocked, busy.text))?;
            return Ok(Some(tab));
        }
    }
    Ok(None)
}
