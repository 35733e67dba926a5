//! Answers a paired client's requests.

use std::rc::Rc;

use agent::{Browser, Ending};
use protocol::{
    audit::MAX_RECORDS,
    bridge::{Request, Task},
    chat::Outcome,
    file::File,
    output::{Output, Status},
    panel::UserMessage,
    provider::Account,
    tools::{browser::BrowserCall, client::ClientCall, service::ServiceCall},
};
use serde_json::{Value, json};

use super::{Caller, Connection, replay};
use crate::{
    Error, Result, audit,
    chats::{LiveChat, Order},
    invalid,
    providers::Choice,
    supervision::Supervised,
    worker::worker,
};

const DEFAULT_LOG_LINES: usize = 30;

pub(super) async fn answer(connection: Rc<Connection>, id: u32, request: Request) -> Output {
    let answer = async {
        let session = worker().clients.session(&connection).await?;
        let caller =
            |files: Vec<File>| Caller { connection, request: id, session, files: files.into() };
        match request {
            Request::Call { tool, arguments, files } => {
                call(&caller(files), &tool, &arguments).await
            }
            Request::Run(task) => run(&caller(Vec::new()), task).await,
            Request::Replay(request) => replay::file(&caller(Vec::new()), request).await,
        }
    };
    answer.await.unwrap_or_else(|error| Output::failed(error.to_string()))
}

async fn call(caller: &Caller, tool: &str, arguments: &Value) -> Result<Output> {
    let session = &caller.session;
    let browser = Supervised { session: &session.session, gate: &session.gate, principal: caller };
    if let Some(call) = BrowserCall::parse(tool, arguments).transpose().map_err(invalid)? {
        let _turn = session.take_turn(tool).await;
        return Ok(browser.call(call).await.0);
    }
    if let Some(call) = ServiceCall::parse(tool, arguments).transpose().map_err(invalid)? {
        if let ServiceCall::RunProcedure(run) = call {
            return replay::saved(caller, run).await;
        }
        let _turn = session.take_turn(tool).await;
        return Ok(crate::services::call(browser, call).await);
    }
    let call = ClientCall::parse(tool, arguments)
        .ok_or_else(|| Error::Invalid(format!("There is no tool named {tool}.")))?;
    match call.map_err(invalid)? {
        ClientCall::Chat(chat) => {
            run(caller, Task { text: chat.task, url: chat.url, ..Task::default() }).await
        }
        ClientCall::GetAgentState(_) => Ok(agent_state(caller)),
        ClientCall::GetSessionLog(log) => {
            session_log(caller, log.limit.unwrap_or(DEFAULT_LOG_LINES)).await
        }
    }
}

/// Other chats' titles and plans are the user's own, so a client learns only that they run.
fn agent_state(caller: &Caller) -> Output {
    let describe = |chat: &Rc<LiveChat>| {
        let state = chat.state();
        let finished = state.chat.plan.iter().filter(|step| step.done).count();
        let plan = format!("{finished}/{}", state.chat.plan.len());
        let (activity, mode) = (state.chat.activity, state.chat.mode);
        json!({ "activity": activity, "mode": mode, "plan": plan, "tab": state.tab })
    };
    let runs: Vec<Value> =
        worker().chats.all_loaded().iter().filter(|chat| chat.is_running()).map(describe).collect();
    let session = &caller.session.session;
    let state = json!({
        "profile": worker().clients.profile_name(),
        "model": worker().settings.get().model.as_ref().map(ToString::to_string),
        "agent_runs": runs,
        "your_current_tab": session.tab(),
        "your_leased_tabs": session.tabs(),
    });
    Output::done(state.to_string())
}

async fn session_log(caller: &Caller, limit: usize) -> Result<Output> {
    let records = audit::latest(MAX_RECORDS / 10).await?;
    let own = records.iter().filter(|record| record.who_id == caller.connection.client).take(limit);
    let mut lines: Vec<String> = own
        .map(|record| {
            let time = String::from(js_sys::Date::new(&(record.at as f64).into()).to_iso_string());
            let verdict = format!("{:?}, {:?}", record.ruling, record.outcome).to_lowercase();
            format!("{time} {} {} ({verdict})", record.origin, record.action)
        })
        .collect();
    lines.reverse();
    Ok(Output::done(if lines.is_empty() {
        "You have done nothing yet.".into()
    } else {
        lines.join("\n")
    }))
}

/// The model that a task names, or the default with the task's overrides.
fn choice(task: &Task) -> Result<Choice> {
    let settings = worker().settings.get();
    let name = task.model.clone().or(settings.model.clone());
    let name = name.ok_or_else(|| {
        Error::Invalid(
            "No model is set up. Choose one in Outrigger's Settings, or pass --model.".into(),
        )
    })?;
    let mut account = match &task.base_url {
        // The user's stored key goes only to the address that they stored it with.
        Some(address) => Account { address: address.clone(), ..Account::default() },
        None => settings.account(name.provider),
    };
    account.key = task.key.clone().unwrap_or(account.key);
    Ok(Choice { tier: task.tier.or(settings.tier.filter(|_| task.model.is_none())), name, account })
}

/// Stops a chat's run if its client cancels or goes away.
pub(super) struct StopOnDrop(pub Rc<LiveChat>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        if self.0.is_running() {
            self.0.stop();
        }
    }
}

/// The tab that a job of a client's making starts in: its own, or else the one in front.
pub(super) async fn starting_tab(caller: &Caller) -> Result<Option<protocol::TabId>> {
    Ok(match caller.session().tab() {
        Some(tab) => Some(tab),
        None => chrome::tabs::in_front().await?.map(|tab| tab.id),
    })
}

/// Hands a task to the panel's agent, in a chat of its own that the user can watch.
async fn run(caller: &Caller, task: Task) -> Result<Output> {
    let model = Some(choice(&task)?);
    let _turn = caller.session.take_turn("chat").await;
    caller.session().release();
    let shown = starting_tab(caller).await?;
    let chat = StopOnDrop(worker().chats.create());
    chat.0.add_message(&UserMessage { text: task.text.clone(), ..UserMessage::default() })?;
    let order = Order {
        text: Some(task.text),
        url: task.url,
        shown,
        model,
        caller: Some(caller.clone()),
        ..Order::default()
    };
    let ending =
        chat.0.start(order).await.unwrap_or_else(|_| Ending::new(Outcome::Interrupted, ""));

    let text = chat.0.answer_since(0);
    Ok(match ending.outcome {
        Outcome::Done => Output::done(text),
        outcome => {
            Output::new(Status::Failed, format!("{text}\n\n{outcome:?}. {}", ending.note).trim())
        }
    })
}
