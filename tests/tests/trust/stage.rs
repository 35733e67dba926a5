//! One browser, one tab and one model, for many runs in a row.

use std::{
    collections::VecDeque,
    ops::Deref,
    sync::{Arc, Mutex},
};

use outrigger_tests::{
    Browser, ModelRequest, Page, Reply, ScriptedModel, Site, client::Bridge, eventually,
};
use protocol::{
    TabId,
    approval::{Approval, Card, Decision, Effect},
    backup,
    chat::{Activity, Body, ChatId, Entry, Outcome, ToolRow},
    login,
    mode::Tier,
    output::Status,
    panel::{Opened, Request, UserMessage},
    settings::Settings,
};
use serde_json::{Value, json};

pub struct Stage {
    pub bridge: Bridge,
    pub page: Page,
    pub tab: TabId,
    pub model: ScriptedModel,
    script: Arc<Mutex<VecDeque<Reply>>>,
}

/// How a run went.
#[derive(Debug)]
pub struct Run {
    pub chat: ChatId,
    pub outcome: Outcome,
    pub entries: Vec<Entry>,
}

impl Run {
    pub fn cards(&self) -> Vec<&Card> {
        let cards = self.entries.iter().filter_map(|entry| match &entry.body {
            Body::Approval { approval, .. } => Some(&approval.card),
            _ => None,
        });
        cards.collect()
    }

    pub fn effects(&self) -> Vec<Effect> {
        self.cards().iter().map(|card| card.effect).collect()
    }

    pub fn rows(&self) -> Vec<&ToolRow> {
        let rows = self.entries.iter().filter_map(|entry| match &entry.body {
            Body::Tool(row) => Some(row),
            _ => None,
        });
        rows.collect()
    }

    /// What the tools reported.
    pub fn results(&self) -> String {
        self.rows().iter().map(|row| format!("{}\n", row.result)).collect()
    }

    pub fn was_refused(&self) -> bool {
        self.rows().iter().any(|row| row.status == Some(Status::Refused))
    }
}

impl Deref for Stage {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.bridge
    }
}

impl Stage {
    /// The model claims success once its script runs out, and its scope allows all it can.
    pub async fn start() -> Self {
        let script = Arc::new(Mutex::new(VecDeque::new()));
        let turns = script.clone();
        let model = ScriptedModel::start(move |_| {
            turns.lock().unwrap().pop_front().unwrap_or_else(|| Reply::text("All done."))
        });
        model.set_scope(json!({ "change": true, "submit": true, "sites": [] }));
        let bridge = Bridge::start().await;
        bridge.use_model(&model, Tier::Large).await;
        Self::on(bridge, model, script).await
    }

    async fn on(bridge: Bridge, model: ScriptedModel, script: Arc<Mutex<VecDeque<Reply>>>) -> Self {
        let page = bridge.open("about:blank").await;
        let tab = bridge.tab_id(&page).await;
        Self { bridge, page, tab, model, script }
    }

    pub async fn restart(self) -> Self {
        Self::on(self.bridge.restart().await, self.model, self.script).await
    }

    /// Also drops the port, so that the next request does not race the news of its closing.
    pub async fn kill_worker(&self) {
        self.bridge.kill_worker().await;
        self.port().disconnect().await;
    }

    pub fn script(&self, turns: impl IntoIterator<Item = Reply>) {
        *self.script.lock().unwrap() = turns.into_iter().collect();
    }

    /// Shows `url`, and says `text` in a new chat.
    pub async fn begin(&self, url: &str, text: &str, turns: Vec<Reply>) -> ChatId {
        self.page.goto(url).await;
        self.script(turns);
        let chat = self.request::<Opened>(Request::NewChat).await.state.chat.id;
        self.say(&chat, text).await;
        chat
    }

    pub async fn say(&self, chat: &ChatId, text: &str) {
        let message =
            UserMessage { text: text.into(), shown: Some(self.tab), ..Default::default() };
        self.request::<()>(Request::Send { chat: chat.clone(), message }).await;
    }

    pub async fn resume(&self, chat: &ChatId) {
        self.request::<()>(Request::Resume { chat: chat.clone(), shown: Some(self.tab) }).await;
    }

    pub async fn chat(&self, chat: &ChatId) -> Opened {
        self.request(Request::Open { chat: Some(chat.clone()) }).await
    }

    /// Waits for the next card, or for the run's end.
    async fn next(&self, chat: &ChatId) -> Result<Approval, Run> {
        eventually("a card or the end of the run", async || {
            let Opened { state, entries } = self.chat(chat).await;
            match entries.last()?.body.clone() {
                Body::Approval { approval, decision: None } => Some(Ok(approval)),
                Body::Ending { outcome, .. } if state.chat.activity == Activity::Idle => {
                    Some(Err(Run { chat: chat.clone(), outcome, entries }))
                }
                _ => None,
            }
        })
        .await
    }

    pub async fn card(&self, chat: &ChatId) -> Approval {
        self.next(chat).await.unwrap_or_else(|run| panic!("nothing was asked: {run:#?}"))
    }

    pub async fn answer(&self, approval: Approval, decision: Decision) {
        self.request::<()>(Request::Answer { approval: approval.id, decision }).await;
    }

    /// Gives every card the same answer until the run ends.
    pub async fn finish(&self, chat: &ChatId, decision: Decision) -> Run {
        loop {
            match self.next(chat).await {
                Ok(approval) => self.answer(approval, decision).await,
                Err(run) => return run,
            }
        }
    }

    pub async fn run(&self, url: &str, text: &str, turns: Vec<Reply>, decision: Decision) -> Run {
        self.finish(&self.begin(url, text, turns).await, decision).await
    }

    /// Every request that the model has had, as it was sent.
    pub fn told(&self) -> String {
        let all = [self.model.requests(), self.model.scope_requests()].concat();
        all.iter().map(|request| request.body.to_string()).collect()
    }

    pub fn last_request(&self) -> ModelRequest {
        self.model.requests().pop().expect("the model was asked")
    }

    /// The extension may not run in incognito here, so the browser is made to report tabs as such.
    pub async fn pose_as_incognito(&self) {
        let pose = "{ const get = chrome.tabs.get;
            chrome.tabs.get = id => get(id).then(tab => ({ ...tab, incognito: true })) }";
        self.worker().await.run(pose).await;
    }

    pub async fn change_settings(&self, change: impl FnOnce(&mut Settings)) {
        let mut settings: Settings = self.request(Request::Settings).await;
        change(&mut settings);
        self.request::<()>(Request::SaveSettings { settings }).await;
    }

    pub async fn logins(&self, request: login::Request) -> Result<login::Logins, String> {
        let reply = self.try_request(Request::Logins { request }).await?;
        Ok(serde_json::from_value(reply).unwrap())
    }

    pub async fn backup(&self, request: backup::Request) -> Value {
        self.request(Request::Backup { request }).await
    }

    /// Stores a memory of `domain`, as an earlier job would have.
    pub async fn remember(&self, domain: &str, origin: &str, summary: &str) {
        let memory = protocol::memory::Memory {
            id: summary.len().to_string(),
            domain: domain.into(),
            origin: origin.into(),
            summary: summary.into(),
            times: 1,
            ..Default::default()
        };
        let records = [(format!("memory/{domain}/{}", memory.id), json!(memory))].into();
        let backup = backup::Backup { records, ..Default::default() };
        let (confirmed, passphrase) = Default::default();
        self.backup(backup::Request::Import { backup, confirmed, passphrase }).await;
    }

    /// Everything that the extension keeps on disk, as text.
    pub async fn stored(&self) -> String {
        let local: Value = self.extension().eval("chrome.storage.local.get(null)").await;
        let (mut text, mut after) = (local.to_string(), String::new());
        loop {
            let rows = self.backup(backup::Request::ExportRows { after }).await;
            let Some(last) = rows.as_array().and_then(|rows| rows.last()) else { return text };
            after = last[0].as_str().unwrap().to_owned();
            text += &rows.to_string();
        }
    }

    /// The worker as a page, in which a test can make the browser's APIs fail.
    pub async fn worker(&self) -> Page {
        let targets = self.cdp().targets().await.unwrap();
        let is_ours =
            |target: &&Value| target["url"].as_str().is_some_and(|url| url.ends_with("/worker.js"));
        let worker = targets.iter().find(is_ours).expect("the worker runs");
        Page::new(self.cdp().attach(worker["targetId"].as_str().unwrap()).await.unwrap())
    }
}

/// How often the page's controls have reached their server.
pub fn hits(site: &Site) -> usize {
    site.requests().iter().filter(|request| request.path.starts_with("/api")).count()
}

/// Whether more than `count` come. It gives up early, so that a list of cases can go on.
pub async fn hits_pass(site: &Site, count: usize) -> bool {
    let arrival = eventually("the request", async || (hits(site) > count).then_some(()));
    tokio::time::timeout(outrigger_tests::PATIENCE / 10, arrival).await.is_ok()
}

/// The address of a page that signs its visitor in to `host`.
pub fn sign_in_page(site: &Site, host: &str) -> String {
    site.page_with_headers("/sign-in", &[("set-cookie", "session=made-up; HttpOnly")], "Welcome");
    site.url_on(host, "/sign-in")
}
