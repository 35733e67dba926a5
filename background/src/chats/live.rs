//! A chat in memory: its tabs, and starting and stopping its runs.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agent::{Conversation, Ending, Profile};
use engine::{Session, SessionEvent, SessionState};
use futures::{
    FutureExt,
    channel::oneshot,
    future::{AbortHandle, abortable},
};
use protocol::{
    TabId, Timestamp,
    chat::{Activity, Body, ChatId, ChatState, Outcome},
    file::File,
    panel::{Access, Event, UserMessage},
    text::clip,
};
use serde::{Deserialize, Serialize};
use wasm_bindgen_futures::spawn_local;

use super::{
    journal::Keys,
    task::{self, Order},
};
use crate::{
    Error, Result,
    attention::report_ending,
    platform, procedures,
    providers::Choice,
    store::records::PASSING,
    worker::{in_background, worker},
};

/// Far more than any model's window takes in one message.
const MAX_MESSAGE_CHARS: usize = 200_000;

/// A chat's tabs, which outlive the worker but not the browser.
#[derive(Default, Serialize, Deserialize)]
pub struct Tabs {
    adopted: Option<TabId>,
    session: Option<SessionState>,
}

pub fn tabs_key(chat: &ChatId) -> String {
    format!("tabs/{chat}")
}

fn check_message(text: &str, has_files: bool) -> Result<()> {
    if text.trim().is_empty() && !has_files {
        return Err(Error::Invalid("The message is empty. Say what to do.".into()));
    }
    if text.chars().count() > MAX_MESSAGE_CHARS {
        return Err(Error::Invalid(format!(
            "The message is longer than {MAX_MESSAGE_CHARS} characters. Send it in parts."
        )));
    }
    Ok(())
}

struct Running {
    abort: AbortHandle,
    ended: oneshot::Sender<Ending>,
}

pub struct LiveChat {
    pub id: ChatId,
    pub conversation: Conversation,
    pub session: Session,
    pub(super) adopted: Cell<Option<TabId>>,
    pub(super) profile: Cell<Option<Profile>>,
    /// The time of the row with which the timeline ended when the user last released the tab.
    released_at: Cell<Option<Timestamp>>,
    running: RefCell<Option<Running>>,
}

impl LiveChat {
    pub(super) fn new(conversation: Conversation, tabs: Tabs) -> Self {
        let id = conversation.chat().id.clone();
        let chat = id.clone();
        let on_event = move |event| {
            let chat = chat.clone();
            spawn_local(async move {
                if let Some(chat) = worker().chats.loaded(&chat) {
                    chat.on_session_event(event);
                }
            });
        };
        Self {
            id,
            conversation,
            session: worker().engine.session("Outrigger", tabs.session, Box::new(on_event)),
            adopted: tabs.adopted.into(),
            profile: Cell::new(None),
            released_at: Cell::new(None),
            running: RefCell::default(),
        }
    }

    pub fn keys(&self) -> Keys {
        Keys(self.id.clone())
    }

    pub fn is_running(&self) -> bool {
        self.running.borrow().is_some()
    }

    /// A task keeps its tab while it waits for an answer, which the user may look up elsewhere.
    fn is_mid_task(&self) -> bool {
        let entries = self.conversation.entries();
        let waits = entries.last().is_some_and(|entry| {
            entry.body.awaits_reply() && self.released_at.get() != Some(entry.at)
        });
        waits || self.conversation.chat().activity != Activity::Idle
    }

    pub fn state(&self) -> ChatState {
        let chat = self.conversation.chat().clone();
        let profile = self.profile.get();
        let callable = profile
            .iter()
            .flat_map(|profile| agent::callable(profile, chat.mode))
            .map(str::to_owned)
            .collect();
        let working_tab = self.session.tab().filter(|_| self.is_mid_task());
        ChatState {
            tab: working_tab.or(self.adopted.get()),
            tier: profile.map(|profile| profile.tier),
            callable,
            chat,
        }
    }

    pub(super) fn announce(&self) {
        worker().views.tell(&self.id, || Event::State { state: self.state() });
    }

    pub(super) fn tabs_changed(&self) {
        let (key, tabs) = (
            tabs_key(&self.id),
            Tabs { adopted: self.adopted.get(), session: Some(self.session.state()) },
        );
        in_background(async move { PASSING.set(&key, &tabs).await });
        self.announce();
    }

    fn on_session_event(&self, event: SessionEvent) {
        match event {
            SessionEvent::StopRequested => self.stop(),
            SessionEvent::TabClosed(tab) => {
                self.adopted.set(self.adopted.get().filter(|adopted| *adopted != tab));
                self.pause("The task's tab was closed. Resume to go on in the tab that is shown.");
                self.tabs_changed();
            }
            SessionEvent::TabsChanged => self.tabs_changed(),
        }
    }

    /// The model in force. A chat's own model has its tier derived afresh.
    pub fn choice(&self) -> Option<Choice> {
        let settings = worker().settings.get();
        let name = self.conversation.chat().model.clone().or(settings.model.clone())?;
        let tier = settings.tier.filter(|_| settings.model.as_ref() == Some(&name));
        Some(Choice { account: settings.account(name.provider), name, tier })
    }

    pub fn refresh_profile(self: &Rc<Self>) {
        let chat = self.clone();
        spawn_local(async move {
            let choice = chat.choice();
            let model = match &choice {
                Some(choice) => worker().providers.model(choice).await.ok(),
                None => None,
            };
            if chat.choice() == choice && !chat.is_running() {
                chat.profile.set(model.map(|model| model.profile));
                chat.announce();
            }
        });
    }

    pub async fn adopt(&self, tab: TabId) -> Result<()> {
        if let Access::Internal { reason } | Access::Sensitive { reason } =
            worker().settings.access(&chrome::tabs::get(tab).await?.url)
        {
            return Err(Error::Invalid(reason));
        }
        self.adopted.set(Some(tab));
        if self.session.tab() != Some(tab) {
            self.pause("You adopted another tab. Resume to go on there.");
        }
        self.tabs_changed();
        Ok(())
    }

    pub fn release(&self) {
        self.adopted.set(None);
        self.released_at.set(self.conversation.entries().last().map(|entry| entry.at));
        self.pause("You released the tab. Resume to go on.");
        self.tabs_changed();
    }

    /// Starts a run. During one, the message is a correction: the run starts over on its tab.
    pub fn send(self: &Rc<Self>, message: UserMessage) -> Result<()> {
        let continues = self.is_mid_task();
        self.add_message(&message)?;
        let UserMessage { text, shown, mentions, quote, .. } = message;
        let order =
            Order { text: Some(text), shown, mentions, quote, continues, ..Order::default() };
        report_ending(self, self.start(order));
        Ok(())
    }

    /// Starts over from the user's message at `entry`, with its files, tabs and selection.
    pub fn resend(self: &Rc<Self>, entry: u32, text: String, shown: Option<TabId>) -> Result<()> {
        let old = self.conversation.entries().get(entry as usize).map(|old| old.body.clone());
        let Some(Body::User { attachments, mentions, quote, .. }) = old else {
            return Err(Error::Invalid("That message is gone. Send it as a new one.".into()));
        };
        check_message(&text, !attachments.is_empty())?;
        self.stop();
        self.conversation.rewind(entry);
        let order = Order { text: Some(text.clone()), shown, ..Order::default() };
        let order = Order { mentions: mentions.clone(), quote: quote.clone(), ..order };
        self.put_message(Body::User { text, attachments, mentions, quote });
        report_ending(self, self.start(order));
        Ok(())
    }

    pub fn add_message(&self, message: &UserMessage) -> Result<()> {
        let UserMessage { text, attachments: files, mentions, quote, .. } = message;
        check_message(text, !files.is_empty())?;
        self.attach(files);
        let attachments: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
        let first_line = text.lines().find(|line| !line.trim().is_empty());
        let title = first_line.or(attachments.first().map(String::as_str));
        self.conversation.change(|chat| {
            if chat.title.is_empty() {
                chat.title = clip(title.unwrap_or_default().trim(), 60);
            }
            chat.draft.clear();
        });
        let (text, mentions, quote) = (text.clone(), mentions.clone(), quote.clone());
        self.put_message(Body::User { text, attachments, mentions, quote });
        Ok(())
    }

    fn put_message(&self, message: Body) {
        self.abort(Ending::new(Outcome::Stopped, "The user took the chat over."));
        self.conversation.settle();
        procedures::forget(&self.id);
        self.conversation.change(|chat| chat.updated = platform::now());
        self.conversation.push(message);
    }

    pub fn resume(self: &Rc<Self>, shown: Option<TabId>) {
        if self.is_running() || self.conversation.entries().is_empty() {
            return;
        }
        let chat = self.clone();
        let ending = self.spawn(async move {
            match procedures::resume(&chat, shown).await {
                Some(ending) => ending,
                None => chat.work(Order { shown, continues: true, ..Order::default() }).await,
            }
        });
        report_ending(self, ending);
    }

    /// Keeps files that `upload` steps may name.
    pub fn attach(&self, files: &[File]) {
        for file in files {
            worker().db.put(self.keys().files() + &file.name, file);
        }
    }

    /// Runs the agent as a part of the run that is under way.
    pub async fn work(self: &Rc<Self>, order: Order) -> Ending {
        task::run(self.clone(), order).await
    }

    /// The agent's last words after the timeline's entry `start`.
    pub fn answer_since(&self, start: u32) -> String {
        let entries = self.conversation.entries();
        let said = entries.iter().skip(start as usize).rev().find_map(|entry| match &entry.body {
            Body::Assistant { text } => Some(text.clone()),
            _ => None,
        });
        said.unwrap_or_default()
    }

    /// Starts the agent on `order`. The result resolves to how the run ended.
    pub fn start(self: &Rc<Self>, order: Order) -> oneshot::Receiver<Ending> {
        self.spawn(task::run(self.clone(), order))
    }

    /// Makes `work` this chat's run.
    pub fn spawn(
        self: &Rc<Self>,
        work: impl Future<Output = Ending> + 'static,
    ) -> oneshot::Receiver<Ending> {
        let (work, abort) = abortable(work);
        let (ended, ending) = oneshot::channel();
        self.running.replace(Some(Running { abort, ended }));
        self.conversation.set_activity(Activity::Thinking);
        let (chat, awake) = (self.clone(), platform::keep_awake());
        spawn_local(work.map(move |result| {
            if let Ok(ending) = result {
                chat.finish(ending);
            }
            drop((chat, awake));
            worker().chats.evict();
        }));
        ending
    }

    /// The run is never polled again, so it sends no more input and takes no late reply.
    fn abort(&self, ending: Ending) -> bool {
        let Some(running) = self.running.take() else { return false };
        running.abort.abort();
        running.ended.send(ending).ok();
        true
    }

    fn finish(&self, ending: Ending) {
        self.conversation.end(ending.outcome, &ending.note);
        self.abort(ending);
        self.session.release();
    }

    pub fn stop(&self) {
        if self.conversation.chat().activity != Activity::Idle {
            self.finish(Ending::new(Outcome::Stopped, ""));
        }
    }

    /// Hands the tab back to the user until they resume.
    pub fn pause(&self, reason: &str) {
        if self.abort(Ending::new(Outcome::Blocked, reason)) {
            self.conversation.settle();
            self.conversation.set_activity(Activity::Paused { reason: reason.into() });
            self.session.release();
        }
    }
}
