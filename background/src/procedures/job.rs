//! One replay as a chat's run: finding its tab, running it, and taking it up after a stop.

use std::{cell::RefCell, rc::Rc};

use agent::{
    Browser, Ending,
    gate::Gate,
    procedure::{Procedure, Replay, Stage, State, home_page, is_on, rows::Table},
};
use chrome::tabs::{self, Tab};
use futures::channel::oneshot;
use protocol::{
    TabId,
    chat::{Body, ChatId, Outcome},
    file::File,
    output::Output,
    panel::Access,
    procedure::{Author, Draft, Values},
    tools::browser::{BrowserCall, Navigate, SwitchTab},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    batch, invalid, library, rows,
    stage::{Live, close_row, open_row},
};
use crate::{
    Result,
    chats::{ChatPrincipal, Keys, LiveChat},
    clients::Caller,
    platform,
    store::records::PASSING,
    supervision::{Principal, Supervised},
    worker::{in_background, worker},
};

const DOUBTFUL: &str = "A step of this replay may have taken effect, so it does not go on. \
    Check the page, then replay it anew if need be.";

/// What is to be run. It is stored with its chat until it has run to its end.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub(super) draft: Draft,
    pub(super) values: Values,
    pub(super) table: Option<Table>,
    /// The page to start on.
    pub url: Option<String>,
}

/// Where and for whom a job runs.
#[derive(Default)]
pub struct Setting {
    /// The tab that the user was looking at.
    pub shown: Option<TabId>,
    pub caller: Option<Caller>,
    /// Nobody is watching: it gets a background tab of its own, and no model mends it.
    pub unattended: bool,
    /// Gets what the run read and collected.
    pub findings: Rc<RefCell<Findings>>,
}

#[derive(Default)]
pub struct Findings {
    pub values: Values,
    pub output: Option<Output>,
}

/// Where a single run stopped.
#[derive(Serialize, Deserialize)]
enum Place {
    At(Box<State>, Vec<TabId>),
    /// In a step that may have taken effect, or at an unknown point after one.
    Doubtful,
}

fn job_key(chat: &ChatId) -> String {
    Keys(chat.clone()).parts() + "job"
}

pub(super) fn home_key(chat: &ChatId) -> String {
    job_key(chat) + "/home"
}

fn place_key(chat: &ChatId) -> String {
    job_key(chat) + "/place"
}

/// Drops a chat's unfinished replay, once the chat has moved on.
pub fn forget(chat: &ChatId) {
    let key = job_key(chat);
    worker().db.delete_under(&key, "");
    in_background(async move { PASSING.remove(&key).await });
}

/// Goes on with the chat's replay. Returns `None` if it has none that is unfinished.
pub async fn resume(chat: &Rc<LiveChat>, shown: Option<TabId>) -> Option<Ending> {
    let (db, key, place) = (&worker().db, job_key(&chat.id), place_key(&chat.id));
    let (job, secret, place) =
        match futures::try_join!(db.get::<Job>(&key), PASSING.get::<Job>(&key), db.get(&place)) {
            Ok(stored) => stored,
            Err(error) => return Some(Ending::failed(error)),
        };
    let setting = Setting { shown, ..Setting::default() };
    match job.or(secret) {
        Some(job) => Some(job.run(chat.clone(), setting, place).await),
        None => chat
            .conversation
            .said()
            .is_empty()
            .then(|| Ending::new(Outcome::Blocked, "Nothing of this replay is left to resume.")),
    }
}

impl Job {
    /// Refuses at once whatever would fail before the first step.
    pub async fn new(draft: Draft, values: Values, rows: Option<&File>) -> Result<Self> {
        let procedure = Procedure::of(&draft).map_err(invalid)?;
        let table = match rows {
            Some(file) => Some(rows::read(file, &procedure, &values).await?),
            None => procedure.complete(&values).map(|_| None).map_err(invalid)?,
        };
        let name = if procedure.name.is_empty() { "Procedure".into() } else { procedure.name };
        Ok(Job { draft: Draft { name, ..draft }, values, table, url: None })
    }

    /// Makes this the run of a fresh `chat`. `upload` steps may name the `files`.
    pub fn start(
        self,
        chat: &Rc<LiveChat>,
        files: &[File],
        setting: Setting,
    ) -> oneshot::Receiver<Ending> {
        chat.attach(files);
        chat.conversation.change(|chat| chat.title.clone_from(&self.draft.name));
        chat.conversation
            .push(Body::Notice { text: format!("Replaying \"{}\".", self.draft.name) });
        let (key, own) = (job_key(&chat.id), chat.clone());
        chat.spawn(async move {
            // Secrets stay in memory, and so end with the browser.
            let has_secrets = Procedure::of(&self.draft)
                .is_ok_and(|parsed| parsed.params.iter().any(|param| param.secret));
            match has_secrets {
                true => PASSING
                    .set(&key, &self)
                    .await
                    .unwrap_or_else(|error| worker().views.report(&error)),
                false => worker().db.put(key, &self),
            }
            self.run(own, setting, None).await
        })
    }

    async fn run(self, chat: Rc<LiveChat>, setting: Setting, place: Option<Place>) -> Ending {
        let ending = self.attempt(&chat, &setting, place).await.unwrap_or_else(|ending| ending);
        if setting.unattended {
            platform::tell("tabs.remove", (chat.session.tabs(),));
        }
        ending
    }

    async fn attempt(
        &self,
        chat: &Rc<LiveChat>,
        setting: &Setting,
        place: Option<Place>,
    ) -> Result<Ending, Ending> {
        let procedure = Procedure::of(&self.draft).map_err(Ending::failed)?;
        let principal = ChatPrincipal::new(chat, setting.caller.as_ref());
        let runner = setting
            .caller
            .as_ref()
            .map_or(Author::User, |caller| Author::Client(caller.identity().0));
        library::review(&self.draft, &runner, &principal)
            .await
            .map_err(|refusal| Ending::new(Outcome::Blocked, refusal.0))?;

        // A client's own session keeps its refs and its debugger. The agent needs the chat's.
        let session = match setting.caller.as_ref().map(Caller::session) {
            Some(own) if !procedure.outline().uses_model => own,
            own => {
                own.inspect(|own| own.release());
                &chat.session
            }
        };
        let gate = Gate::literal();
        let mut stage =
            Live::new(Supervised { session, gate: &gate, principal: &principal }, &self.draft);
        (stage.chat, stage.caller, stage.may_repair) =
            (Some(chat), setting.caller.as_ref(), !setting.unattended);
        let state = match place {
            Some(Place::Doubtful) => return Err(Ending::new(Outcome::Blocked, DOUBTFUL)),
            Some(Place::At(state, tabs)) => {
                let tab =
                    chat.session.tab().or(setting.shown).ok_or_else(|| {
                        Ending::failed("The replay's tab is gone. Replay it anew.")
                    })?;
                bind(session, tab).await?;
                stage.tabs.replace(tabs);
                *state
            }
            None => {
                self.find_tab(chat, &procedure, &stage, setting).await?;
                State::default()
            }
        };
        stage.note_tabs();
        match &self.table {
            Some(table) => {
                batch::run(self, table, &procedure, &stage, chat, &setting.findings).await
            }
            None => self.once(&procedure, &stage, chat, state, setting).await,
        }
    }

    /// A procedure never starts on a page of another site, where its steps could find namesakes.
    async fn find_tab(
        &self,
        chat: &LiveChat,
        procedure: &Procedure,
        stage: &Live<'_>,
        setting: &Setting,
    ) -> Result<(), Ending> {
        let domain = &procedure.domain;
        let needs_page = self.url.is_none() && !procedure.opens_its_page();
        let shown = match chat.session.tab().or(setting.shown) {
            Some(tab) => tabs::get(tab).await.ok(),
            None => None,
        };
        let site = if domain.is_empty() {
            procedure.outline().sites.into_iter().next()
        } else {
            Some(domain.clone())
        };
        let fits = |tab: &Tab| {
            domain.is_empty() && needs_page
                || site.as_ref().is_some_and(|site| is_on(site, &tab.url))
        };
        let is_blank = |tab: &Tab| worker().settings.access(&tab.url) == Access::Blank;
        let (session, usable) =
            (stage.browser.session, shown.filter(|tab| fits(tab) || is_blank(tab)));
        let by_client = usable.is_some() && !std::ptr::eq(session, &chat.session);
        let tab = match usable {
            Some(tab) => tab,
            None => {
                let active = !setting.unattended && setting.caller.is_none();
                let blank = json!({ "url": "about:blank", "active": active });
                chrome::call("tabs.create", (blank,)).await.map_err(Ending::failed)?
            }
        };
        // Binding is the user's own act, and would give back a tab that they took from a client.
        if !by_client {
            bind(session, tab.id).await?;
        } else if session.tab() != Some(tab.id) {
            perform(stage, BrowserCall::SwitchTab(SwitchTab { tab: Some(tab.id.to_string()) }))
                .await?;
        }
        let home = (needs_page && !domain.is_empty() && !fits(&tab)).then(|| home_page(domain));
        match self.url.clone().or(home) {
            Some(url) => open(stage, url).await,
            None => Ok(()),
        }
    }

    async fn once(
        &self,
        procedure: &Procedure,
        stage: &Live<'_>,
        chat: &LiveChat,
        state: State,
        setting: &Setting,
    ) -> Result<Ending, Ending> {
        let params = procedure.complete(&self.values).map_err(Ending::failed)?;
        let mut bookmark = Bookmark { chat: &chat.id, stage, state: state.into(), finished: false };
        stage.marker.replace(Some((place_key(&chat.id), json!(Place::Doubtful))));
        let ending = Replay {
            procedure,
            params: &params,
            state: &bookmark.state,
            repairs: &RefCell::default(),
            stage,
        }
        .run()
        .await;
        let state = bookmark.state.get_mut();
        bookmark.finished = procedure.is_finished(state);
        let output = summary(procedure, state, &stage.url().await);
        if state.has_collected() || !state.values.is_empty() {
            close_row(chat, open_row(chat, "results", json!({})), platform::now(), &output);
        }
        setting.findings.replace(Findings { values: state.findings(), output: Some(output) });
        Ok(ending)
    }
}

async fn bind(session: &engine::Session, tab: TabId) -> Result<(), Ending> {
    session.bind(tab).await.map_err(|busy| Ending::new(Outcome::Blocked, busy.text))
}

pub(super) async fn open(stage: &Live<'_>, url: String) -> Result<(), Ending> {
    perform(stage, BrowserCall::Navigate(Navigate { url })).await
}

async fn perform(stage: &Live<'_>, call: BrowserCall) -> Result<(), Ending> {
    match stage.browser.call(call).await.0 {
        output if output.is_error() => Err(Ending::failed(output.text)),
        _ => Ok(()),
    }
}

/// What a run has to tell: how far it came, what it read, and its rows.
pub(super) fn summary(procedure: &Procedure, state: &State, url: &str) -> Output {
    let finished =
        procedure.is_finished(state).then(|| format!("Every step ran. The tab is at {url}"));
    let values = state.values.iter().map(|(name, value)| format!("{name}: {value}"));
    let answer = Some(state.answer.clone()).filter(|answer| !answer.is_empty());
    let lines: Vec<String> = finished.into_iter().chain(values).chain(answer).collect();
    Output { dataset: state.dataset(), ..Output::done(lines.join("\n")) }
}

/// Stores where a run stands when it ends or is stopped.
struct Bookmark<'a> {
    chat: &'a ChatId,
    stage: &'a Live<'a>,
    state: RefCell<State>,
    finished: bool,
}

impl Drop for Bookmark<'_> {
    fn drop(&mut self) {
        if self.finished || worker().chats.loaded(self.chat).is_none() {
            return forget(self.chat);
        }
        let place = match self.stage.in_doubt.get() {
            true => Place::Doubtful,
            false => Place::At(self.state.take().into(), self.stage.tabs.take()),
        };
        worker().db.put(place_key(self.chat), &place);
    }
}
